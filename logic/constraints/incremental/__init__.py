"""Constraints that come and go one at a time, over domains that may be infinite.

A `Model` is stated whole and then solved. Prolog's CLP(FD) adds a constraint, looks at what
follows, and takes it back on backtracking. Start with store.py; the other modules are the rules
by which each kind of constraint prunes.

How much a rule prunes is part of its meaning here: "smallest domain first" finds answers in
another order if domains shrink further. So each prunes as much as SWI-Prolog's does, and no more.
"""
