"""Logs keep every episode's entries, however they are written, and never change a score."""

import collections
import io
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from peaslab.agents import Agent
from peaslab.common import AgentError
from peaslab.experiments import compare, simulate, train
from tests.agents.isolation.test_leftovers import Duo, Line, Logs, mean


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_log_that_a_function_or_an_object_holds_keeps_its_entries(jobs):
    class Study:
        def __init__(self):
            self.entries = collections.deque()

    log, study, private = [], Study(), Logs([])
    for agent in Logs(log), Logs(study.entries), private:
        assert mean(agent, jobs=jobs) == mean(agent, jobs=jobs) == 30
    assert log == list(study.entries) == [0, 2, 4] * 4 and private.log == []


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_log_that_grows_by_assignment_keeps_the_entries_of_every_episode(jobs):
    frame, array, items = pd.DataFrame(), np.array([9]), []

    def agent(place):
        nonlocal frame, array, items
        frame = pd.concat([frame, pd.DataFrame({"place": [place]})])
        array, items = np.append(array, place), [*items, place]
        return 2 if len(frame) == len(array) - 1 == len(items) <= 3 else 1

    assert mean(agent, jobs=jobs) == mean(agent, jobs=jobs) == 30
    assert frame.place.tolist() == array.tolist()[1:] == items == [0, 2, 4] * 4


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_agent_that_plays_every_seat_has_a_memory_for_each_and_one_log(jobs):
    given, enclosed = [], []
    for agent in Logs(given), lambda time: enclosed.append(time) or 1 + (len(enclosed) <= 3):
        for _ in range(2):
            assert compare(Duo(), {"x": agent}, 2, 3, jobs=jobs).summary[0]["mean"] == 12
    assert given == enclosed == [0, 1, 2] * 8


def test_an_entry_that_serves_as_a_variable_is_put_back_so_that_any_edit_shows():
    state, box = {"step": 1, "calls": 0}, [1]

    def agent(place):
        action = state["step"] if box[0] == 1 else 1
        state["step"], box[0] = 2, 2 - (place < 2)
        state["calls"] = state["calls"] + 1
        return action

    assert simulate(Line(), agent).score == 22 and (state, box) == ({"step": 1, "calls": 4}, [1])
    state["step"] = 2
    assert simulate(Line(), agent).score == 22 and simulate(Line(), agent).steps[0].action == 2
    box[0] = 2
    assert simulate(Line(), agent).steps[0].action == 1


def test_a_setting_that_episodes_wear_down_is_put_back():
    options = {"boost": 8.0}

    def agent(place):
        options["boost"] *= 0.5
        return 1 + (options.get("boost") > 1)

    assert simulate(Line(), agent).score == 22 and options == {"boost": 8.0}


@pytest.mark.parametrize("jobs", [1, 2])
def test_totals_and_collections_in_dicts_are_those_of_a_plain_loop(jobs):
    def logs(play):
        lists, counts, stats, text = {}, {}, {"steps": 1, "half": 0.0, "last": 9}, io.StringIO()
        nested = collections.defaultdict(collections.Counter)

        def agent(place):
            lists.setdefault(place % 4, []).append(place)
            counts[place % 4] = counts.get(place % 4, 0) + 1
            stats["steps"] += 1
            stats["half"] += 0.5
            stats["last"] = place
            nested[place % 4][place] += 1
            print(place, file=text)
            return 2

        play(agent)
        return lists, counts, stats, nested, text.getvalue()

    plain = logs(lambda agent: [agent(place) for place in [0, 2, 4] * 4])
    assert logs(lambda agent: [mean(agent, jobs=jobs) for _ in range(2)]) == plain


def test_a_table_of_values_is_left_as_one_episode_made_it():
    values = {}

    def agent(place):
        values.setdefault(place, [0.0, 0.0])[1] += 0.5
        return 1 + (values[place][1] == 0.5)

    assert mean(agent) == 30 and values[2] == [0, 0.5]


OWNER = Logs([])


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_agents_own_list_stays_empty_and_a_trackers_is_filled(jobs):
    class Tracker:
        def __init__(self):
            self.rows = []

    class Tracked(Agent):
        def __init__(self, tracker):
            self.tracker = tracker

        def act(self, percept):
            return Logs(self.tracker.rows).act(percept)

    tracker = Tracker()
    for agent in [OWNER, Tracked(tracker)] * 2:
        assert mean(agent, jobs=jobs) == 30
    assert OWNER.log == [] and tracker.rows == [0, 2, 4] * 4


