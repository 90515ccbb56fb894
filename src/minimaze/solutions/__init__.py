"""Everything that answers the assignment. A student's kit leaves this folder out."""
