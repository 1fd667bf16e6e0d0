"""All the code that copies, inspects, loads, ships or fingerprints users' code.

An episode must score what it would score alone in a new process. So a run takes a *snapshot*: the
agent is copied, and all else that it or the world can change is saved where it is, compared after
each episode, and put back. What Python cannot see into, such as a library's insides, is judged by
behaviour: the first episode is played again, and a different outcome is an error.

Read `snapshots.py` first. It rests on `copies.py`, `places.py` and `reach.py`.
`logs.py`, `leftovers.py` and `caches.py` keep logs and caches. `purity.py` and `steadiness.py`
check what exact methods assume. `shipping.py` and `fingerprints.py` serve sweeps.
"""
