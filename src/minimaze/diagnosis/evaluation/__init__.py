"""Why an evaluation function plays badly: where the points went, and what in the code lost them."""
