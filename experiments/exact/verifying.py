"""Can this ever happen? Does it always get there? A bad answer comes with an episode to show it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from peaslab.agents.isolation.steadiness import reads_rules
from peaslab.agents.mdp.tuned.bellman import TOLERANCE
from peaslab.agents.mdp.tuned.graphs import ways_to
from peaslab.agents.mdp.tuned.horizon import Horizon
from peaslab.agents.mdp.tuned.process import Mask, Process, offsets
from peaslab.common import InputError
from peaslab.common.text import printable
from peaslab.environments.core.contract import Environment, require_rules
from peaslab.environments.derived.tables import MAX_STATES
from peaslab.experiments.exact.chains import Chain, closed_loop
from peaslab.experiments.exact.evaluating import RAREST, chance_of, shown, within
from peaslab.experiments.exact.optima import Optimum, optimum
from peaslab.experiments.exact.predicates import as_predicate
from peaslab.experiments.exact.reaching import Quest, QuestAgent, quest, unfailing
from peaslab.experiments.running.episodes import Episode


@dataclass(frozen=True)
class Verdict:
    """`probability` is the chance that the predicate comes true, whichever question was asked.

    For both at once, it is the chance that `eventually` does before `never`. If no agent was
    given, `agent` does at least as well as `probability`, and no agent does better than `bound`.

    `holds` is the answer, and `explanation` gives it in words. `counterexample` is an episode in
    which the claim fails, or None.
    """

    holds: bool
    probability: Any
    counterexample: Episode | None = field(repr=False)
    explanation: str = field(repr=False)
    agent: Any = field(default=None, repr=False)
    bound: float | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return printable(self.explanation)


@reads_rules
def verify(
    world: Environment,
    agent: Any = None,
    *,
    never: Any = None,
    eventually: Any = None,
    steps: int | None = None,
    start: Any = None,
    knowledge: Any = None,
    max_states: int = MAX_STATES,
) -> Verdict:
    """Check that a predicate is `never` true of the state, or is `eventually` with probability 1.

    Given both, the agent must get to `eventually` without meeting `never` on the way, or there.
    With no `agent`, the answer is for the best agent that the percepts allow.

    The predicate is a function from the state to a truth value or to a logic goal, or the text of
    a query about the state's fields, which may use the rules in `knowledge`.

    It covers `steps` steps in `world`, or with None the whole episode. `start` picks the first
    state. Past `max_states` states, it raises `BudgetError`.

    >>> from peaslab.environments import VacuumWorld
    >>> verdict = verify(VacuumWorld(), lambda percept: "Suck", eventually=lambda s: not s.dirt)
    >>> verdict.holds, verdict.probability
    (False, 0.5)
    """
    if never is None and eventually is None:
        raise InputError("Give verify a question: never=predicate, eventually=predicate or both.")
    bad = as_predicate((lambda state: False) if never is None else never, knowledge)
    goal = None if eventually is None else as_predicate(eventually, knowledge)

    def check(agent: Any) -> Verdict:
        until = bad if goal is None else lambda state: bad(state) or goal(state)
        chain = closed_loop(world, agent, steps, start=start, until=until, max_states=max_states)
        met = np.fromiter(map(bad, chain.states), bool)
        if goal is None:
            return _avoids(chain, met, steps)
        reached = np.fromiter(map(goal, chain.states), bool) & ~met
        return _reaches(chain, reached, None if never is None else met, steps)

    if agent is not None:
        return check(agent)
    question = quest(require_rules(world, "Exact analysis"), bad, goal, start)
    return _at_best(question, optimum(question, steps, max_states=max_states), check)


def _at_best(question: Quest, best: Optimum, check: Callable[[Any], Verdict]) -> Verdict:
    """The solver's agent may run a risk that is too small for it to see, so look for none too."""
    agent = None if best.agent is None else QuestAgent(best.agent)
    verdict = check(agent) if best.attainable else None
    found, bound = question.chance(best.low), question.chance(best.high)
    risk = bound if question.is_goal is None else 1 - bound
    if not verdict and risk < 1e-6 and (sure := unfailing(question, best)) is not None:
        agent, verdict = sure, check(sure)
    if verdict is not None:
        return replace(verdict, agent=agent, bound=verdict.probability)
    event = "it happens" if question.is_goal is None else "it gets there"
    odds = " to ".join(map(shown, sorted([found, bound])))
    said = f"No agent is sure to succeed {within(best.steps)}. For the best, {event} with"
    return Verdict(False, found, None, f"{said} a probability from {odds}.", agent, bound)


def _avoids(chain: Chain, bad: Mask, steps: int | None) -> Verdict:
    name, limit = chain.mind.name, "" if steps is None else f" {within(steps)}"
    if (path := _shortest(chain, bad)) is None:
        return Verdict(True, 0.0, None, f"It never happens to {name}{limit}.")
    chance, episode = chance_of(chain, bad, steps), chain.episode(path)
    odds = f"below {RAREST}" if isinstance(chance, float) and chance < RAREST else shown(chance)
    said = f"It happens to {name} with probability {odds}{limit}, at the soonest"
    return Verdict(False, chance, episode, f"{said} {_after(episode)}.")


def _reaches(chain: Chain, targets: Mask, bad: Mask | None, steps: int | None) -> Verdict:
    name, limit = chain.mind.name, "" if steps is None else f" {within(steps)}"
    name = name.capitalize() if isinstance(chain.mind.agent, QuestAgent) else name
    there = "gets there" if bad is None else "gets there safely"
    mishap = None if bad is None else _shortest(chain, bad)
    if (path := mishap or _escape(chain, targets, steps)) is None:
        return Verdict(True, 1.0, None, f"{name} always {there}{limit}.")
    chance, episode = chance_of(chain, targets, steps), chain.episode(path)
    fate = "the episode ends" if episode.terminated else "it is going round in a loop"
    fate = "time is up" if episode.length == steps and not episode.terminated else fate
    fate = "it meets what it must avoid" if mishap else fate
    odds = "just under 1" if shown(chance) == "1" else shown(chance)
    said = f"{name} {there} with probability {odds}{limit}; in the counterexample, {fate}"
    return Verdict(False, chance, episode, f"{said} {_after(episode)}.")


def _after(episode: Episode) -> str:
    return f"after {episode.length:,} step{'s' * (episode.length != 1)}"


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
