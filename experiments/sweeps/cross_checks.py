"""What a sample of episodes cannot show: the rare events that it did not meet.

A crash that comes once in a thousand episodes may be missing from a hundred, and their interval is
then far too narrow. So a cell's score is also worked out exactly, where that is cheap.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from peaslab.agents.isolation.outside import quietly
from peaslab.agents.planning.planner import PlanningAgent
from peaslab.common import BudgetError, NotExactError
from peaslab.environments.core.contract import Environment, sensor
from peaslab.environments.core.many_agents import ManyAgentEnvironment
from peaslab.environments.derived.walks import random_episode, reachable
from peaslab.probability.distributions import is_listed, outcomes, weighted
from peaslab.probability.streams import AGENT, Stream, episode_key

LEAST, MOST = 2_000, 20_000  # transitions to list; between these, one for each step that is run
LOOKED_AT = 1_000  # answers of the rules, in looking for chance
WALKS, WALK = 4, 25
RANDOM_EPISODES, RANDOM_STEPS = 10, 1_000  # for each training; longer episodes are not played


class CrossCheck(NamedTuple):
    exact: float | None = None  # the expected score, if it could be computed
    chancy: bool = False  # whether the world has chance, so that equal scores prove nothing
    random: float | None = None  # the mean score of random play, beside a trained agent


def cross_check(
    world: Any, agent: Any, steps: int | None, starts: Sequence[tuple[Any, float]], work: float
) -> CrossCheck:
    """Look for chance and, unless `work` is 0, for an exact score that costs so many steps."""
    with quietly():
        chancy = has_chance(world)
        repeats = not chancy and isinstance(agent, PlanningAgent)  # so one episode is exact
        if repeats or not work or not isinstance(world, Environment):
            return CrossCheck(None, chancy)
        from peaslab.experiments.exact.evaluating import evaluate

        start, budget = weighted(starts) if starts else None, int(min(MOST, max(LEAST, work)))
        try:
            score = evaluate(world, agent, steps, start=start, max_transitions=budget).score
        except (NotExactError, BudgetError):
            return CrossCheck(None, chancy)
    return CrossCheck(score if isinstance(score, float) else None, chancy)


def random_score(world: Any, steps: int | None, seed: int) -> float | None:
    """Roughly what an agent scores if it has learned nothing, where that is cheap to find."""
    if not isinstance(world, Environment) or not steps or steps > RANDOM_STEPS:
        return None
    total, simulator, choose = 0.0, world.simulator(), Stream(seed, AGENT).choice
    try:
        with quietly():
            for number in range(RANDOM_EPISODES):
                _, *walk = random_episode(simulator, episode_key(seed, number), steps, choose)
                total += sum(reward * world.discount**t for t, (_, reward) in enumerate(walk))
    except Exception:  # a fault in a state that no episode met; exact analysis reports those
        return None
    return total / RANDOM_EPISODES


def has_chance(world: Any) -> bool:
    """Whether the same actions can turn out differently, as far as a short look shows."""
    try:
        if isinstance(world, Environment | ManyAgentEnvironment):
            answers = _answers(world) if isinstance(world, Environment) else _rounds(world)
            return not all(map(_is_certain, islice(answers, LOOKED_AT)))
        return not world.single_agent or any(
            _walk(world, key) != _walk(world, 0) for key in range(1, WALKS)
        )
    except Exception:  # a fault in a state that no episode met; exact analysis reports those
        return True


def _answers(world: Environment) -> Iterator[Any]:
    """What `start`, `transition` and `percept` give, for as long as each is certain."""
    sense, afters = sensor(world), list[Any]()
    yield (start := world.start())
    yield sense(_only(start), None)
    for state in reachable([_only(start)], lambda state: afters, both_ends=True):
        afters.clear()
        for action in () if world.terminal(state) else world.legal(state):
            yield (after := world.transition(state, action))
            afters.append(_only(after))
            yield sense(afters[-1], action)


def _rounds(world: ManyAgentEnvironment) -> Iterator[Any]:
    """The same for many agents, whose joint actions are too many to try, so they play at random."""
    rng, result = Stream(0, AGENT), world.start()
    for _ in range(WALKS * WALK):
        yield result
        if world.terminal(state := _only(result)):
            result = world.start()
        else:
            players = world.acting(state)
            yield from (world.percept(state, player) for player in players)
            joint = {player: rng.choice(world.legal(state, player)) for player in players}
            result = world.transition(state, joint)


def _walk(world: Any, key: int) -> str:
    return repr(list(random_episode(world.simulator(), key, WALK, Stream(0, AGENT).choice)))


def _is_certain(result: Any) -> bool:
    return is_listed(result) and len(outcomes(result)) == 1


def _only(result: Any) -> Any:
    return outcomes(result)[0][0]
