"""Bayes nets. Read nodes.py and textbook.py first; `BayesNet` is in network.py."""
