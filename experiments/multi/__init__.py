"""Running, matching and ranking agents in worlds with several players."""
