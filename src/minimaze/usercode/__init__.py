"""Running users' code: importing it, confining it, limiting it, and pools of workers for it."""
