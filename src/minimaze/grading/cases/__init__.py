"""Reading an instructor's tests, and making our own."""
