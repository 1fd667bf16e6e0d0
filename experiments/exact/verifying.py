"""Can this ever happen? Does it always get there? A bad answer comes with an episode to show it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from peaslab.agents.mdp.tuned.bellman import TOLERANCE
from peaslab.agents.mdp.tuned.graphs import ways_to
from peaslab.agents.mdp.tuned.horizon import Horizon
from peaslab.agents.mdp.tuned.process import Mask, Process, offsets
from peaslab.common import InputError
from peaslab.common.text import printable
from peaslab.environments.core.contract import Environment
from peaslab.environments.derived.tables import MAX_STATES
from peaslab.experiments.exact.chains import Chain, closed_loop
from peaslab.experiments.exact.evaluating import chance_of, shown, within
from peaslab.experiments.exact.predicates import as_predicate
from peaslab.experiments.running.episodes import Episode


@dataclass(frozen=True)
class Verdict:
    """`probability` is the chance that the predicate comes true, whichever question was asked."""

    holds: bool
    probability: Any
    counterexample: Episode | None = field(repr=False)
    explanation: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return printable(self.explanation)


def verify(
    world: Environment,
    agent: Any,
    *,
    never: Any = None,
    eventually: Any = None,
    steps: int | None = None,
    start: Any = None,
    knowledge: Any = None,
    max_states: int = MAX_STATES,
) -> Verdict:
    """Check that a predicate is `never` true of the state, or is `eventually` with probability 1.

    The predicate is a function from the state to a truth value or to a logic goal, or the text of
    a query about the state's fields, which may use the rules in `knowledge`.

    >>> from peaslab.environments import VacuumWorld
    >>> verdict = verify(VacuumWorld(), lambda percept: "Suck", eventually=lambda s: not s.dirt)
    >>> verdict.holds, verdict.probability
    (False, 0.5)
    """
    if (never is None) == (eventually is None):
        raise InputError("Give verify one question: never=predicate or eventually=predicate.")
    test = as_predicate(eventually if never is None else never, knowledge)
    chain = closed_loop(world, agent, steps, start=start, until=test, max_states=max_states)
    wanted, targets = never is None, np.fromiter(map(test, chain.states), bool)
    path = _escape(chain, targets, steps) if wanted else _shortest(chain, targets)
    name, limit = chain.mind.name, "" if steps is None else f" {within(steps)}"
    if path is None:
        said = (
            f"{name} always gets there{limit}." if wanted else f"It never happens to {name}{limit}."
        )
        return Verdict(True, float(wanted), None, said)

    chance, episode = chance_of(chain, targets, steps), chain.episode(path)
    count = f"{episode.length:,} step{'s' * (episode.length != 1)}"
    if not wanted:
        said = f"It happens to {name} with probability {shown(chance)}{limit}, at the soonest after"
        return Verdict(False, chance, episode, f"{said} {count}.")
    fate = "the episode ends" if episode.terminated else "it is going round in a loop"
    fate = "time is up" if episode.length == steps and not episode.terminated else fate
    odds = "just under 1" if shown(chance) == "1" else shown(chance)
    said = f"{name} gets there with probability {odds}{limit}; in the counterexample, {fate} after"
    return Verdict(False, chance, episode, f"{said} {count}.")


def _shortest(chain: Chain, targets: Mask) -> list[int] | None:
    """The edges of a shortest way to a target. It is the way that first found one."""
    if not targets.any():
        return None
    _, found_by = np.unique(chain.next_node, return_index=True)
    path = [int(found_by[targets.argmax()])]
    while path[-1] >= chain.bounds[0]:
        path.append(int(found_by[np.searchsorted(chain.bounds, path[-1], side="right") - 1]))
    return path[::-1]


def _escape(chain: Chain, targets: Mask, steps: int | None) -> list[int] | None:
    """A shortest way to where no target can be reached, and once round what follows if it loops."""
    path = _shortest(chain, ~ways_to(chain.process, targets).reaches)
    if path is None:
        return None if steps is None else _dawdle(chain, targets, steps)
    seen = set()
    while (node := chain.next_node[path[-1]]) not in seen and chain.process.live[node]:
        seen.add(node)
        edges = range(chain.bounds[node], chain.bounds[node + 1])
        # Head for an end or for a node that has been seen, to keep the episode short.
        stops = (e for e in edges if chain.next_node[e] in seen or chain.ended[chain.next_node[e]])
        path.append(next(stops, edges[0]))
    return path if steps is None else path[: steps + 1]


def _dawdle(chain: Chain, targets: Mask, steps: int) -> list[int] | None:
    """A way to use up all the steps without meeting a target: the longest path, as a small MDP."""
    first = int(chain.bounds[0])
    edges = first + np.flatnonzero(~targets[chain.next_node[first:]])
    owner = np.searchsorted(chain.bounds, edges, side="right") - 1
    ones = np.ones(len(edges))
    shape = offsets(np.bincount(owner, minlength=len(targets))), offsets(ones)
    walks = Horizon(
        Process(*shape, chain.next_node[edges].view(np.uint32), ones, ones, 1.0), steps, TOLERANCE
    )
    lasting = (walks.values(steps, chain.start) >= steps) & ~targets[chain.start]
    if not lasting.any():
        return None
    path = [int(lasting.argmax())]
    for left in range(steps, 0, -1):
        path.append(int(edges[walks.row(left).policy[chain.next_node[path[-1]]]]))
    return path
