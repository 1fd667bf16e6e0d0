"""Course sites: the names of their downloads, their gradebooks, and Gradescope's autograder."""
