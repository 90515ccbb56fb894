"""Pictures of a Pacman game. `art` and `scene` say what to draw; the rest draw it."""
