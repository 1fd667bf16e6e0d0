"""A proof as a plain tree of claims, for the player and for `plot_proof`."""

from collections.abc import Callable, Sequence
from typing import Any

MAX_CLAIMS, MAX_DEPTH = 150, 25


def is_proof(value: Any) -> bool:
    return hasattr(value, "conclusion") and (hasattr(value, "premises") or hasattr(value, "facts"))


def proof_tree(proof: Any, write: Callable[[Any, int], str]) -> dict[str, Any]:
    """{"claim", "by", "from"}, cut short with "…" where the proof is too large to read."""
    left = MAX_CLAIMS

    def grow(step: Any, depth: int) -> dict[str, Any]:
        nonlocal left
        left -= 1
        claim, rule, premises = _parts(step)
        below = []
        for premise in premises:
            if left <= 0 or depth == MAX_DEPTH:
                below.append({"claim": "…", "by": "not shown", "from": []})
                break
            below.append(grow(premise, depth + 1))
        return {"claim": write(claim, 300), "by": write(rule, 200), "from": below}

    return grow(proof, 0)


def _parts(step: Any) -> tuple[Any, Any, Sequence[Any]]:
    if hasattr(step, "premises"):
        return f"{'' if step.holds else '✗ '}{step.conclusion}", step.reason, step.premises
    if is_proof(step):  # an entailment, which goes from its facts to its conclusion in one step
        return step.conclusion, "follows from" if step.facts else "always holds", step.facts
    return step, "", ()
