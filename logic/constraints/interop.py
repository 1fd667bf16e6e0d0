"""Unknowns inside kanren's own goals.

kanren unifies two terms by first asking `if u == v`. For an unknown that builds a constraint, which
refuses to be true or false. kanren's `unify` can be extended by registering a function, so this
module registers the same rule, with that refusal taken to mean "they are not one term".
"""

from typing import Any

from unification import isvar, unify
from unification.core import _unify as unify_parts, walk

from peaslab.logic.constraints.errors import UnsolvedError


@unify.register(object, object, dict)  # type: ignore[untyped-decorator]
def unify_with_unknowns(u: Any, v: Any, substitution: dict[Any, Any]) -> Any:
    u, v = walk(u, substitution), walk(v, substitution)
    try:
        if u is v or u == v:
            return substitution
    except UnsolvedError:
        pass
    if isvar(u):
        return {**substitution, u: v}
    if isvar(v):
        return {**substitution, v: u}
    return unify_parts(u, v, substitution)
