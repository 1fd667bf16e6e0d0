"""Assignments, and grading a class's agents against them.

The public names are listed in __init__.pyi. A submission's process imports this package too, and
should not wait for the rest of it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
