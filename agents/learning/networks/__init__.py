"""Small neural networks in NumPy, trained by backpropagation or evolved by NEAT."""
