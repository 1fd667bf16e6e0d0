"""Small networks in NumPy, and agents that are networks or scikit-learn models."""
