"""All that a world's author reads: the contracts, PEAS and pictures."""
