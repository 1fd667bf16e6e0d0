"""Any percept, belief or reason, as a note that the player can lay out.

A note is text, a list of notes, or a dictionary with one of these: `fields` for a record, `table`
for rows under a header, `bars` for utilities or chances, `chips` for a plan, `claim` for a proof,
and `tree` for a search tree. A note has a bounded size however large its value is, so a long
episode whose beliefs grow still makes a small file.
"""

import heapq
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

from peaslab.common.text import number, printable
from peaslab.probability.beliefs import Belief
from peaslab.probability.distributions import Distribution, is_listed
from peaslab.views.proofs import is_proof, proof_tree

MAX_ITEMS = 24  # of a table or a collection
MAX_BARS = 10
MAX_CHARACTERS = 4000


class Text(NamedTuple):
    """A value to be shown as it prints, without being taken apart."""

    value: Any

    def __str__(self) -> str:
        return text(self.value)


class Thought(NamedTuple):
    """A reason or a belief, which may be a plan, a proof, utilities or chances.

    `taken` holds the action that a reason led to. That one is marked, even if it was not the best.
    """

    value: Any
    taken: tuple[Any, ...] = ()

    def __str__(self) -> str:
        return text(self.value)


class TreeLines(NamedTuple):
    """A tree that is already laid out. A row is its stem, its text, and the names of its styles."""

    rows: list[tuple[str, str, str]]


