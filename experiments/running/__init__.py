"""The agent-environment loop, for one agent or several, and the record of a run."""
