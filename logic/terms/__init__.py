"""Terms: the values that logic talks about, and how they are read and written.

The logic layer rests on kanren, so this is where kanren is first imported and checked.
"""

import importlib.util
import warnings
from pathlib import Path

from peaslab.common import PeaslabError


def _import_kanren() -> None:
    found = importlib.util.find_spec("kanren")
    if found and found.origin and Path(found.origin).with_name("constraints.py").exists():
        raise PeaslabError(
            "miniKanren is installed over kanren, whose import name it shares; run "
            "`pip uninstall miniKanren logical-unification` and then "
            "`pip install --force-reinstall kanren`."
        )
    with warnings.catch_warnings():  # addressed to kanren's authors, not to our users
        warnings.filterwarnings("ignore", "The toolz.compatibility", DeprecationWarning)
        importlib.import_module("kanren")


def _print_terms_as_prolog() -> None:
    from peaslab.logic.terms.terms import Compound
    from peaslab.logic.terms.writing import write

    Compound.write = write


_import_kanren()
_print_terms_as_prolog()
