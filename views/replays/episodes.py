"""How an episode becomes the frames of a replay."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from peaslab.common import InputError, brief
from peaslab.common.checks import is_formula
from peaslab.environments.core.contract import Environment, sensor
from peaslab.views.notes import Text
from peaslab.views.replays import moments
from peaslab.views.replays.frames import Frame, Track
from peaslab.views.replays.teams import team_track


def episode_track(episode: Any, name: str = "", ending: Mapping[str, Any] | None = None) -> Track:
    """A frame before each step, with the score so far, and one for the last state.

    `ending` has more parts for that last frame.
    """
    if not hasattr(episode, "last_state"):
        raise InputError(f"{brief(episode)} is not an episode; pass what simulate returned.")
    if episode.length and not episode.steps:
        raise InputError("This episode kept no steps to replay; simulate it with record=True.")
    if is_formula(episode.score):
        raise InputError("A score that is a formula cannot be replayed; give its symbols numbers.")
    track = team_track(episode) if hasattr(episode, "scores") else _solo_track(episode)

    def frame(t: int) -> Frame:
        parts, score = track.frame(t)
        return Frame({**parts, **ending} if ending and t == track.length - 1 else parts, score)

    return track._replace(name=name or track.name, frame=frame)


def _solo_track(episode: Any) -> Track:
    world, steps = episode.world, episode.steps
    gains = (world.discount**t * step.reward for t, step in enumerate(steps))
    scores = [float(score) for score in accumulate(gains, initial=0)]
    has_rules = isinstance(world, Environment)  # only rules can say what else might have happened
    sense = sensor(world) if has_rules else lambda state, action: None

    def frame(t: int) -> Frame:
        if t == len(steps):
            belief = moments.last_belief(steps[-1], world) if steps else {}
            return Frame(moments.ending(episode) | belief, scores[t])
        step = steps[t]
        possible = world.transition(step.state, step.action) if has_rules else None
        noise = moments.odds(sense(step.state, steps[t - 1].action if t else None), step.percept)
        parts = moments.scene(world, step.state) | {
            "Action": Text(step.action),
            "Reward": moments.earned(step.reward, world.discount, t),
        }
        parts |= moments.outcome(world, step, possible) | moments.thinking(step, world, noise)
        return Frame(parts, scores[t])

    return Track(episode.name, len(steps) + 1, frame, scored=True)
