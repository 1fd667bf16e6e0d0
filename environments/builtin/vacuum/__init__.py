"""The vacuum world, for one robot or a team."""
