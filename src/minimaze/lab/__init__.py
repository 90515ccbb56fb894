"""The assignment as a static web site: its builder, its scripts (web) and its Python (browser)."""
