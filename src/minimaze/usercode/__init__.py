"""Loading, forgetting, confining, limiting and pooling users' code."""
