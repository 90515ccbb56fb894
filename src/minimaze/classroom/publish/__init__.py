"""What an instructor hands out: the kit, the starter, the handout and the Gradescope zip."""
