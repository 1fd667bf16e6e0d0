"""Letting an agent learn in a world, and keeping what it learned."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from peaslab.agents.core.contract import ObjectAgent, admit
from peaslab.agents.core.learner import RECOVERY, Learner, as_learner
from peaslab.agents.core.seating import AnySeat
from peaslab.agents.core.wrappers import own_object
from peaslab.agents.isolation.logs import entries_in_copy
from peaslab.agents.isolation.snapshots import Snapshot, thriftily
from peaslab.agents.learning.adapters import as_agent
from peaslab.agents.learning.approximate.policy import Trainee
from peaslab.common import AgentError, InputError, progress
from peaslab.common.checks import require_counts
from peaslab.common.text import number
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.worlds import World, name_of, require_world
from peaslab.experiments.compiled import loops
from peaslab.experiments.compiled.handover import Handover
from peaslab.experiments.compiled.learning import CompiledTraining
from peaslab.experiments.measures import CurveKind, Recorder
from peaslab.experiments.recovery import INTERVAL, Recovery
from peaslab.experiments.running.episodes import MAX_STEPS, Episode
from peaslab.experiments.running.loop import StepLimit, play, runner, step_limit
from peaslab.experiments.running.repeats import remember, require_no_trace
from peaslab.experiments.selfplay import as_self_play, match_player, train_in_turns
from peaslab.probability.streams import episode_key

MAX_EPISODES = 200_000_000
# Training takes its episodes from here up, so an agent is never scored on seeds that it trained on.
FIRST_EPISODE = 2**62
FIRST_STRETCH = 20_000_000  # the most steps of the compiled loop before a checkpoint
TRIES = 5  # episodes that show whether a trained agent gets anywhere


@dataclass(frozen=True, repr=False)
class Training:
    """`agent` no longer learns or explores. `learner` can be trained further.

    `curve` shows how it learned in `world`. `meaning` says what the curve measures, and `unit` what
    one point stands for, such as an episode. `steps` is how many were taken in all. `resumed` says
    whether the training carried on from a checkpoint.
    """

    agent: Any
    curve: NDArray[np.float64]  # by default the score of each episode, exploration and all
    world: Any
    learner: Any
    unit: str = "episode"  # what one point of the curve stands for
    steps: int = 0  # taken in all
    resumed: bool = False  # whether it carried on from a checkpoint
    meaning: str = Learner.curve_meaning  # what the curve measures

    @property
    def agents(self) -> dict[Any, Any]:
        """After training in a many-agent world, every player's agent, trained or fixed."""
        return dict(self.learner.agents | self.agent.agents)

    def save(self, path: str | Path) -> None:
        """Write the agent to a JSON file at `path`, which `load_agent` reads."""
        from peaslab.agents.storage import save_agent

        save_agent(self.agent, path, self.world)

    def plot(self, path: str | Path | None = None) -> Any:
        """The learning curve, as a matplotlib figure, which is also saved if a path is given."""
        from peaslab.experiments.curves import curve_series
        from peaslab.views.plots import lines

        panel = {name_of(self.learner): curve_series([self.curve])}
        return lines({"": panel}, self.unit, self.meaning, path)

    def __repr__(self) -> str:
        text = f"{name_of(self.learner)} trained for {len(self.curve):,} {self.unit}"
        comma = "," if "," in self.meaning else ""  # which closes an aside
        if len(self.curve) == 1:
            return f"{text}: its mean {self.meaning}{comma} was {number(self.curve[0])}"
        if not len(self.curve):
            return f"{text}s"
        tenth = max(1, len(self.curve) // 10)
        first, last = number(self.curve[:tenth].mean()), number(self.curve[-tenth:].mean())
        scores = f"{first} in the first tenth and {last} in the last"
        return f"{text}s: its mean {self.meaning}{comma} was {scores}"


def train(
    world: Any,
    agent: Any,
    episodes: int | None = None,
    steps: StepLimit = "auto",
    seed: int = 0,
    *,
    curve: str = "score",
    by: str = "episode",
    compiled: bool | None = None,
) -> Training:
    """Train a copy of `agent` in `world`, and return a `Training`.

    - `agent`: a learner. It has `learn`, which is called after every step, or `fit`, which plays
      episodes as it likes. In a world with several players, a copy plays for each of them. A list
      or a dict gives each player its own agent, and those that do not learn stay as they are.
    - `episodes`: how long to train. By default the learner decides, or else it is 5,000.
    - `steps`: the step limit of an episode, as in `simulate`.
    - `seed`: the random seed.
    - `curve`: what the learning curve measures. It is "score", "length", "best" (the share of best
      actions) or "regret".
    - `by`: whether the curve has a point for each "episode" or each "step".
    - `compiled`: True demands the compiled path, and False turns it off. The result is the same.

    If a long training is stopped, the same call resumes from a checkpoint, with the same result.
    """
    agent = as_self_play(world, agent)
    kind, length = CurveKind(curve, by), _length(world, agent, episodes, steps)
    with progress("Training", length) as advance, Recovery() as recovery:
        # Only the learner knows how far its `fit` has come, so that shows its own progress.
        tell = (lambda done: None) if hooks_of(agent).has_fit() else advance
        done = train_watched(world, agent, length, steps, seed, compiled, tell, recovery, kind)
    # Unlike a table, a network or a weighted sum may fail even when it is trained in full.
    if isinstance(agent, Trainee) and (episodes is None or length >= agent.default_episodes):
        _warn_if_stuck(done, step_limit(world, steps), seed)
    return done


def _warn_if_stuck(training: Training, steps: int | None, seed: int) -> None:
    """Warn if the world can end, and the agent only pays penalties until the step limit."""
    world = training.world
    if not steps or getattr(type(world), "terminal", None) is Environment.terminal:
        return
    with runner(world, training.agent, steps) as run:
        for episode in (run(seed, FIRST_EPISODE + n, record=True) for n in range(TRIES)):
            if episode.terminated or any(step.reward >= 0 for step in episode.steps):
                return
    logging.getLogger("peaslab").warning(
        f"{name_of(training.learner)} has not learned to finish an episode: in {TRIES} tries, it "
        f"only paid penalties until the limit of {steps:,} steps. If there is a goal, training "
        "reached it too seldom, or it is too far ahead for this learner. Train for longer, or try "
        "a learner with a table, such as Q-learning."
    )


def is_learner(agent: Any) -> bool:
    return as_learner(agent) is not None


def hooks_of(agent: Any) -> Learner:
    """An agent's training hooks and labels, or the defaults if it does not learn."""
    return as_learner(agent) or Learner()


def train_watched(
    world: Any,
    agent: Any,
    episodes: int | None,
    steps: StepLimit,
    seed: int,
    compiled: bool | None,
    advance: Callable[[int], None],
    recovery: Recovery,
    kind: CurveKind,
) -> Training:
    """`train`, with a function to tell of the episodes as they finish."""
    require_world(world)
    steps = step_limit(world, steps)
    agent = as_self_play(world, agent)
    episodes = _length(world, agent, episodes, steps)
    if not world.single_agent and (kind.needs_steps or compiled):
        world.simulator()  # which refuses, and says how to get a world for one of the agents
    if not world.single_agent and agent.takes_turns():
        turn = partial(
            train, episodes=episodes, steps=steps, seed=seed, curve=kind.measure, by=kind.by
        )
        return cast(Training, train_in_turns(world, agent, steps, turn))
    practice = world.for_training() if hasattr(world, "for_training") else world
    agent = as_agent(agent)
    if not is_learner(agent):
        raise AgentError(
            f"{name_of(agent)} does not learn; train a learner such as QLearningAgent(), or give "
            "it a method learn(percept, action, reward, next_percept, terminated)."
        )
    admit(agent, practice)
    recovery.identify(agent, practice, episodes, steps, seed, repr(kind))

    def again(fresh: Any) -> Episode:
        hooks_of(learner := fresh(episode_key(seed, FIRST_EPISODE - 1))).prepare(episodes)
        return play(practice, as_agent(learner), steps, seed, FIRST_EPISODE, None, kind.needs_steps)

    def attempt(thrifty: bool) -> Training:
        opening: list[Episode] = []  # the very first episode, once it has been played
        with (snapshot := Snapshot(agent, practice, thrifty=thrifty, training=True)).copies():
            training = _train(
                snapshot, world, episodes, steps, seed, compiled, advance, recovery, kind, opening
            )
            seats = training.agent.agents.values() if isinstance(training.agent, AnySeat) else ()
            snapshot.carry(training.agent, training.learner, *seats)
            logs = entries_in_copy(snapshot.copier, own_object(agent), training.learner)
        if logs:  # as a run of the agent itself would leave them
            with Snapshot(agent, practice).copies():
                for log, entries in logs:
                    log.extend(entries)
        if (
            opening
            and practice.single_agent
            and not (hooks_of(agent).has_fit() or training.resumed)
        ):
            remember(snapshot, opening[0], again)
        return training

    outer = RECOVERY.set(recovery)
    try:
        return thriftily(attempt)
    finally:
        RECOVERY.reset(outer)


def _train(
    snapshot: Snapshot,
    world: Any,
    episodes: int,
    steps: int | None,
    seed: int,
    compiled: bool | None,
    advance: Callable[[int], None],
    recovery: Recovery,
    kind: CurveKind,
    opening: list[Episode],
) -> Training:
    agent, practice = snapshot.agent, cast(World, snapshot.world)
    # A learner that is trained further goes on to new episodes, or it would repeat the old ones.
    earlier = vars(_unwrapped(agent)).get("_trained_for", 0)
    first, key = FIRST_EPISODE + earlier, episode_key(seed, FIRST_EPISODE - 1 - earlier)
    if not earlier:
        require_no_trace(snapshot)
    learner = snapshot.fresh(key)
    curve: Any
    hooks, tally = hooks_of(learner), recovery.begin(snapshot, used=episodes)
    recorder = Recorder(kind, practice, steps, tally)
    loop = play if practice.single_agent else match_player(practice, learner)

    def run(player: Any, number: int) -> Episode:
        player, record = as_agent(player), kind.needs_steps
        episode = loop(practice, player, steps, seed, first + number, None, record)
        snapshot.next_episode()
        recorder.add(episode)
        if number == earlier == 0:
            opening.append(episode)
        tally["used"] = max(tally["used"], number + 1)
        advance(0)
        return episode

    if hooks.has_fit():
        trained, curve = hooks.fit(practice, episodes=episodes, steps=steps, seed=seed, play=run)
    else:
        hooks.prepare(episodes)
        learner, done = recovery.resumed((learner, 0))
        hooks = hooks_of(learner)
        advance(done)
        handover = Handover(
            loops.learn,
            lambda budget: CompiledTraining(practice, learner, steps, seed, first, budget),
            compiled if practice.single_agent else False,
        )
        stretch = 1 + FIRST_STRETCH // (steps or MAX_STEPS)
        while done < episodes:
            job = handover.ready(done, episodes - done, tally["steps"])
            began, end = time.monotonic(), min(episodes, done + stretch)
            if job and job.run(done, end, recorder, advance):
                done, stretch = end, stretch * (2 if time.monotonic() - began < INTERVAL else 1)
            else:
                run(learner, done)
                done += 1
                advance(1)
            recovery.checkpoint((learner, done))
        trained = hooks.frozen()
    learner = _unwrapped(learner)
    vars(learner)["_trained_for"] = earlier + tally["used"]  # it may be a frozen dataclass
    is_own = hooks.has_fit() and kind == CurveKind()
    curve = np.asarray(curve, dtype=float) if is_own else recorder.curve()
    unit, meaning = kind.labels(hooks)
    return Training(
        trained, curve, world, learner, unit, tally["steps"], recovery.has_resumed, meaning
    )


def _unwrapped(agent: Any) -> Any:
    """The user's own object, if it can hold a note of its training."""
    is_wrapped = type(agent) is ObjectAgent and hasattr(agent.inner, "__dict__")
    return agent.inner if is_wrapped else agent


def _length(world: Any, agent: Any, episodes: int | None, steps: StepLimit) -> int:
    hooks = hooks_of(agent)
    length = hooks.episodes_for(world, step_limit(world, steps)) if episodes is None else episodes
    require_counts(0, episodes=length)
    if length > MAX_EPISODES:
        raise InputError(
            f"An experiment can have at most {MAX_EPISODES:,} episodes; split this one."
        )
    return int(length)
