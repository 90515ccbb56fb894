"""The rules and the deep searches, compiled with Numba. Importing a module here loads Numba."""
