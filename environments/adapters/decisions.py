"""A decision network as a world, so that any agent can be scored in it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.common.checks import require_not_negative
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.pictures import Cells
from peaslab.probability.bayes.decisions import DecisionNetwork
from peaslab.probability.distributions import Distribution, weighted


class Findings(NamedTuple):
    """All that is known. What is not known is drawn later, given this, so no state is hidden."""

    seen: tuple[tuple[str, Any], ...]  # (variable, state) pairs
    outcome: tuple[Any, ...] | None = None  # the states of the utility's parents, once decided


class DecisionWorld(Environment):
    """The agent sees some variables, may pay to see others, and then decides once.

    `seen` names the variables that it sees for nothing. `tests` is a dict from a variable to the
    cost of the action "test Name", which shows it. The percept is a dict from each of those
    variables to its state, or to None until it is tested.

    `network` is the `DecisionNetwork` that gives the variables, the decision and the utilities.
    """

    performance = "The utility of the decision, less the cost of the tests."

    def __init__(
        self,
        network: DecisionNetwork,
        seen: Sequence[str] = (),
        tests: Mapping[str, float] | None = None,
    ) -> None:
        if not isinstance(network, DecisionNetwork):
            raise InputError(f"{brief(network)} is not a DecisionNetwork; make one first.")
        if not isinstance(tests := {} if tests is None else tests, Mapping):
            raise InputError(f"tests must be a dict from variables to costs, not {brief(tests)}.")
        self.network, self.seen = network, network.observable(seen)
        self.costs = dict(zip(network.observable(tests), tests.values(), strict=True))
        require_not_negative(**{f"The cost of {name}": cost for name, cost in self.costs.items()})
        self.tests = {f"test {name}": name for name in self.costs}
        self.sensors = tuple(network.observable([*self.seen, *self.costs]))
        self.actions = (*network.actions, *self.tests)
        if len(set(self.actions)) < len(self.actions):
            raise InputError("One of the network's actions is named like a test; rename it.")
        self.enough_steps = len(self.tests) + 1
        self._answers: dict[Any, Distribution] = {}  # inference is slow beside a step of a run

    def start(self) -> Distribution:
        return self._after(Findings(()), None)

    def transition(self, state: Findings, action: Any) -> Distribution:
        return self._after(state, action)

    def percept(self, state: Findings) -> dict[str, Any]:
        return dict.fromkeys(self.sensors) | dict(state.seen)

    def legal(self, state: Findings) -> Sequence[Any]:
        known = dict(state.seen)
        return [*self.network.actions, *(t for t, name in self.tests.items() if name not in known)]

    def reward(self, state: Findings, action: Any, next_state: Findings) -> float:
        if next_state.outcome is None:
            return -self.costs[self.tests[action]]
        return float(self.network.utilities[next_state.outcome])

    def terminal(self, state: Findings) -> bool:
        return state.outcome is not None

    def describe_step(self, state: Findings, action: Any, next_state: Findings) -> str:
        outcome = zip(self.network.utility_parents, next_state.outcome or (), strict=False)
        known = dict(state.seen)
        news = [pair for pair in (*next_state.seen, *outcome) if pair[0] not in known]
        return ", ".join(f"{name} = {value}" for name, value in news)

    def picture(self, state: Findings) -> Cells:
        outcome = zip(self.network.utility_parents, state.outcome or (), strict=False)
        known = dict.fromkeys(self.sensors, "?") | dict(state.seen) | dict(outcome)
        rows = [[f"{name}:", str(value)] for name, value in known.items()]
        return Cells(rows, {"?": "unknown"}, "" if rows else "nothing is known")

    def _after(self, state: Findings, action: Any) -> Distribution:
        """What an action leads to, or with None, the start."""
        if (state, action) not in self._answers:
            self._answers[state, action] = weighted(self._infer(state, action))
        return self._answers[state, action]

    def _infer(self, state: Findings, action: Any) -> list[tuple[Findings, float]]:
        known = dict(state.seen)
        if action is not None and action not in self.tests:
            return [(Findings(state.seen, o), p) for o, p in self.network.outcomes(action, known)]
        names, found = self.seen if action is None else [self.tests[action]], []
        for states, p in self.network.settings(names, known):
            now = known | dict(zip(names, states, strict=True))
            found.append((Findings(tuple((n, now[n]) for n in self.sensors if n in now)), p))
        return found
