"""Caches, files, progress bars and named tuples, as people use them. Each agent is made anew for
the right answer, which the bare loop gives."""

import csv
import functools
import io
import itertools
import os
import random
import sqlite3
import tempfile
from collections import namedtuple
from contextlib import nullcontext

import networkx
import pytest

from peaslab.agents import (
    Agent,
    GoalBasedAgent,
    QLearningAgent,
    RandomAgent,
    TextbookQLearningAgent,
    UtilityBasedAgent,
)
from peaslab.agents.isolation.fingerprints import Fingerprinter
from peaslab.agents.learning.adapters import as_agent
from peaslab.agents.search import search
from peaslab.common import AgentError, NotExactError, WorldError
from peaslab.environments import Environment, GridWorld, check, uniform
from peaslab.experiments import best_reflex, compare, evaluate, simulate, sweep, train
from peaslab.experiments.running.loop import play


class Ring(Environment):
    actions = (0, 1)

    def start(self):
        return uniform(range(3))

    def transition(self, state, action):
        return uniform([state, (state + 1) % 9])

    def reward(self, state, action, next_state):
        return action * (1 + state)


def simulated(agent):
    return [simulate(Ring(), agent, 6, episode=number).score for number in range(4)]


def compared(agent, **options):
    return compare(Ring(), {"x": agent}, 4, 6, **options).frame.score.tolist()


def uses_up_a_cached_plan(folder):
    plan = functools.cache(lambda: [1, 1, 1])
    return lambda percept: plan().pop() if plan() else 0


def counts_in_a_bounded_cache(folder):
    visits = functools.lru_cache(lambda percept: [])
    return lambda percept: visits(percept).append(0) or int(len(visits(percept)) == 1)


def changes_an_inner_answer_of_a_deep_recursion(folder):
    @functools.cache
    def chain(n):
        return [chain(n - 1)[0]] if n else [0]

    return lambda percept: chain(300) and (chain(7).append(0) or int(len(chain(7)) < 4))


def draws_from_a_cached_generator(folder):
    generator = functools.cache(lambda: random.Random(3))
    return lambda percept: generator().randrange(2)


def caches_what_it_knew_at_the_time(folder):
    seen = []
    is_early = functools.cache(lambda percept: int(len(seen) < 3))
    return lambda percept: seen.append(percept) or is_early(percept)


def reads_moves_from_a_buffer(folder):
    moves = io.StringIO("110" + "0" * 99)
    return lambda percept: int(moves.read(1))


def reads_moves_from_a_table(folder):
    rows = csv.reader(io.StringIO("1\n1\n" + "0\n" * 99))
    return lambda percept: int(next(rows)[0])


def uses_a_temporary_file(folder):
    def agent(percept):
        handle, name = tempfile.mkstemp(dir=folder)
        os.close(handle)
        os.remove(name)
        return 1

    return agent


@pytest.mark.parametrize(
    "make",
    [
        uses_up_a_cached_plan,
        counts_in_a_bounded_cache,
        changes_an_inner_answer_of_a_deep_recursion,
        draws_from_a_cached_generator,
        caches_what_it_knew_at_the_time,
        reads_moves_from_a_buffer,
        reads_moves_from_a_table,
        uses_a_temporary_file,
    ],
)
def test_each_episode_scores_as_it_would_alone(make, tmp_path):
    alone = [play(Ring(), as_agent(make(tmp_path)), 6, 0, number).score for number in range(4)]
    agent = make(tmp_path)
    assert simulated(agent) == compared(agent) == alone


def test_a_cached_draw_does_not_reach_the_next_episode():
    def make():
        pick = functools.cache(lambda percept: random.randrange(2))
        return lambda percept: pick(percept)

    alone = [simulate(Ring(), make(), 6, episode=number).score for number in range(4)]
    assert simulated(make()) == compared(make()) == alone


@pytest.mark.parametrize("is_graph", [True, False])
def test_a_librarys_object_in_a_cache_is_refused_as_a_memory(is_graph):
    get = functools.cache(lambda: networkx.Graph() if is_graph else itertools.count())

    def agent(percept):
        count = get().add_node(len(get())) or len(get()) if is_graph else next(get())
        return int(count < 3)

    with pytest.raises(AgentError, match="the cache of get"):
        simulated(agent)


def test_a_service_that_counts_its_calls_and_gives_dicts_is_asked_once():
    calls, log = [], []

    @functools.cache
    def ask(percept):
        calls.append(percept)
        return {"action": 1}

    code = ask.__wrapped__.__code__
    compared(lambda percept: log.append(percept) or ask(percept).pop("action", 0))
    assert sorted(calls) == sorted(set(log)) and ask.__wrapped__.__code__ is code


def test_a_second_training_starts_without_the_rows_in_a_cache():
    row = functools.cache(lambda percept: [0])

    class Warms(Agent):
        def act(self, percept):
            return int(row(percept)[0] > 2)

        def learn(self, percept, *outcome):
            row(percept)[0] += 1

    first, second = (train(Ring(), Warms(), 5, steps=6) for _ in range(2))
    assert first.curve.tolist() == second.curve.tolist() and first.curve[0] < first.curve[-1]
    assert sum(row(percept)[0] for percept in range(9)) == 30
    learned = [int(row(percept)[0] > 2) for percept in range(9)]
    assert simulated(first.agent) == simulated(lambda percept: learned[percept])


def test_repeated_calls_find_a_memory_in_a_database():
    database = sqlite3.connect(":memory:")
    database.execute("create table seen (percept)")

    def reads(percept):
        return int(database.execute("select count(*) < 3 from seen").fetchone()[0])

    def remembers(percept):
        database.execute("insert into seen values (?)", (percept,))
        return reads(percept)

    assert simulate(Ring(), remembers, 6).score > 0
    with pytest.raises(AgentError, match="through database"):
        simulate(Ring(), remembers, 6, episode=1)
    database.execute("delete from seen")
    assert simulated(reads) == simulated(lambda percept: 1)
    database.close()


