"""The worlds of a first course: the vacuum, the parking lot, grids, routes and tiles."""