class NoteTable(NamedTuple):
    """A few rows under a header. `more` counts the rows that were left out."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    more: int = 0

    def __str__(self) -> str:
        rows = (" ".join(filter(None, (text(cell, 60) for cell in row))) for row in self.rows)
        return "; ".join(rows) + f"; {self.more:,} more" * (self.more > 0)


class Thoughts(NamedTuple):
    """The reasons or beliefs of several players, by player."""

    by: Mapping[Any, Thought]

    def __str__(self) -> str:
        return text(self.by)


def note(value: Any) -> Any:
    """
    >>> note(Thought({"north": -1.0, "east": 4.0}))
    {'bars': [('north', '-1', -0.25, False), ('east', '4', 1.0, True)]}
    """
    if type(value) is str:
        return text(value)
    if isinstance(value, TreeLines):
        return {"tree": [(stem, text(words, 300), style) for stem, words, style in value.rows]}
    if isinstance(value, NoteTable):
        table = {
            "table": [[text(cell, 200) for cell in row] for row in (value.header, *value.rows)]
        }
        return [table, f"… and {value.more:,} more"] if value.more else table
    if isinstance(value, Thoughts):
        return {"fields": [(text(who, 60), note(each)) for who, each in value.by.items()]}
    if isinstance(value, Thought):
        return _thought(*value) or note(value.value)
    if parts := _parts(value):
        rows = [(text(name, 60), text(part, 1000)) for name, part in islice(parts, MAX_ITEMS)]
        more = [("…", f"{len(parts) - len(rows):,} more")] if len(parts) > len(rows) else []
        return {"fields": rows + more}
    return text(value)


def _thought(value: Any, taken: tuple[Any, ...] = ()) -> Any:
    """Views know nothing of agents, so a kind of reason is told by the attributes that it has."""
    if isinstance(value, Belief):
        if len(value) == 1:
            return f"sure of {text(next(iter(value)), 300)}"
        return _bars(value.items(), name=telling_apart(value))
    if isinstance(value, Distribution) and is_listed(value):
        return _bars(value.outcomes, chosen=taken)
    if isinstance(value, Mapping) and value and all(isinstance(v, float) for v in value.values()):
        return _bars(value.items(), chosen=taken)
    if _has(value, "move", "visits", "values"):
        return ["playouts (and their mean utility); the most tried move is played", _visits(value)]
    if isinstance(worths := getattr(value, "values", None), Mapping) and worths:
        heading = f"expected utility, {value.method}" if _has(value, "method", "compute") else value
        if hasattr(value, "move"):
            return [text(heading), _bars(_in_order(worths), chosen=[value.move])]
        return [text(heading), _bars(worths.items(), chosen=taken)]
    if _has(value, "actions", "q", "taken"):
        heading = "learned values" if value.q[value.taken] == max(value.q) else "exploring"
        return [heading, _bars(zip(value.actions, value.q, strict=True), chosen=taken)]
    if _has(value, "plan", "done", "note") and value.plan:
        return _plan(value.plan, value.done, value.note)
    if _has(value, "aim", "proof") and value.proof:
        return [text(value.aim), _thought(value.proof)]
    return proof_tree(value, text) if is_proof(value) else None


def _in_order(by_move: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    """Numbered moves go in the order of the board, not in the order in which they were tried."""
    numbered = all(isinstance(move, int) for move in by_move)
    return sorted(by_move.items()) if numbered else list(by_move.items())


def _visits(playouts: Any) -> Any:
    def figures(move: Any, visits: float) -> str:
        return f"{visits:,.0f} ({playouts.values[move]:+.2f})"

    return _bars(_in_order(playouts.visits), chosen=[playouts.move], figures=figures)


def telling_apart(states: Iterable[Any], between: str = ", ") -> Callable[[Any], Any]:
    """A way to name a state by only those of its fields in which the states differ."""
    first, *others = states
    if not hasattr(first, "_fields") or any(type(state) is not type(first) for state in others):
        return Text
    varied = [i for i in range(len(first)) if any(state[i] != first[i] for state in others)]
    if not varied:
        return Text
    return lambda state: between.join(f"{first._fields[i]} {text(state[i], 120)}" for i in varied)


def _has(value: Any, *names: str) -> bool:
    return all(hasattr(value, name) for name in names)


def _plan(plan: Any, done: int, remark: str) -> Any:
    heading = f"action {done + 1:,} of {len(plan):,} of the plan"
    if not done:
        heading = f"{remark}: cost {number(plan.cost)}, {plan.method} expanded {plan.expanded:,}"
    ahead = [text(action, 40) for action in plan.actions[done : done + MAX_ITEMS]]
    chips = {"chips": ahead + ["…"] * (len(plan) > done + MAX_ITEMS)}
    purpose = [text(f"This {each}.") for each in getattr(plan, "purposes", ())[done : done + 1]]
    return [*purpose, text(heading), chips]


def text(value: Any, width: int = MAX_CHARACTERS) -> str:
    """A value as people read it: sets in order, floats rounded, and long ones cut.

    >>> text((0.1 + 0.2, frozenset("ba")))
    '(0.3, {a, b})'
    """
    written = _written(value, 0)
    return printable(written if len(written) <= width else written[: width - 1] + "…")


def _written(value: Any, depth: int) -> str:
    if isinstance(value, float):
        return number(value)
    if _prints_itself(value):
        return str(value)
    if isinstance(value, Belief):
        return "; ".join(f"{value[s]:.0%} {_written(s, depth + 1)}" for s in value.ranked()[:4])
    is_flat = type(value) is tuple and all(
        isinstance(item, int | str) for item in value[:MAX_ITEMS]
    )
    if depth > 3 and not is_flat and not isinstance(value, int):
        return "…"
    if parts := _parts(value):
        sign = ": " if isinstance(value, Mapping) else "="
        items = [
            f"{_written(name, depth + 1)}{sign}{_written(part, depth + 1)}"
            for name, part in islice(parts, MAX_ITEMS)
        ]
    elif isinstance(value, Set):
        if len(value) > 10 * MAX_ITEMS:  # its order could depend on the hash seed
            return f"a set of {len(value):,}"
        items = sorted(_written(item, depth + 1) for item in value)[:MAX_ITEMS]
    elif isinstance(value, list | tuple):
        items = [_written(item, depth + 1) for item in value[:MAX_ITEMS]]
    else:
        return str(value)
    more = len(parts or value) - len(items)
    inside = ", ".join(items + [f"… {more:,} more"] * (more > 0))
    brackets = "{}" if isinstance(value, Set | Mapping) else "[]" if type(value) is list else "()"
    return inside if parts and not depth else brackets[0] + inside + brackets[1]


def _prints_itself(value: Any) -> bool:
    kind: Any = type(value)
    return kind.__str__ is not object.__str__


def _parts(value: Any) -> Any:
    """The (name, part) pairs of a record or a mapping, unless its class says how it prints."""
    if _prints_itself(value) or isinstance(value, type):
        return ()
    if is_dataclass(value):
        return [(part.name, getattr(value, part.name)) for part in fields(value) if part.repr]
    if isinstance(value, Mapping):
        return value.items()
    kind: Any = type(value)
    if kind.__repr__ is object.__repr__:  # it would print as nothing but an address
        return [item for item in getattr(value, "__dict__", {}).items() if item[0][0] != "_"]
    return list(zip(value._fields, value, strict=True)) if hasattr(value, "_fields") else ()


def _is_among(key: Any, actions: Sequence[Any]) -> bool:
    # An action may be an array, whose == gives no single answer.
    return any(isinstance(action, Hashable) and key == action for action in actions)


def _bars(
    pairs: Iterable[tuple[Any, Any]],
    name: Callable[[Any], Any] = Text,
    chosen: Sequence[Any] = (),
    figures: Callable[[Any, float], str] = lambda key, value: number(value),
) -> Any:
    """The greatest few, as (name, figures, length from -1 to 1, whether it is marked).

    Those in `chosen` are marked or, if there are none, the best.
    """
    every = [(key, float(value)) for key, value in pairs if isinstance(value, Real)]
    shown, chosen = every, [key for key, _ in every if _is_among(key, chosen)]
    if len(every) > MAX_BARS:
        shown = heapq.nlargest(MAX_BARS, every, lambda pair: (pair[0] in chosen, pair[1]))
        shown = [pair for pair in every if pair in shown] if chosen else shown
    values = [value for _, value in shown if not math.isnan(value)]
    best = number(max(values, default=0))
    longest = max((abs(value) for value in values if math.isfinite(value)), default=0) or 1

    def bar(key: Any, value: float) -> tuple[str, str, float, bool]:
        length = 0.0 if math.isnan(value) else max(-1.0, min(round(value / longest, 2), 1.0))
        marked = key in chosen if chosen else number(value) == best
        return text(name(key), 120), figures(key, value), length, marked

    bars = {"bars": [bar(key, value) for key, value in shown]}
    return bars if shown is every else [bars, f"… and {len(every) - MAX_BARS:,} more"]
