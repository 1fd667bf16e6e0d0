"""Worlds to learn in: the virtual pet, labelled data, and a mixture of worlds."""
