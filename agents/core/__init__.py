"""The Agent contract, reflex and model-based agents, baselines and wrappers."""
