"""Ways to choose Pacman's move, and evaluation functions."""
