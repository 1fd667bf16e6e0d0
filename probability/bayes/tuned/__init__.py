"""Inference on arrays, for speed. The tests hold it to the answers of ../textbook.py."""
