"""Labelled data as a world."""
