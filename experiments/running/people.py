"""A person as a player: typed moves, and a commentary on each round."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from peaslab.agents.core.contract import Agent
from peaslab.common.text import listing, number
from peaslab.environments.core.games import Game
from peaslab.environments.core.peas import field_names
from peaslab.environments.core.pictures import picture_of
from peaslab.environments.core.worlds import name_of
from peaslab.experiments.running.matches import Match
from peaslab.experiments.running.team_episodes import Played, TeamEpisode
from peaslab.experiments.running.teams import team_runner


class Person(Agent):
    """Asks for moves until one is legal. `ask` and `say` are like `input` and `print`."""

    name, reason = "you", "typed"
    __shared__ = True  # a person cannot be copied

    def __init__(
        self, world: Any, player: Any, ask: Callable[[str], str], say: Callable[[Any], None]
    ) -> None:
        self.sees_all, self.player, self.ask, self.say = sees_all(world), player, ask, say

    def act(self, percept: Any) -> Any:
        legal = sorted(self.legal_actions(), key=lambda move: _natural(spelling(move)))
        if not self.sees_all:
            self.say(f"You perceive {percept}.")
        parts = " ".join(field_names(legal[0]))
        menu = f"{parts}{': ' * bool(parts)}{listing(legal, spelling)}"
        while True:
            typed = self.ask(f"{self.player} to move ({menu})")
            if len(meant := read_move(typed, legal)) == 1:
                return meant[0]
            problem = "could be several moves" if meant else "is not a legal move"
            self.say(f"{typed.strip()[:40]!r} {problem}; type one of those listed, or quit.")


def spelling(move: Any) -> str:
    return " ".join(map(spelling, move)) if isinstance(move, tuple) else str(move)


def read_move(typed: str, legal: Sequence[Any]) -> list[Any]:
    """The moves that some text may mean. Case and commas are free, and a word may be cut short.

    >>> read_move("(2, 1)", [(1, 2), (2, 1)]), read_move("D", ["cooperate", "defect"])
    ([(2, 1)], ['defect'])
    """
    words = _words(typed)
    exact = [move for move in legal if spelling(move) == typed.strip()]
    alike = [move for move in legal if _words(spelling(move)) == words]
    begun = [move for move in legal if _words(spelling(move)).startswith(words)]
    return exact or alike or (begun if words.isalpha() else [])


def sees_all(world: Any) -> bool:
    """Whether a person may be shown the state and the others' moves without learning a secret."""
    if isinstance(world, Game) and type(world).percept is not Game.percept:
        return False  # a game says that it hides nothing, but this one may
    return bool(world.declared.get("observable"))


def play_aloud(
    world: Any, agents: Sequence[Any], steps: int, seed: int, say: Callable[[Any], None], why: bool
) -> TeamEpisode:
    """Run one episode, telling of each round as it is played."""
    open_ = sees_all(world) or not any(isinstance(agent, Person) for agent in agents)
    names = dict(zip(world.players, map(name_of, agents), strict=True))

    def tell(last: Sequence[Played], state: Any) -> None:
        for played in last:
            for player, _, action, reason, _ in zip(*played.choices, strict=True):
                if open_ and names[player] != Person.name:
                    reason = f": {reason}" if why else "."
                    say(f"{player} ({names[player]}) plays {action}{reason}")
        if open_:
            say(f"\n{picture_of(world, state) or state}\n")

    def watch(match: Match) -> None:
        tell(match.history[-1:], match.run.state)
        if any(match.scores.values()) and open_:
            say(f"So far: {_scores(match.scores)}.")

    with team_runner(world, agents, steps) as run:
        episode: TeamEpisode = run(seed, 0, None, True, watch)
    tell(episode.steps.rounds[-1:], episode.last_state)  # type: ignore[attr-defined]
    if episode.terminated and not open_ and (picture := picture_of(world, episode.last_state)):
        say(f"\n{picture}\n")  # there is no secret left to keep
    best = [p for p, score in episode.scores.items() if score == max(episode.scores.values())]
    if not episode.terminated:
        say(f"Stopped after {episode.length:,} rounds.")
    elif world.rivals:
        say(f"{best[0]} ({names[best[0]]}) wins." if len(best) == 1 else "A draw.")
    say(f"Scores: {_scores(episode.scores)}.")
    return episode


def _scores(scores: Any) -> str:
    return listing([f"{player} {number(score)}" for player, score in scores.items()], str)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\s,;()'\"]+", text.casefold()))


def _natural(text: str) -> list[str]:
    """A key that sorts 2 before 10."""
    return [word.zfill(20) if word.isdigit() else word for word in text.split()]
