"""The record of marks, and the gradebook, upload and feedback that are made from it."""
