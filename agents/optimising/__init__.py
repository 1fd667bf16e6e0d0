"""Local search: hill climbing, simulated annealing and a genetic algorithm."""
