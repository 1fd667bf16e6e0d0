"""`simulate` and `compare` for worlds with several players: who plays whom, and the episode."""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import cycle
from typing import Any

from peaslab.agents.core.baselines import RandomAgent
from peaslab.agents.core.contract import Agent, admit
from peaslab.agents.core.seating import AnySeat, for_seat
from peaslab.agents.isolation.sharing import Copies, shared_form
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.agents.learning.adapters import as_agent
from peaslab.common import BudgetError, InputError, WorldError, brief, suggest
from peaslab.common.text import listing
from peaslab.environments.core.many_agents import ManyAgentWorld
from peaslab.environments.core.worlds import World, name_of
from peaslab.experiments.running.episodes import MAX_STEPS, Runner
from peaslab.experiments.running.matches import Cast, Match
from peaslab.experiments.running.team_episodes import TeamEpisode, Turns
from peaslab.probability.streams import episode_key


class Lineup:
    """Which agent plays for each player.

    One agent plays for all, or among rivals for the first against random play. A list goes by
    `world.players`, or if the world lists none is dealt to the arrivals in turn.
    """

    def __init__(self, world: ManyAgentWorld, agents: Any, apart: bool = False) -> None:
        self.world = world
        given = in_seat_order(world, agents)
        places = {id(agent): agent for agent in given}
        numbers = {identity: number for number, identity in enumerate(places)}
        self.agents = [as_agent(agent) for agent in places.values()]
        self.order = [numbers[id(agent)] for agent in given]
        listed = len(given) == len(world.players)
        self.seats = dict(zip(world.players, self.order, strict=True)) if listed else {}
        for agent in {id(agent.peas): agent for agent in self.agents}.values():
            admit(agent, world)
        seats = Counter(self.order)
        copied = [number for number in seats if apart or seats[number] > 1 or not listed]
        self.shared = {n: shared_form(self.agents[n], world, apart) for n in copied}
        self.apart, self.copies = apart, dict[int, Copies]()
        # A planner keeps its work from episode to episode only if it is told of the same world.
        self.model = lru_cache(maxsize=len(world.players))(world.model)

    def __str__(self) -> str:
        if self.world.rivals:
            return " against ".join(name_of(self.agents[number]) for number in self.order)
        return listing(list(dict.fromkeys(map(name_of, self.agents))), str, most=4)

    def prepare(self, held: Container[int] = ()) -> None:
        """Take the agents as they are now, before any of them has acted."""
        for number, shared in self.shared.items():
            if shared is None:
                self.copies[number] = Copies(self.agents[number], self.world, self.apart, held)

    def cast(
        self, fresh: Sequence[Agent], player: Any, arrival: int, seed: int
    ) -> tuple[Agent, World | None]:
        """A player's agent, and the world to tell it of. One with a single seat is in `fresh`."""
        number = self.seats.get(player, self.order[arrival % len(self.order)])
        if (shared := self.shared.get(number)) is not None:
            return shared, None
        agent = self.copies[number].make(seed) if number in self.shared else fresh[number]
        return agent, self.model(player)


@contextmanager
def team_runner(
    world: ManyAgentWorld, agents: Any, steps: int | None, **options: Any
) -> Iterator[Runner]:
    """Like `runner`, which hands such worlds over. `watch` is called before each round."""
    name = str(lineup := Lineup(world, agents))
    with (snapshot := Snapshot(lineup.agents, world, **options)).copies() as fresh:
        lineup.prepare(snapshot.reach.named)
        names = list(map(name_of, lineup.agents))
        seats = {player: names[number] for player, number in lineup.seats.items()}

        def run(
            seed: int,
            number: int,
            start: Any = None,
            record: bool = False,
            watch: Callable[[Match], None] | None = None,
        ) -> TeamEpisode:
            cast = partial(lineup.cast, fresh(episode_key(seed, number)))
            try:
                return play_match(
                    world, name, cast, steps, seed, number, start, record, watch, seats
                )
            finally:
                for copies in lineup.copies.values():
                    copies.hand_in_logs()

        yield Runner(run, snapshot)


def play_match(
    world: ManyAgentWorld,
    name: str,
    cast: Cast,
    steps: int | None,
    seed: int,
    number: int,
    start: Any = None,
    record: bool = False,
    watch: Callable[[Match], None] | None = None,
    seats: dict[Any, str] | None = None,
) -> TeamEpisode:
    """One episode, on the very agents that `cast` gives: what they learn, they keep."""
    match = Match(world, cast, steps, episode_key(seed, number), start, record)
    limit = MAX_STEPS if steps is None else steps
    while match.run.acting and match.time < limit:
        if watch is not None:
            watch(match)
        match.play(match.look())
    match.finish()
    if steps is None and not match.run.finished():
        raise BudgetError("The episode", MAX_STEPS, "steps", "steps")
    total = math.fsum(match.scores.values())
    if math.isnan(total):
        raise WorldError(f"{name_of(world)} gave a reward of nan; it must give numbers.")
    return TeamEpisode(
        world,
        name,
        match.scores.get(world.players[0], 0.0) if world.rivals else total,
        math.ceil(match.time),
        match.run.finished(),
        match.run.state,
        Turns(match.history),  # type: ignore[arg-type]
        seed,
        number,
        scores=match.scores,
        report=match.run.report(),
        seats=seats or {},
    )


def require_player(world: ManyAgentWorld, player: Any) -> None:
    if player not in world.players:
        raise InputError(
            f"{name_of(world)} has no player {brief(player)}{suggest(player, world.players)}; "
            f"choose from {listing(world.players)}."
        )


def in_seat_order(world: ManyAgentWorld, agents: Any) -> Sequence[Any]:
    """The agents as `Lineup` seats them. One that plays for everyone may be listed only once."""
    given, count = _as_listed(world, agents), len(world.players)
    if not count or not any(isinstance(agent, AnySeat) for agent in given):
        return given
    return list(map(for_seat, cycle(given), world.players))


def _as_listed(world: ManyAgentWorld, agents: Any) -> Sequence[Any]:
    players, name = world.players, name_of(world)
    if isinstance(agents, Mapping):
        if not players:
            raise InputError(
                f"The players of {name} join and leave during an episode; give a list of agents, "
                "or one."
            )
        known = set(players)
        for player in agents.keys() - known:
            require_player(world, player)
        if missing := [player for player in players if player not in agents]:
            raise InputError(f"{name} also needs an agent for {listing(missing)}; add one.")
        return [agents[player] for player in players]
    if isinstance(agents, list | tuple):
        if not agents or (players and len(agents) != len(players)):
            raise InputError(
                f"{name} has {len(players) or 'many'} players, but got {len(agents)} agents; "
                "give one agent, or one for each player."
            )
        return agents
    return [agents, *[RandomAgent()] * (len(players) - 1)] if world.rivals else [agents]
