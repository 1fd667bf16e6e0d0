"""A planning problem as it is written, with variables. A variable's name begins with ?."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

Variables = tuple[tuple[str, tuple[str, ...]], ...]  # each, with the types of which it has one
Key = tuple[str, ...]  # a predicate, a function or an action, and then its arguments
Binding = dict[str, str]


class FactPattern(NamedTuple):
    """In a condition, a fact that must be true or false. In an effect, one to add or delete."""

    predicate: str
    args: tuple[str, ...]
    positive: bool = True

    def key(self, binding: Binding) -> Key:
        return self.predicate, *map(binding.get, self.args, self.args)


class Connective(NamedTuple):
    word: str  # "and" or "or"; negations have been pushed down to the facts
    parts: tuple["Lifted", ...]


class Quantifier(NamedTuple):
    word: str  # "forall" or "exists"
    variables: Variables
    body: "Lifted"


class When(NamedTuple):
    condition: "Lifted"
    body: "Lifted"


class Probabilistic(NamedTuple):
    outcomes: tuple[tuple[float, "Lifted"], ...]  # the probabilities sum to 1


class Increase(NamedTuple):
    """Adds `amount` to the total cost or the reward, times the value of `function` if any."""

    total: str
    amount: float
    function: FactPattern | None = None


Lifted = FactPattern | Connective | Quantifier | When | Probabilistic | Increase
NOTHING = Connective("and", ())


class Schema(NamedTuple):
    name: str
    parameters: Variables
    precondition: Lifted
    effect: Lifted


class LiftedProblem(NamedTuple):
    """A domain and a problem together."""

    name: str
    objects: Mapping[str, tuple[str, ...]]  # of each type, with those of its subtypes
    schemas: tuple[Schema, ...]
    initial: Connective  # an effect on the empty state, so that PPDDL can leave it to chance
    values: Mapping[Key, float]
    goal: Lifted
    metric: str  # "length", "total-cost", "reward" or "goal-achieved"
    goal_reward: float = 0
    textbook: bool = False  # whether to write On(A, B) in place of (on a b)

    def of_type(self, types: tuple[str, ...]) -> tuple[str, ...]:
        if len(types) == 1:
            return self.objects[types[0]]
        return tuple(dict.fromkeys(name for kind in types for name in self.objects[kind]))

    def write(self, key: Key) -> str:
        if not self.textbook:
            return f"({' '.join(key)})"
        if key[0] == "=":
            return f"({key[1]} = {key[2]})"
        return f"{key[0]}({', '.join(key[1:])})" if key[1:] else key[0]

    def negate(self, fact: str) -> str:
        return f"~{fact}" if self.textbook else f"(not {fact})"


def pieces(formula: Lifted) -> Iterator[Lifted]:
    """A formula and all that is inside it, except the conditions of its effects."""
    yield formula
    match formula:
        case Connective(parts=parts):
            for part in parts:
                yield from pieces(part)
        case Quantifier(body=body) | When(body=body):
            yield from pieces(body)
        case Probabilistic(outcomes=outcomes):
            for _, outcome in outcomes:
                yield from pieces(outcome)
