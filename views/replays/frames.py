"""What a replay shows at each moment, and how an episode becomes such frames."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.common.checks import is_formula
from peaslab.common.text import number
from peaslab.environments.adapters.pddl.task import FactSet
from peaslab.environments.core.pictures import Cells, Network, picture_of
from peaslab.probability.beliefs import Belief
from peaslab.views.notes import Text, Thought, text

MAX_PLAYERS = 8  # of a crowd, those whose choices and scores are written out


class Frame(NamedTuple):
    """Labelled parts. A picture is drawn, and anything else is written beside it."""

    parts: Mapping[str, Any]
    score: float = 0.0


class Track(NamedTuple):
    """One panel of a replay. Frames are made on demand, since a GIF wants only some of them."""

    name: str
    length: int
    frame: Callable[[int], Frame]
    scored: bool = False


def episode_track(episode: Any, name: str = "") -> Track:
    """A frame before each step, with the score so far, and one for the last state."""
    if not hasattr(episode, "last_state"):
        raise InputError(f"{brief(episode)} is not an episode; pass what simulate returned.")
    if episode.length and not episode.steps:
        raise InputError("This episode kept no steps to replay; simulate it with record=True.")
    if is_formula(episode.score):
        raise InputError("A score that is a formula cannot be replayed; give its symbols numbers.")
    if hasattr(episode, "scores"):
        return _team_track(episode, name)
    world, steps = episode.world, episode.steps
    gains = (world.discount**t * step.reward for t, step in enumerate(steps))
    scores = [float(score) for score in accumulate(gains, initial=0)]

    def frame(t: int) -> Frame:
        if t == len(steps):
            return Frame(_ending(episode), scores[t])
        return Frame(_scene(world, steps[t].state) | _choice(steps[t], world), scores[t])

    return Track(name or episode.name, len(steps) + 1, frame, scored=True)


def _team_track(episode: Any, name: str) -> Track:
    """A frame for each round, with a running score for each player."""
    moments = groupby(episode.steps, key=lambda turn: (turn.time, id(turn.state)))
    rounds = [list(turns) for _, turns in moments]
    few = len(episode.scores) <= MAX_PLAYERS
    totals, weights = dict.fromkeys(episode.scores, 0.0), dict.fromkeys(episode.scores, 1.0)
    scores = []  # before each round: everyone's or, in a crowd, those of the players shown
    for turns in rounds:
        shown = totals if few else [turn.player for turn in turns[:MAX_PLAYERS]]
        scores.append({player: totals.get(player, 0.0) for player in shown})
        for turn in turns:  # each player discounts by its own count of actions
            weight = weights.get(turn.player, 1.0)
            totals[turn.player] = totals.get(turn.player, 0.0) + weight * turn.reward
            weights[turn.player] = weight * episode.world.discount

    def frame(t: int) -> Frame:
        if t == len(rounds):
            report = {} if episode.report is None else {"Report": Text(episode.report)}
            return Frame(_ending(episode) | report | {"Scores": episode.scores})
        turns = rounds[t]
        parts = _scene(episode.world, turns[0].state)
        if len(turns) == 1:
            parts |= {"Player": turns[0].player} | _choice(turns[0]) | {"Scores": scores[t]}
        else:
            parts["Scores"] = scores[t]
            parts["Players"] = {turn.player: _briefly(turn) for turn in turns[:MAX_PLAYERS]}
            if len(turns) > MAX_PLAYERS:
                parts["Players"]["…"] = f"{len(turns) - MAX_PLAYERS:,} more"
        return Frame(parts)

    return Track(name or episode.name, len(rounds) + 1, frame)


def _scene(world: Any, state: Any) -> dict[str, Any]:
    picture = picture_of(world, state)
    return {"State": state} if picture is None else {"World": picture}


def _choice(step: Any, world: Any = None) -> dict[str, Any]:
    reward, belief = float(step.reward), step.belief
    parts: dict[str, Any] = {
        "Action": Text(step.action),
        "Reward": "+" * (reward > 0) + number(reward),
    }
    if isinstance(step.state, FactSet) and step.percept is step.state:
        return parts | _changes(step.state, step.next_state) | {"Why": Thought(step.reason)}
    parts |= {"Why": Thought(step.reason), "Percept": step.percept}
    if getattr(step, "sent", None) is not None:
        parts["Message"] = step.sent
    if world is not None and isinstance(belief, Belief) and (drawn := world.belief_picture(belief)):
        parts |= {"Belief": drawn, "Likeliest": Thought(belief)}
    elif belief is not None:
        belief = belief.picture() if callable(getattr(belief, "picture", None)) else belief
        parts["Belief"] = belief if isinstance(belief, Cells | Network) else Thought(belief)
    if isinstance(belief, Belief) and belief.note:
        parts["Lost"] = belief.note
    return parts


def _changes(before: FactSet, after: FactSet) -> dict[str, Any]:
    return {"Adds": FactSet(after - before), "Deletes": FactSet(before - after)}


def _briefly(turn: Any) -> str:
    """One player of several gets a few lines."""
    parts = _choice(turn)
    lines = [f"{text(parts.pop('Action'), 60)}, reward {parts.pop('Reward')}"]
    return "\n".join(
        lines + [f"{label.lower()}: {text(part, 200)}" for label, part in parts.items()]
    )


def _ending(episode: Any) -> dict[str, Any]:
    why = "The episode is over." if episode.terminated else "The run stopped here."
    return _scene(episode.world, episode.last_state) | {"End": why}


def spread(count: int, most: int) -> Sequence[int]:
    """Up to `most` evenly spaced numbers below `count`, with the first and the last.

    >>> spread(101, 5)
    [0, 25, 50, 75, 100]
    """
    if count <= most:
        return range(count)
    return [i * (count - 1) // (most - 1) for i in range(most)]
