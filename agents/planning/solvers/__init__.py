"""The ways in which the utility-based agent works out the expected utility of each action."""
