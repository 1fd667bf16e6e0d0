"""CLP(FD): Prolog's side of the constraint store in constraints/incremental. See docs/clpfd.md."""
