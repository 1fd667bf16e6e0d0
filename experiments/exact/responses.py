"""Fix the agents of all the players but one, and what is left is an ordinary world for that one."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import cycle
from typing import Any

from peaslab.agents.core.baselines import RandomAgent
from peaslab.agents.core.contract import Agent, admit
from peaslab.agents.core.seating import for_seat
from peaslab.agents.isolation.leftovers import Inputs
from peaslab.agents.isolation.purity import Mind, as_pure
from peaslab.agents.isolation.reach import WORLD, Reach
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.agents.learning.adapters import as_agent
from peaslab.common import InputError, NotExactError, brief
from peaslab.common.plain import hashable
from peaslab.environments.core.many_agents import ManyAgentEnvironment, ManyAgentWorld
from peaslab.environments.core.messages import Sending
from peaslab.environments.core.peas import PEAS
from peaslab.environments.core.seats import MOST_ROUNDS, Policy, Seat, at_random, starved
from peaslab.environments.core.worlds import (
    Simulator,
    World,
    name_of,
    require_read_well,
    require_world,
)
from peaslab.environments.derived.audit import GeneratorWatch
from peaslab.environments.derived.walks import random_episode
from peaslab.experiments.running.matches import Match
from peaslab.experiments.running.teams import Lineup, require_player
from peaslab.probability.distributions import weighted
from peaslab.probability.streams import Stream

TRIALS, TRIAL_STEPS = 3, 20  # random play, to see whether the others are as pure as they look
MOST_ANSWERS = 200_000


def against(
    world: ManyAgentWorld,
    others: Any,
    player: Any = None,
    *,
    steps: int | None = None,
    sample: bool = False,
) -> World:
    """The world as one player meets it: by default the first that `others` has no agent for.

    `others` is one agent for all the rest, or a dict by player; `steps` is the limit that they are
    told of. If the world is rules and they are pure, this is an `Environment`, which can be solved
    exactly. Otherwise, or with `sample=True`, it can only be run.
    """
    require_world(world)
    if not getattr(world, "players", ()):
        raise InputError(
            f"{name_of(world)} has no list of players, so against() cannot give agents to the "
            "others; use simulate or compare."
        )
    given = others if isinstance(others, Mapping) else {}
    if player is None:
        player = next((one for one in world.players if one not in given), world.players[0])
    for named in (player, *given):
        require_player(world, named)
    rest = [other for other in world.players if other != player]
    if isinstance(others, Mapping) and others.keys() != set(rest):
        raise InputError(
            f"Give an agent for every player but {brief(player)}, or one for them all."
        )
    agents = {other: for_seat(given.get(other, others), other) for other in rest}
    for agent in {id(agent): agent for agent in agents.values()}.values():
        admit(as_agent(agent), world)

    if isinstance(world, ManyAgentEnvironment) and not sample:
        with suppress(NotExactError):
            with Snapshot(agents, shared=world).copies() as fresh:
                _try_out(_seat(world, player, fresh(0), steps))
            return _seat(world, player, agents, steps)
    return SampledSeat(world, player, agents, steps)


def _seat(
    world: ManyAgentEnvironment, player: Any, agents: Mapping[Any, Any], steps: int | None
) -> Seat:
    policies = _policies(world, agents, steps)
    return FixedSeat(copy.copy(world), player, policies)


class _Forgetful:
    """What it has worked out has private names, and is left out of its copies."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


class _Keeping(_Forgetful, World):
    """A seat keeps what it works out from the rules and the others, until they are edited."""

    inner: ManyAgentWorld
    others: Mapping[Any, Any]

    @cached_property
    def _inputs(self) -> Inputs:
        agents = [each.agent if type(each) is Fixed else each for each in self.others.values()]
        (reach := Reach()).follow([self.inner, *agents], "the world", WORLD)
        return Inputs(reach)

    def _refresh(self) -> None:
        if "_inputs" not in vars(self) or self._inputs.are_edited():
            for part in (self, *(each for each in self.others.values() if type(each) is Fixed)):
                for name in ("_inputs", "_kept", "_lineup", "_mind"):
                    vars(part).pop(name, None)
            self._inputs.are_edited()  # which starts to watch


class FixedSeat(_Keeping, Seat):
    """A seat among pure agents."""


def _policies(
    world: ManyAgentWorld, agents: Mapping[Any, Any], steps: int | None
) -> dict[Any, Policy]:
    return {
        player: at_random if type(agent) is RandomAgent else Fixed(agent, world, player, steps)
        for player, agent in agents.items()
    }


@contextmanager
def fixed_lineup(
    world: ManyAgentEnvironment, agents: Any, steps: int | None
) -> Iterator[tuple[str, dict[Any, Policy]]]:
    """The name of a lineup, and each player's agent as a policy. They must all be pure."""
    lineup = Lineup(world, agents)
    seated = zip(world.players, cycle(lineup.order))
    policies = _policies(world, {player: lineup.agents[n] for player, n in seated}, steps)
    yield str(lineup), policies
    for policy in policies.values():
        if isinstance(policy, Fixed):
            policy.finish()


def _try_out(seat: Seat) -> None:
    run, rng = seat.simulator(), Stream()
    for trial in range(TRIALS):
        list(random_episode(run, trial, TRIAL_STEPS, rng.choice))


