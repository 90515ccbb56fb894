"""The instructor's tools. A student's kit leaves this folder out."""
