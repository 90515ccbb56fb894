"""Why a search is wrong, and why an evaluation function plays badly."""
