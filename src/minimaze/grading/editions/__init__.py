"""Compare a course's own folder with minimaze, and run its grader where ours does not fit."""
