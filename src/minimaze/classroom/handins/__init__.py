"""From a download to one submission for each student."""
