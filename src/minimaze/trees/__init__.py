"""Game trees that people type: reading them, working them, and setting exercises on them."""
