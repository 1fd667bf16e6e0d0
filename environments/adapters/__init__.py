"""Worlds as other libraries' environments and as data, and the other way round."""