def test_a_log_that_is_handed_on_is_hidden_from_writers_and_shown_to_readers():
    class Learns(Logs):
        def learn(self, *step):
            pass

    class AlsoLogs(Agent):
        def __init__(self, rows):
            self.rows = rows

        def act(self, percept):
            self.rows.append(percept)
            return 2 if len(self.rows) <= 3 else 1

    class Imitates(Agent):
        def __init__(self, places):
            self.places = places

        def act(self, percept):
            return 1 + (percept in self.places)

    log = []
    simulate(Line(), Logs(log))
    assert train(Line(), Learns(log), 1).curve.tolist() == [30]
    assert mean(AlsoLogs(log)) == mean(Imitates(log)) == 30 and log == [0, 2, 4] * 4


def test_each_training_adds_to_a_log_and_starts_without_it():
    rewards = []

    class Learns(Agent):
        def act(self, percept):
            return 2 if len(rewards) < 3 else 1

        def learn(self, percept, action, reward, after, ended):
            rewards.append(reward)

    assert [train(Line(), Learns(), 2).curve.tolist() for _ in range(2)] == [[30, 6]] * 2
    assert rewards == ([10] * 3 + [1] * 6) * 2


def test_a_mock_counts_its_calls():
    spy = Mock(return_value=2)
    simulate(Line(), lambda place: spy(place))
    assert spy.call_count == len(spy.call_args_list) == 3


class Counts:
    """A learner of no class of peaslab's, which goes faster once it has seen a place."""

    def __init__(self, table, log=None):
        self.table, self.log, self.rate = table, [] if log is None else log, 1

    def act(self, percept):
        return 1 + bool(self.table[percept])

    def learn(self, percept, action, reward, after, ended):
        self.table[percept] += self.rate
        self.log.append(reward)


def test_a_training_fills_a_list_that_it_was_handed_and_gives_back_the_users_class():
    log = []
    for _ in range(2):
        learner = train(Line(), Counts(np.zeros(8), log), 2).learner
    assert log == ([1] * 6 + [10] * 3) * 2 and learner.log == log[:9]
    learner.rate = 0
    assert train(Line(), learner, 2).learner.table.tolist() == [2, 1, 2, 1, 2, 1, 0, 0]


def test_a_trained_table_can_be_handed_on_and_outlasts_an_untrained_learner():
    table = np.zeros(8)

    class Fills(Agent):
        def act(self, percept):
            return 1 + bool(table[percept])

        def learn(self, percept, action, reward, after, ended):
            table[percept] += 1

    class Reads(Fills):
        def learn(self, percept, action, reward, after, ended):
            self.total = table.sum()

    train(Line(), Fills(), 2)
    assert mean(Fills()) == 6 and table.sum() == 9
    assert mean(Counts(table)) == mean(lambda place: 1 + bool(table[place])) == 30
    with pytest.raises(AgentError, match="reads table"):
        train(Line(), Reads(), 1)


def test_an_entry_that_is_edited_after_a_training_reaches_the_trained_agent():
    options = {"boost": 8.0, "slow": False}

    class Decays(Agent):
        def act(self, percept):
            return 1 + (options["boost"] > 2 and not options["slow"])

        def learn(self, *step):
            options["boost"] *= 0.5

    agent = train(Line(), Decays(), 1).agent
    assert mean(agent) == 6
    options["boost"] = 3.0
    assert mean(agent) == 30
    options["slow"] = True
    assert mean(agent) == 6


def test_a_method_may_have_another_name_than_its_function():
    class Assigned:
        act = lambda self, percept: 2  # noqa: E731

    assert mean(Assigned()) == 30


def test_a_value_that_is_assigned_is_not_taken_for_a_count():
    stats, first = {"steps": 0, "far": 0}, {}

    def agent(place):
        stats["steps"] += 1; stats["far"] = place; first.setdefault(place, 7)  # noqa: E702  # fmt: skip
        return 2

    mean(agent)
    assert stats == {"steps": 6, "far": 4} and first == {0: 7, 2: 7, 4: 7}
