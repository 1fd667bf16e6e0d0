"""Many episodes of many agents in many worlds: running them, keeping them and summing them up."""
