"""Numba twins of the rules, and the deep searches. Importing a module here loads Numba."""
