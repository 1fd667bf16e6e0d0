"""A Markov decision process as a dict, for the textbook's algorithms to work on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

from peaslab.agents.isolation.purity import steady_tables
from peaslab.agents.mdp.solution import as_discount
from peaslab.common import InputError, brief
from peaslab.common.checks import TOLERANCE
from peaslab.environments.core.contract import Environment

Outcome = tuple[float, Any, float]  # a probability, the next state, and the reward
Choices = Mapping[Any, Sequence[Any]]  # some of the actions of each state that is not terminal


@dataclass(frozen=True)
class MDP:
    """`moves[state][action]` lists the outcomes, each as (probability, next state, reward).

    A terminal state has no actions: `moves[state]` is `{}`. `discount` is from 0 to 1.
    """

    moves: Mapping[Any, Mapping[Any, Sequence[Outcome]]]
    discount: float = 1.0

    def __post_init__(self) -> None:
        as_discount(self.discount)
        rows = self.moves.values() if isinstance(self.moves, Mapping) else ()
        if not rows or not all(isinstance(row, Mapping) for row in rows):
            raise InputError(
                f"moves must be a dict from each state to a dict of its actions, not "
                f"{brief(self.moves)}; for a world, use MDP.of(world)."
            )
        for state, row in self.moves.items():
            for action, outcomes in row.items():
                self._check(outcomes, f"moves[{brief(state)}][{brief(action)}]")

    @classmethod
    def of(cls, world: Environment, discount: float | None = None) -> "MDP":
        """The states that a world can reach, with its own discount unless another is given."""
        tables = steady_tables(world)
        moves: dict[Any, dict[Any, list[Outcome]]] = {state: {} for state in tables.states}
        for number, state in enumerate(tables.states):
            for action, after, p, reward in tables.moves(number):
                moves[state].setdefault(action, []).append((p, after, reward))
        return cls(moves, as_discount(world.discount if discount is None else discount))

    def next_states(self, state: Any, action: Any) -> set[Any]:
        return {after for p, after, _ in self.moves[state][action] if p > 0}

    def ways_to_end(self, choices: Choices) -> dict[Any, Any]:
        """For each state that can end by these choices, one that may bring the end nearer."""
        policy: dict[Any, Any] = {}
        ending = {state for state, row in self.moves.items() if not row}
        while nearer := {
            state: action
            for state in choices
            if state not in ending
            for action in reversed(choices[state])  # so that the first of several is kept
            if self.next_states(state, action) & ending
        }:
            policy |= nearer
            ending |= set(nearer)
        return {state: policy[state] for state in choices if state in policy}

    def can_stay(self, choices: Choices) -> set[Any]:
        """The states from which these choices can keep an episode going for ever."""
        staying = set(choices)
        while leaving := {
            state
            for state in staying
            if not any(self.next_states(state, action) <= staying for action in choices[state])
        }:
            staying -= leaving
        return staying

    def _check(self, outcomes: Any, place: str) -> None:
        if not isinstance(outcomes, Sequence) or not all(map(_is_outcome, outcomes)):
            raise InputError(
                f"{place} is {brief(outcomes)}; it must list (probability, next state, reward)."
            )
        if abs((total := sum(p for p, _, _ in outcomes)) - 1) > TOLERANCE:
            raise InputError(f"The probabilities in {place} sum to {float(total):.10g}, not 1.")
        for _, after, _ in outcomes:
            if after not in self.moves:
                raise InputError(
                    f"{place} leads to {brief(after)}, which is not in moves; "
                    "if it is terminal, give it {}."
                )


def _is_outcome(outcome: Any) -> bool:
    match outcome:
        case (Real() as p, _, Real() as reward):
            return float(p) >= 0 and isfinite(reward)
    return False