@pytest.mark.parametrize("is_memory", [True, False])
def test_a_second_training_finds_a_table_in_a_database(is_memory):
    database = sqlite3.connect(":memory:")
    database.execute("create table seen (percept)")

    class Stores(Agent):
        def act(self, percept):
            count = database.execute("select count(*) from seen").fetchone()[0]
            return int(count > 2) if is_memory else random.randrange(2)

        def learn(self, percept, *outcome):
            database.execute("insert into seen values (?)", (percept,))

    first = train(Ring(), Stores(), 2, steps=6)
    assert simulate(Ring(), first.agent, 6).score > 0
    with pytest.raises(AgentError, match="through database") if is_memory else nullcontext():
        assert len(train(Ring(), Stores(), 2, steps=6, seed=1).curve) == 2
    database.close()


def test_a_learner_cannot_change_the_next_percept_before_it_is_recorded():
    class Listed(Ring):
        def percept(self, state):
            return [state]

    class Clears(Agent):
        def act(self, percept):
            return 0

        def learn(self, percept, action, reward, next_percept, terminated):
            next_percept.clear()

    steps = simulate(Listed(), Clears(), 3).steps
    assert [step.percept for step in steps] == [[step.state] for step in steps]


def test_a_progress_bar_is_left_alone():
    bar = pytest.importorskip("tqdm").tqdm(file=io.StringIO())

    class Shows(Agent):
        def __init__(self):
            self.bar = bar

        def act(self, percept):
            return 1

        def learn(self, *outcome):
            self.bar.update()

    train(Ring(), Shows(), 2, steps=3)
    assert bar.n == 6
    assert compared(Shows(), jobs=2) == compared(lambda percept: 1)
    assert evaluate(Ring(), lambda percept: (bar.update() and 0) or 1, 1).score == 2


def test_an_agent_may_plot():
    axes = pytest.importorskip("matplotlib.figure").Figure().subplots()
    simulate(Ring(), lambda percept: len(axes.plot([percept])), 3)
    assert len(axes.lines) == 3


def test_a_library_that_holds_the_global_generator_draws_alike_in_a_worker():
    from scipy.stats import bernoulli

    coin = bernoulli(0.5)
    assert compared(lambda p: int(coin.rvs())) == compared(lambda p: int(coin.rvs()), jobs=2)


def test_pytorch_is_seeded_for_each_episode():
    torch = pytest.importorskip("torch")

    def agent(percept):
        return int(torch.randint(2, ()))

    assert simulated(agent) == compared(agent)
    assert evaluate(Ring(), lambda percept: int(torch.ones(())), 1).score == 2
    with pytest.raises(NotExactError, match="random"):
        evaluate(Ring(), agent, 2)


def test_a_function_that_dispatches_on_types_is_exact():
    choose = functools.singledispatch(lambda percept: 1)
    assert evaluate(Ring(), lambda percept: choose(percept), 1).score == 2


def test_a_resumed_sweep_sees_a_new_file_in_a_folder(tmp_path):
    os.mkdir(folder := str(tmp_path / "data"))

    def mean():
        agents = {"x": lambda percept: len(os.listdir(folder))}
        return sweep(Ring(), agents, episodes=2, steps=3, file=tmp_path / "r.db").summary[0]["mean"]

    assert mean() == 0
    (tmp_path / "data" / "new").touch()
    with pytest.warns(UserWarning, match="other code or settings"):
        assert mean() > 0


def test_a_short_training_takes_no_fingerprint(monkeypatch, tmp_path):
    monkeypatch.setenv("PEASLAB_CACHE", str(tmp_path))
    monkeypatch.delattr(Fingerprinter, "of_run")
    assert len(train(GridWorld(), QLearningAgent(), 3, 5).curve) == 3


class Alive(namedtuple("Place", "n")):
    pass


class Dead(namedtuple("Place", "n")):
    pass


class Rope(Environment):
    actions = ("jump", "walk")

    def start(self):
        return Alive(0)

    def transition(self, state, action):
        return (Dead if action == "jump" else type(state))(state.n + 1)

    def terminal(self, state):
        return state.n == 3

    def goal(self, state):
        return state == Alive(3) and type(state) is Alive


class Signs(Ring):
    def percept(self, state):
        return (Alive if state % 2 else Dead)(0)


@pytest.mark.parametrize(
    "job",
    [
        lambda: search(Rope()),
        lambda: simulate(Rope(), GoalBasedAgent(), 5),
        lambda: simulate(Rope(), UtilityBasedAgent(), 5),
        lambda: simulate(Signs(), UtilityBasedAgent(), 5),
        lambda: train(Signs(), QLearningAgent(), 9, 5),
        lambda: train(Signs(), TextbookQLearningAgent(), 9, 5),
        lambda: best_reflex(Signs(), 3),
    ],
)
def test_no_table_takes_equal_named_tuples_for_one(job):
    with pytest.raises(NotExactError, match="frozen dataclasses"):
        job()
    assert Alive.__eq__ is tuple.__eq__


def test_equal_named_tuples_are_found_by_check_and_are_no_bar_to_sampling():
    with pytest.raises(WorldError, match="frozen dataclasses"):
        check(Rope())
    assert simulate(Rope(), RandomAgent(), 5).length == 3
    assert (
        simulate(Rope(), lambda state: "walk" if state == Dead(0) else "jump", 1).steps[0].action
        == "walk"
    )
