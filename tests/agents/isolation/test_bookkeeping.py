"""Counts and running totals that a sound world keeps, beside similar ones that matter."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pytest

from peaslab.agents.search import search
from peaslab.common import NotExactError
from peaslab.environments import Environment
from peaslab.experiments import evaluate, optimum, verify


class Ring(Environment):
    actions = (1, -1)

    def start(self):
        return 0

    def transition(self, state, action):
        return (state + action) % 200

    def reward(self, state, action, after):
        return -self.cost(state, action, after)

    def goal(self, state):
        return state == 90

    def terminal(self, state):
        return self.goal(state)


class Counts(Ring):
    def __init__(self):
        self.calls, self.visits, self.moves = 0, np.zeros(200), Counter()

    def transition(self, state, action):
        self.calls += 1
        self.visits[state] += 1
        self.moves[action] += 1
        return super().transition(state, action)


def test_counts_that_no_code_reads_do_not_stop_an_exact_answer():
    assert optimum(Counts()).score == evaluate(Counts(), lambda state: 1).score == -90
    assert verify(Counts(), eventually=lambda state: state == 90).holds


class Tires(Counts):
    def cost(self, state, action, after):
        return 1 + (self.calls > 10**6)


class Wears(Counts):
    def __init__(self):
        super().__init__()
        self.half = self.visits[:100]

    def cost(self, state, action, after):
        return 1 + self.half[state % 100]


@pytest.mark.parametrize("kind", [Tires, Wears])
def test_a_count_that_a_rule_reads_is_refused_even_under_another_name(kind):
    with pytest.raises(NotExactError, match="keep all that changes in the state"):
        optimum(kind())


def test_a_table_that_is_made_twice_to_check_it_prints_only_once(capsys):
    class Talks(Ring):
        def transition(self, state, action):
            print(state, action)
            return super().transition(state, action)

    class AlsoCounts(Counts, Talks):
        pass

    for kind in (Talks, AlsoCounts):
        optimum(kind())
        assert capsys.readouterr().out.splitlines().count("150 1") == 1


@dataclass(frozen=True)
class Trip:
    city: int
    km: float = field(default=0.0, compare=False)


class Drive(Ring):
    def start(self):
        return Trip(0)

    def transition(self, state, action):
        return Trip((state.city + action) % 200, state.km + 0.1)

    def cost(self, state, action, after):
        return after.km - state.km

    def goal(self, state):
        return state.city == 90


def test_a_cost_may_be_the_difference_of_two_rounded_totals():
    assert search(Drive()).cost == pytest.approx(9)
    assert optimum(Drive()).score == pytest.approx(-9)


def test_a_cost_that_grows_slowly_with_the_total_is_refused():
    class Dearer(Drive):
        def cost(self, state, action, after):
            return 0.1 + state.km / 10**6

    with pytest.raises(NotExactError, match=r"Trip\.km"):
        search(Dearer())


@dataclass(frozen=True)
class Step:
    x: int
    parent: object = field(default=None, compare=False)


def test_a_rule_that_asks_whether_a_state_has_a_parent_is_refused():
    class Leaps(Ring):
        def start(self):
            return Step(0)

        def transition(self, state, action):
            return Step((state.x + action * (2 if state.parent is None else 1)) % 200, state)

        def goal(self, state):
            return state.x == 90

    with pytest.raises(NotExactError, match=r"Step\.parent"):
        search(Leaps())


class Link:
    def __init__(self, value, rest=None):
        self.value, self.rest = value, rest

    def __eq__(self, other):
        return other is not None and (self.value, self.rest) == (other.value, other.rest)

    def __hash__(self):
        return hash((self.value, self.rest))


def test_a_rule_that_changes_a_part_of_the_same_class_as_the_state_is_refused():
    class Shares(Ring):
        def start(self):
            return Link(0, Link(0))

        def transition(self, state, action):
            if state.value == 70:
                state.rest.value = 1
            return Link(state.value + action, state.rest)

        def goal(self, state):
            return state.value == -90

    with pytest.raises(NotExactError, match="changed the state"):
        search(Shares())
