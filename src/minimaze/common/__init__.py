"""What every layer shares: files, stored formats, templates, wording and progress."""
