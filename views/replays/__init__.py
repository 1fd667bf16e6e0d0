"""Replays: frames of plain data, played in a browser or saved as a GIF."""
