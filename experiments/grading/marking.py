"""Marking one student: the world runs here, the agent in its own process, and criteria judge."""

import copy
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from peaslab.agents.core.contract import Agent
from peaslab.common import InputError, brief
from peaslab.environments.core.contract import Environment
from peaslab.experiments.grading.assignments import Assignment
from peaslab.experiments.grading.cases import GradedEpisode, course_modules
from peaslab.experiments.grading.criteria import Verdict
from peaslab.experiments.grading.processes import GARBLED, ChildProcess, Fault
from peaslab.experiments.grading.reports import Result
from peaslab.experiments.grading.submissions import Submission
from peaslab.experiments.running.episodes import Episode
from peaslab.experiments.running.loop import play
from peaslab.probability.streams import episode_key

JUDGING = threading.Lock()  # students share the criteria, and the solutions that those keep


class Marker:
    """Runs one submission through every world."""

    def __init__(
        self, assignment: Assignment, submission: Submission, cancelled: threading.Event
    ) -> None:
        self.assignment, self.submission, self.cancelled = assignment, submission, cancelled
        self.process: ChildProcess | None = None
        self.printed = b""

    def mark(self, cases: Sequence[GradedEpisode]) -> Result:
        criteria = self.assignment.criteria
        verdicts = [Verdict(True)] * len(criteria)
        with tempfile.TemporaryDirectory(prefix="peaslab-", ignore_cleanup_errors=True) as scratch:
            try:
                file = self.submission.copy_to(Path(scratch).resolve(), self.assignment.file)
                for case in cases:
                    # A criterion is lost at its first failure, so a loop is waited for only once.
                    at_stake = [
                        i
                        for i, c in enumerate(criteria)
                        if c.covers(case.name) and verdicts[i].passed
                    ]
                    run = self._run(self._started(file, cases), case) if at_stake else []
                    for i in at_stake:
                        with JUDGING:
                            new = run if isinstance(run, Verdict) else criteria[i].judge(run, case)
                        verdicts[i] = _joined(verdicts[i], new, case.name)
            except Fault as fault:  # it could not even be loaded
                verdicts = [Verdict(False, str(fault))] * len(criteria)
            finally:
                self._close()
        printed = self.printed.decode(errors="replace")
        entries = [entry.name for entry in self.submission.entries]
        return Result(self.submission.label, criteria, verdicts, printed, entries)

    def _started(self, file: Path, cases: Sequence[GradedEpisode]) -> ChildProcess:
        if self.process is None or self.process.stopped:
            self._close()
            limits = self.assignment.seconds, self.assignment.megabytes
            self.process = ChildProcess(file.parent, *limits, self.cancelled)
            self.process.restart_clock()
            self.process.ask("share", *course_modules(cases, self.assignment.agent))
            self.process.ask("load", file.name, self.assignment.agent)
        return self.process

    def _close(self) -> None:
        if self.process is not None:
            self.process.close()
            self.printed, self.process = self.printed or self.process.printed, None

    def _run(self, process: ChildProcess, case: GradedEpisode) -> list[Episode] | Verdict:
        """An episode for each seed or, if the submission fails in one, that failure."""
        steps, episodes = case.steps, list[Episode]()
        world = case.world if isinstance(case.world, Environment) else copy.deepcopy(case.world)
        for seed in self.assignment.seeds:
            agent = RemoteAgent(self.submission.student, process, seed)
            try:
                process.restart_clock()
                if not episodes:
                    process.ask("enter", case.briefing, steps)
                episodes.append(play(world, agent, steps, seed, 0, record=True))
            except Fault as fault:
                # The same seed and the same actions give the episode again, up to the fault.
                done = len(agent.answers)
                partial = play(world, Echo(agent), done, seed, 0, record=True)
                return Verdict(False, f"seed {seed}, step {done}: {fault}", partial, done)
        return episodes


class RemoteAgent(Agent):
    """Stands in for the agent in the other process, and checks all that comes from there."""

    def __init__(self, name: str, process: ChildProcess, seed: int) -> None:
        self.name, self.process, self.seed = name, process, seed
        self.answers: list[tuple[Any, str, str | None, int]] = []
        self.reward = 0.0

    def begin(self, world: Any, steps: int | None, rng: Any) -> None:
        self.process.ask("begin", episode_key(self.seed), tuple(self.legal_actions()))

    def act(self, percept: Any) -> Any:
        legal = tuple(self.legal_actions())
        match self.process.ask("act", percept, legal, self.reward):
            case [int(index), str(reason), str() | None as belief, int(expanded)] if (
                0 <= index < len(legal) and 0 <= expanded < 2**63
            ):
                self.reason, self.belief, self.expanded = reason, belief, expanded
                self.answers.append((legal[index], reason, belief, expanded))
                return legal[index]
        raise self.process.stop(GARBLED)

    def learn(self, percept: Any, action: Any, reward: float, *outcome: Any) -> None:
        self.reward = reward  # it travels with the next percept


class Echo(Agent):
    """Repeats what a remote agent said."""

    def __init__(self, original: RemoteAgent) -> None:
        self.name, self.answers = original.name, iter(original.answers)

    def act(self, percept: Any) -> Any:
        action, self.reason, self.belief, self.expanded = next(self.answers)
        return action


def _joined(so_far: Verdict, new: Verdict, world: str) -> Verdict:
    """The verdict after one more world: its failure, or the remarks on every world."""
    if not isinstance(new, Verdict):
        raise InputError(f"A judge gave {brief(new)}; return Verdict(passed, message).")
    remark = new.message and f"{world}: {new.message}"
    if new.passed:
        return Verdict(True, f"{so_far.message}\n{remark}".strip())
    return new._replace(message=remark)
