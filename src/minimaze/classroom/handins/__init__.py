"""Read a class's download, and find each student's submission in it."""
