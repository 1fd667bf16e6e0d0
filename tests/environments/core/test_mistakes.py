"""Mistakes in a world's code stop its first run, and sound worlds are let through."""

import functools

import pytest

from peaslab.agents import Agent, RandomAgent
from peaslab.agents.search import plans, search
from peaslab.common import AgentError, BudgetError, WorldError
from peaslab.environments import Environment, ManyAgentSimulator, Round, check
from peaslab.environments.core import worlds
from peaslab.experiments import compare, optimum, simulate


class Stairs(Environment):
    actions = ("up",)

    def start(self):
        return 0

    def transition(self, state, action):
        return min(state + 1, 4)


def stairs(**members):
    return type("Stairs", (Stairs,), members)()


def drops_its_answer(self, state):
    state == 4  # noqa: B015


def answers_only_yes(self, state):  # noqa: RET503
    if state == 4:
        return True


MISTAKES = [
    ({"is_done": lambda self, state: state == 4}, "is_done is never called; name it terminal"),
    ({"termnal": lambda self, state: state == 4}, "name it terminal"),
    ({"reward": lambda self, state: 1}, r"def reward\(self, state, action, next_state\)"),
    ({"terminal": lambda state: state == 4}, r"def terminal\(self, state\)"),
    ({"start": lambda: 0}, r"def start\(self\)"),
    ({"terminal": drops_its_answer}, "is a return missing"),
    ({"percept": drops_its_answer}, "is a return missing"),
    ({"goal": lambda self, state: 4}, "return state == 4"),
    ({"goal": lambda self, state: self.top, "top": (0, 0)}, "whatever the state"),
    ({"goal": 4}, "goal is 4"),
]


@pytest.mark.parametrize("members, message", MISTAKES)
@pytest.mark.parametrize(
    "use",
    [check, optimum, lambda w: simulate(w, RandomAgent()), lambda w: compare(w, RandomAgent())],
)
def test_every_use_of_a_world_names_the_mistake(members, message, use):
    with pytest.raises(WorldError, match=message):
        use(stairs(**members))


@pytest.mark.parametrize(
    "members",
    [
        {"terminal": answers_only_yes},
        {"terminal": lambda self, state: state == 4 or None},
        {"terminal": lambda self, *arguments: arguments[0] == 4},
        {"terminal": lambda self, state: any(state == top for top in (4,))},
        {"terminal": staticmethod(lambda state: state == 4)},
        {"terminal": functools.cache(lambda self, state: state == 4)},
        {"terminal": lambda self, state: False, "percept": lambda self, state: None},
        {"percept": lambda self, state, action: action},
        {"goal": 4, "terminal": lambda self, state: state == self.goal},
        {"cost": 0.5, "reward": lambda self, *step: -self.cost},
        {
            "done": lambda self, s: s == 4,
            "reward": lambda self, *step: sum(self.done(s) for s in step),
        },
        {"rewards": lambda self: "a report"},
    ],
)
def test_a_sound_world_runs(members):
    assert simulate(stairs(**members), RandomAgent(), 4).last_state == 4


def test_a_search_refuses_a_goal_that_a_run_allows():
    with pytest.raises(WorldError, match="goal is 4"):
        search(stairs(goal=4, terminal=lambda self, state: state == self.goal))


def test_a_class_is_looked_at_once(monkeypatch):
    seen = []
    monkeypatch.setattr(worlds, "require_well_written", seen.append)
    kind = type(stairs())
    for _ in range(3):
        simulate(kind(), RandomAgent(), 2)
    assert len(seen) == 1


def test_an_agents_method_with_no_self_is_named():
    class Selfless(Agent):
        def act(percept):
            return "up"

    with pytest.raises(AgentError, match=r"def act\(self, percept\)"):
        simulate(Stairs(), Selfless())


def test_a_crowd_needs_only_percepts():
    class Pair(ManyAgentSimulator):
        actions, players = (1, 2), ("a", "b")

        def reset(self, key, start=None):
            self.acting = self.players
            return Round(joined=self.players)

        def percepts(self):
            return [1, 2]

        def step(self, actions):
            return Round(dict(zip(self.acting, actions, strict=True)))

    class Listener(Agent):
        def act(self, percept):
            return percept

        def learn(self, percept, action, reward, next_percept, terminated):
            assert next_percept == percept

    assert simulate(Pair(), Listener(), 3).scores == {"a": 3, "b": 6}


def test_a_search_stops_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(plans, "MAX_MEGABYTES", 20)
    heavy = stairs(
        transition=lambda self, state, action: (state[0] + 1, b"x" * (4000 + state[0] % 2)),
        start=lambda self: (0, b""),
        goal=lambda self, state: state[0] == 200_000,
    )
    with pytest.raises(BudgetError, match="20 MB"):
        search(heavy)
