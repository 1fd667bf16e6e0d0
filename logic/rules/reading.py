"""Where agents/knowledge/deducing.py imports `read` from."""

from peaslab.logic.syntax.reading import read

__all__ = ["read"]
