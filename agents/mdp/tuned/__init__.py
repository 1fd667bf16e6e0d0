"""The quick MDP solver, on arrays. Read ../textbook.py first."""
