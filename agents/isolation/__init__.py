"""All the code that copies, inspects, ships or fingerprints users' code."""
