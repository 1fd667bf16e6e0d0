"""A student's agent, which is sent percepts and answers with actions."""

import pickle
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from peaslab.agents.core.contract import AgentStream, admit, learns, settle
from peaslab.agents.core.learner import as_learner
from peaslab.agents.core.wrappers import enter
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.agents.learning.adapters import as_agent
from peaslab.common import AgentError, suggest
from peaslab.environments.core.contract import takes
from peaslab.environments.core.worlds import illegal_action, name_of
from peaslab.experiments.catalog import build
from peaslab.experiments.grading.student.explaining import FOLDER
from peaslab.experiments.grading.student.work import Work
from peaslab.probability.streams import AGENT
from peaslab.views.notes import text


class Player(Work):
    """Each public method answers the request of that name."""

    def __init__(self) -> None:
        super().__init__()
        self.scope = ExitStack()

    def load(self, file: str, name: str) -> None:
        defined = vars(self._load(FOLDER / file))
        if name not in defined:
            missing = (
                f"{file} has no {name!r}{suggest(name, defined)}; "
                f"give that name to your function or class, as in def {name}(percept)."
            )
            raise AgentError("\n".join([missing, *self.faults[:3]]))
        if isinstance(defined[name], type) and not takes(defined[name], 0):
            raise AgentError(
                f"{name}() is made with no arguments; give __init__ defaults for them."
            )
        self.original = self.trained = as_agent(build(name, defined[name], {}))

    def train(self, practice: bytes, episodes: int, steps: int) -> None:
        """Train a copy of the agent as it was handed in. That copy then plays."""
        from peaslab.experiments.measures import CurveKind
        from peaslab.experiments.recovery import Recovery
        from peaslab.experiments.training import train_watched

        if as_learner(self.original) is None:
            raise AgentError(
                "It does not learn; give it a method "
                "learn(self, percept, action, reward, next_percept, terminated)."
            )
        self.scope.close()
        unsaved: Any = Recovery()
        unsaved.identify = lambda *training: None  # or a second grading would get a head start
        plan = pickle.loads(practice), self.original, episodes, steps, 0, False
        self.trained = train_watched(*plan, lambda done: None, unsaved, CurveKind()).agent

    def enter(self, briefing: bytes, steps: int) -> None:
        self.world, self.steps = pickle.loads(briefing), steps
        admit(agent := as_agent(self.trained), self.world)
        self.scope.close()
        self.fresh = self.scope.enter_context(Snapshot(agent, shared=self.world).copies())

    def begin(self, key: int, legal: Sequence[Any]) -> None:
        self.rng, self.legal = AgentStream(key, AGENT), legal
        self.last: tuple[Any, ...] = ()
        self.agent = enter(self.fresh(key), self.world, self.steps, self.rng, lambda: self.legal)

    def act(self, percept: Any, legal: Sequence[Any], reward: float) -> list[Any]:
        agent, self.legal = self.agent, legal
        if self.last and learns(agent):
            seen, taken = self.last
            agent.learn(seen, taken, reward, percept, False)
        action, reason = settle(agent.act(percept), agent.reason, self.rng)
        if action not in legal:
            raise illegal_action(name_of(agent), action, legal)
        self.last, belief = (percept, action), agent.belief
        why = "It gave no reason." if reason is None else text(reason, 2000)
        believed = None if belief is None else text(belief, 500)
        return [legal.index(action), why, believed, int(agent.expanded)]
