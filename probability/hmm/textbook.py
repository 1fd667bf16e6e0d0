"""Smoothing, the Viterbi algorithm and Baum-Welch, on dicts. `HMM` gives the same answers sooner.

Each takes a model in three parts, as `forward` does: `start[state]` is the chance of the first
state, `transition[state][next_state]` that of a move, and `sensor[state][percept]` that of a
percept. `seen` is a sequence of percepts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import exp, log
from typing import Any

from peaslab.common.traces import Rounds
from peaslab.probability.beliefs import Belief, Weights
from peaslab.probability.filtering import Filtered, forward, impossible
from peaslab.probability.models import Model, as_chance, rule_of

__all__ = ["baum_welch_step", "forward", "forward_backward", "viterbi"]

Table = dict[Any, Weights]


class Explanation(list[Any]):
    """The likeliest states. `log_probability` is the log of the chance of them and the percepts."""

    def __init__(self, states: Iterable[Any], log_probability: float) -> None:
        super().__init__(states)
        self.log_probability, self.trace = log_probability, Rounds()


def forward_backward(
    start: Any, transition: Model, sensor: Model, seen: Sequence[Any], *, trace: bool = False
) -> Filtered:
    """The belief at each time given all of `seen`, later percepts included.

    With `trace=True`, the result's `trace` has the two messages at each time, and their product.
    """
    filtered = forward(start, transition, sensor, seen)
    later = _backward(filtered, transition, sensor, seen)
    smoothed = Filtered()
    smoothed.log_likelihood = filtered.log_likelihood
    for time, (belief, message) in enumerate(zip(filtered, later, strict=True)):
        smoothed.append(Belief({state: p * message[state] for state, p in belief.items()}))
        if trace:
            smoothed.trace += [
                (f"{time}: forward", dict(belief)),
                (f"{time}: backward", message),
                (f"{time}: smoothed", dict(smoothed[-1])),
            ]
    return smoothed


def _backward(
    filtered: Filtered, transition: Model, sensor: Model, seen: Sequence[Any]
) -> list[Weights]:
    """For each time and each state then possible, the chance of the later percepts, scaled."""
    moves, senses = rule_of(transition, "transition"), rule_of(sensor, "sensor")
    messages = [dict.fromkeys(belief, 1.0) for belief in filtered]
    for time in reversed(range(len(seen) - 1)):
        for state in filtered[time]:
            messages[time][state] = sum(
                p * senses(after).probability(seen[time + 1]) * messages[time + 1].get(after, 0)
                for after, p in moves(state).outcomes
            )
        messages[time] = dict(Belief(messages[time]))  # or a long product would underflow
    return messages


def viterbi(
    start: Any, transition: Model, sensor: Model, seen: Sequence[Any], *, trace: bool = False
) -> Explanation:
    """The likeliest sequence of states, given `seen`. It adds logs, since products would underflow.

    With `trace=True`, the result's `trace` has the chance of the best path to each state at each
    time, and the state that this path came from.
    """
    moves, senses = rule_of(transition, "transition"), rule_of(sensor, "sensor")
    best: Weights = {None: 0.0}  # the log of the chance of the best path to each state
    pointers: list[dict[Any, Any]] = []
    rounds = Rounds()
    for time, percept in enumerate(seen):
        ahead: Weights = {}
        came_from = {}
        for state, score in best.items():
            for after, p in (moves(state) if time else as_chance(start, "start")).outcomes:
                if after not in ahead or score + log(p) > ahead[after]:
                    ahead[after], came_from[after] = score + log(p), state
        fits = {state: senses(state).probability(percept) for state in ahead}
        best = {state: ahead[state] + log(fits[state]) for state in ahead if fits[state]}
        if not best:
            raise impossible(percept, ahead, time)
        pointers.append(came_from)
        if trace:
            rounds.append((f"{time}: best path", {s: exp(score) for s, score in best.items()}))
            rounds += [(f"{time}: came from", came_from)] if time else []

    state, path = max(best, key=best.__getitem__), []
    for came_from in reversed(pointers):
        path.append(state)
        state = came_from[state]
    found = Explanation(reversed(path), max(best.values()))
    found.trace = rounds
    return found


def baum_welch_step(
    start: Any, transition: Model, sensor: Model, sequences: Iterable[Sequence[Any]]
) -> tuple[Weights, Table, Table]:
    """One round of learning: a new (start, transition, sensor) that explains `sequences` no worse.

    It counts how often each start, move and percept is expected to have happened, and turns the
    counts into probabilities. A state that was never visited, or never left, gets no row.
    """
    moves, senses = rule_of(transition, "transition"), rule_of(sensor, "sensor")
    starts: Any = Counter()
    moved: Any = defaultdict(Counter)
    sensed: Any = defaultdict(Counter)
    for seen in sequences:
        filtered = forward(start, transition, sensor, seen)
        later = _backward(filtered, transition, sensor, seen)
        for time, percept in enumerate(seen):
            here = Belief({state: p * later[time][state] for state, p in filtered[time].items()})
            for state, p in here.items():
                if p:
                    sensed[state][percept] += p
            if time == 0:
                starts.update(here)
                continue
            pairs: Any = Counter()
            for state, p in filtered[time - 1].items():
                for after, q in moves(state).outcomes:
                    onward = senses(after).probability(percept) * later[time].get(after, 0)
                    pairs[state, after] += p * q * onward
            for (state, after), p in Belief(pairs).items():
                if p:
                    moved[state][after] += p
    return dict(Belief(starts)), _scaled(moved), _scaled(sensed)


def _scaled(counts: Table) -> Table:
    return {state: dict(Belief(row)) for state, row in counts.items()}
