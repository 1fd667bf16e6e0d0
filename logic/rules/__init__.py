"""The knowledge base: it holds a Prolog program, picks an engine for it, and explains answers."""
