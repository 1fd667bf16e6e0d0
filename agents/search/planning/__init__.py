"""Classical planning: heuristics that come from the action schemas, and planning as SAT."""

from peaslab.agents.search.planning.heuristics import h_add, h_ff, h_max, lm_cut

__all__ = ["h_add", "h_ff", "h_max", "lm_cut"]
