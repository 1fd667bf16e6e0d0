"""The point-based solver: blocks of states, the two bounds, and the search that closes them."""
