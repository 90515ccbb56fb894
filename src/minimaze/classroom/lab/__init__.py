"""The assignment as a static web site. `web` has its scripts, and `minimaze.browser` its Python."""
