"""Finding the wrong line by watching a student's search, in the process that runs their code.

The right answers come from the grader with each tree, so nothing here can search.
"""
