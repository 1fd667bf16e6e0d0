"""Agents whose policy is a network or a scikit-learn model."""
