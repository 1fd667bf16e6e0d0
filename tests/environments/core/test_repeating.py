"""An episode is the same whether or not the answers of `transition` are used again."""

import copy
import random
import sys
from typing import NamedTuple

import pytest

from peaslab.environments import Environment, chance, sampled, uniform, weighted
from peaslab.environments.core import contract, repeating
from peaslab.experiments import simulate

SOURCE = """
SIZE, LOG, TABLE, count = 5, [], {{"wind": 1}}, 0
class Place(NamedTuple):
    x: int
def wrap(x, by=0):
    return (x + by) % SIZE
def tally(x):
    tally.count += 1
    return x + tally.count // 7
tally.count = 0
def remember(x, seen=[]):
    seen.append(x)
    return len(seen) // 7
def peek(world):
    return len(world.notes)
def closed(n=0):
    def bump():
        nonlocal n
        n += 1
        return n // 7
    return bump
bump = closed()
class World(Environment):
    actions, steps, walls = (0, 1), (-1, 1), frozenset({{3}})
    def __init__(self):
        self.wind, self.notes, self.ticks = 1, [], 0
    def start(self):
        return 0
    def blown(self, x):
        return wrap(x + self.wind)
    @staticmethod
    def half(x):
        return x // 2
    @property
    def time(self):
        return self.ticks // 7
    def reward(self, state, action, after):
        self.ticks += 1
        return 0
    def transition(self, s, a):
        return self.rule(s, a) if a else chance(0.5, self.rule(s, a), 0)
    def rule(self, s, a):
        {rule}
"""
PROVED = [
    "return uniform([self.blown(s + step) for step in (-1, 1)])",
    "return uniform(wrap(s + step) for step in (-1, 0, 1)).map(lambda x: abs(x - a))",
    "return chance(0.3, self.half(s), wrap(s + self.steps[a] + self.wind))",
    "d = {s: 0.5}; d[wrap(s + 1)] = 0.5; return weighted(d) if s not in self.walls else 0",
    "return uniform([0, 1, 1.0, True, (1,), (True,)]) if s == 0 else chance(0.5, 0, f'{s}'[:4])",
    "return elsewhere(s)",
    "return chance(0.5, 0, s * 1 if s else uniform([1.0, True, 1]))",
]
UNPROVED = [
    "print(s); return wrap(s + 1)",
    "LOG.append(s); return wrap(s + 1)",
    "self.notes.append(s); return wrap(s + 1)",
    "self.wind += 1; return wrap(self.wind // 7)",
    "global count; count += 1; return wrap(count // 7)",
    "return wrap(s + TABLE['wind'])",
    "return wrap(s + self.time)",
    "return wrap(tally(s))",
    "return wrap(remember(s))",
    "return wrap(bump())",
    "return wrap(s + peek(self))",
    "me = self; return wrap(s + len(me.notes))",
    "return wrap(s + len((self if a else self).notes))",
    "return wrap(s + len('{0.notes}'.format(self)))",
    "return wrap(s + getattr(self, 'time'))",
    "return wrap(s + len(wrap.__globals__['LOG']))",
    "return uniform([s, s + 1]).map(lambda x: LOG.append(x) or wrap(x))",
    "import sys; sys.stdout.write('.'); return wrap(s + 1)",
    "return sampled(lambda rng: wrap(s + rng.randrange(2)))",
    "return Place(wrap(s[0] + 1 if s else 0))",
]
EDITS = [
    "pass",
    "world.wind += 1",
    "SIZE += 1",
    "TABLE['wind'] += 1; LOG.append(0); world.notes.append(0)",
    "World.steps = (2, 3); World.walls = frozenset()",
    "world.steps = (2, 3); world.blown = lambda x: 2",
    "World.blown = lambda self, x: 1; World.half = staticmethod(lambda x: 4)",
    "wrap = lambda x: print(x) or x % 4",
    "abs = lambda x: 3",
    "other['STEP'] += 1",
    "other['abs'] = lambda x: 3",
    "world.transition = lambda s, a: 2",
]


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(repeating, "WAIT", 3)
    monkeypatch.setattr(sys, "gettrace", lambda: None)  # in case coverage is being measured


def program(rule):
    space = {"__name__": "lesson", "NamedTuple": NamedTuple, "Environment": Environment}
    space |= {each.__name__: each for each in (chance, sampled, uniform, weighted)}
    space["other"] = other = {"STEP": 1}
    space["elsewhere"] = eval("lambda x: abs(x + STEP) % 5", other)
    exec(SOURCE.format(rule=rule), space)
    space["world"] = space["World"]()
    return space


def story(rule, edit, capsys):
    """All that can be seen of two episodes, with an edit in the middle of each."""
    space, rng, seen = program(rule), random.Random(0), []
    for key in range(2):
        (run := space["world"].simulator()).reset(key)
        for time in range(120):
            if time == 60:
                exec(edit, space)
            seen.append(repr(run.step(rng.randrange(2))))
    return seen, space["LOG"], space["world"].notes, capsys.readouterr().out


@pytest.mark.parametrize("rule", PROVED + UNPROVED)
def test_no_rule_and_no_edit_can_tell(rule, monkeypatch, capsys):
    reused = [story(rule, edit, capsys) for edit in EDITS]
    monkeypatch.setattr(contract, "repeater", lambda world: None)
    assert reused == [story(rule, edit, capsys) for edit in EDITS]


@pytest.mark.parametrize("rule", PROVED + UNPROVED)
def test_only_a_rule_that_just_computes_has_its_answers_kept(rule, capsys):
    story(rule, "pass", capsys)
    assert bool(repeating._latest.answers) == (rule in PROVED)


def test_code_that_is_patched_between_episodes_is_run():
    space = program("return wrap(s + 1)")
    assert simulate(space["world"], lambda percept: 1, 50).steps[-1].next_state == 0
    space["wrap"].__code__ = (lambda x, by=0: 3).__code__
    assert simulate(space["world"], lambda percept: 1, 50).steps[-1].next_state == 3


def test_a_copy_of_a_run_follows_its_own_world():
    (run := program("return self.wind")["world"].simulator()).reset(0)
    assert [run.step(1)[0] for _ in range(10)] == [1] * 10
    twin = copy.deepcopy(run)
    twin.world.wind = 2
    assert (twin.step(1)[0], run.step(1)[0]) == (2, 1)


def test_states_that_never_come_again_are_soon_not_kept():
    assert simulate(program("return s + 1")["world"], lambda percept: 1, 2000).length == 2000
    assert not repeating._latest.is_useful and not repeating._latest.states


def test_a_debugger_meets_the_rule_at_every_step(monkeypatch):
    monkeypatch.setattr(sys, "gettrace", lambda: print)
    assert repeating.repeater(program("return 0")["world"]) is None
