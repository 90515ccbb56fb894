"""A course's own folder: learning how it differs, and running its grader where ours cannot."""
