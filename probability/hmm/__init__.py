"""Hidden Markov models: textbook.py has the plain algorithms, and model.py the quick `HMM`."""
