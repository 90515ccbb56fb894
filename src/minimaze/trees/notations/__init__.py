"""The ways in which people type trees. Each reader gives a Draft, which `finish` checks."""
