"""Classical planning: heuristics that come from the action schemas, and planning as SAT."""
