"""Playing a game: loading users' files, line-ups, the match loop, and watching."""
