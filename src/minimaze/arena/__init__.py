"""Many games over a pool of workers; statistics; tuning."""