class Fixed(_Forgetful):
    """A pure agent as a policy. Each answer is checked when it is first given, and then kept."""

    def __init__(self, agent: Any, world: ManyAgentWorld, player: Any, steps: int | None) -> None:
        self.agent = as_pure(as_agent(agent))
        self.world, self.player, self.steps = world, player, steps

    @cached_property
    def _mind(self) -> Mind:
        with Snapshot(self.agent, shared=self.world).copies() as fresh:
            agent = fresh(0)
        self._answers: dict[Any, Any] = {}
        return Mind(agent, self.world.model(self.player), self.steps)

    def __call__(self, held: Any, percept: Any, legal: Sequence[Any]) -> Any:
        mind, question = self._mind, (held, hashable(percept), tuple(legal))
        if question not in self._answers:
            if len(self._answers) >= MOST_ANSWERS:
                self._answers.clear()
                mind.decisions.clear()
            try:
                self._answers[question] = self._answer(held, percept, _Legal(legal))
            except NotExactError as error:
                cause = str(error).partition(";")[0]
                raise NotExactError(
                    f"{cause}; use simulate, or against(..., sample=True)."
                ) from None
            except (AttributeError, TypeError) as error:
                require_read_well(self.agent, self.world, percept, error)
                raise
        return self._answers[question]

    def finish(self) -> None:
        """Put the questions again, to catch an agent that only seldom answers differently."""
        self._mind.generators = GeneratorWatch(Stream())
        self._mind.finish()

    def _answer(self, held: Any, percept: Any, legal: Sequence[Any]) -> Any:
        mind = self._mind
        mind.generators = GeneratorWatch(
            Stream()
        )  # the seated agent may have drawn numbers since the last time
        memory, last_action = held or (mind.first, None)
        memory = mind.remember(memory, last_action, percept)
        choices, _ = mind.decide(memory, legal)
        mind.check()
        return weighted(
            ((action, None if mind.reflex else (memory, action)), p) for action, p in choices
        )


class _Legal(tuple[Any, ...]):
    """Legal actions, any of which may go with a message."""

    def __contains__(self, action: object) -> bool:
        return super().__contains__(action.action if isinstance(action, Sending) else action)


class SampledSeat(_Keeping):
    """A many-agent world as one player meets it, with fresh copies of the others each episode."""

    def __init__(
        self, world: ManyAgentWorld, player: Any, others: Mapping[Any, Any], steps: int | None
    ) -> None:
        self.inner, self.player, self.others, self.steps = world, player, others, steps
        self.actions, self.discount = world.actions, world.discount
        self.name = f"{name_of(world)} as {player} (sampled)"
        self.enough_steps = world.enough_steps

    @cached_property
    def _lineup(self) -> Lineup:
        lineup = Lineup(self.inner, {**self.others, self.player: _Relay()}, apart=True)
        lineup.prepare()
        return lineup

    @property
    def peas(self) -> PEAS:
        return self.inner.peas

    def picture(self, state: Any) -> Any:
        return self.inner.picture(state)

    def simulator(self) -> Simulator:
        return _SeatRun(self)


class _Relay(Agent):
    """Sits in the match for the seated agent. Being a learner, it hears how each action ends."""

    action: Any = None
    outcome: tuple[Any, float, bool] | None = None

    def act(self, percept: Any) -> Any:
        return self.action

    def learn(self, percept: Any, action: Any, reward: float, after: Any, over: bool) -> None:
        self.outcome = after, reward, over


class _SeatRun(Simulator):
    def __init__(self, seat: SampledSeat) -> None:
        self.seat, self.actions, self.discount = seat, seat.actions, seat.discount

    def host(self, agent: Any) -> World:
        return self.seat._lineup.model(self.seat.player)

    def legal_actions(self) -> Sequence[Any]:
        return self.actions if self.owed else self.match.run.legal_actions(self.seat.player)

    def reset(self, key: int, start: Any = None) -> tuple[Any, bool]:
        seat, self.relay, self.owed = self.seat, _Relay(), 0.0

        def cast(player: Any, arrival: int, seed: int) -> tuple[Agent, World | None]:
            mine = player == seat.player
            return (self.relay, seat) if mine else seat._lineup.cast((), player, arrival, seed)

        self.match = match = Match(seat.inner, cast, seat.steps, key, start)
        match.tracked, match.run.limit = True, None
        if self._until_my_turn():
            return self.percepts[match.run.acting.index(seat.player)], False
        # As in a `Seat`, a result that comes before the first move is collected by any action.
        last, self.owed = match.run.percept(seat.player), match.scores.get(seat.player, 0)
        self.relay.outcome = last, self.owed, True
        return last, not self.owed

    def step(self, action: Any) -> tuple[Any, float, bool]:
        if not self.owed:
            self.relay.action = action
            self.match.play(self.percepts)
            if not self._until_my_turn():
                self.match.finish()
        assert self.relay.outcome is not None
        return self.relay.outcome

    def _until_my_turn(self) -> bool:
        match, me = self.match, self.seat.player
        for _ in range(MOST_ROUNDS):
            self.state = match.run.state
            if not match.run.acting or (me in match.scores and me not in match.members):
                return False
            self.percepts = match.look()
            if me in match.run.acting:
                return True
            match.play(self.percepts)
        raise starved(me)
