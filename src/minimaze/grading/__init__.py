"""Test files, verdicts, diagnosis, class runs and their reports."""
