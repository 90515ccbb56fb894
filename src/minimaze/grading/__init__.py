"""Test files, verdicts, diagnosis, class runs and reports. Its interface is the command line."""
