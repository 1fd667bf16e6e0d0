"""What a run leaves in the user's variables, and what later runs and edits make of it."""

import collections
import copy
import functools
import logging
import types

import pandas as pd
import pytest

from peaslab.agents import Agent, ModelBasedAgent, SimpleReflexAgent
from peaslab.common import AgentError, NotExactError
from peaslab.environments import Environment, ManyAgentEnvironment, check
from peaslab.experiments import compare, evaluate, simulate, train, verify


class Line(Environment):
    actions = (1, 2)

    def start(self):
        return 0

    def transition(self, state, action):
        return state + action

    def reward(self, state, action, next_state):
        return 10 if action == 2 else 1

    def terminal(self, state):
        return state >= 6


def mean(agent, **options):
    return compare(Line(), {"x": agent}, 2, **options).summary[0]["mean"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_code_that_only_reads_an_earlier_runs_log_is_refused_until_it_has_a_copy(jobs):
    seen = set()
    simulate(Line(), lambda place: seen.add(place) or 2)

    def reader(place):
        return 2 if place in seen else 1

    with pytest.raises(AgentError, match=r"seen = copy\.deepcopy"):
        mean(reader, jobs=jobs)
    seen = copy.deepcopy(seen)
    assert mean(reader, jobs=jobs) == 30


def test_agents_of_one_call_do_not_see_each_others_logs_and_may_log_rarely():
    seen = set()
    agents = {"a": lambda place: seen.add(place) or 2, "b": lambda place: 1 + (place in seen)}
    summary = compare(Line(), agents, 2).summary
    assert {row["agent"]: row["mean"] for row in summary} == {"a": 30, "b": 6}
    assert mean(lambda place: seen.add(place) if place < 0 else 1 + len(seen)) == 6


SEEN, BAD = set(), []


def test_a_predicate_sees_a_log_and_may_keep_one():
    def is_bad(state):
        return state == 4 and state in SEEN and not BAD.append(state)

    simulate(Line(), lambda place: SEEN.add(place) or 2)
    assert not verify(Line(), lambda place: 1, never=is_bad).holds and set(BAD) == {4}


def test_looking_into_a_trained_defaultdict_does_not_make_it_the_next_start():
    table = collections.defaultdict(float)

    class Averages(Agent):
        def act(self, percept):
            return 2

        def learn(self, percept, action, reward, after, ended):
            table[percept] += 0.5 * (reward - table[percept])

    for _ in range(2):
        train(Line(), Averages(), 1)
        assert (table[0], table[1]) == (5, 0)


def test_an_edit_to_one_entry_keeps_the_others_at_their_start():
    options, order, marks = {"boosts": 0, "used": 0}, [1], {9}

    def agent(place):
        is_boosted = options["used"] < options["boosts"] and marks == {9, 8, *range(place)[::2]}
        options["used"] += 1
        order.append(place)
        marks.add(place)
        return 2 if is_boosted and order[:2] == [1, "mine"] else 1

    assert mean(agent) == 6
    order.append("mine")
    marks.add(8)
    for options["boosts"], right in (1, 14), (2, 22), (3, 30):
        assert mean(agent) == right


def test_a_number_assigned_after_a_training_reaches_the_trained_agent():
    epsilon = 1.0

    class Decays(Agent):
        def act(self, percept):
            return 1 if epsilon > 0 else 2

        def learn(self, *outcome):
            nonlocal epsilon
            epsilon *= 0.9

    agent = train(Line(), Decays(), 2).agent
    assert simulate(Line(), agent).score == 6
    epsilon = 0
    assert simulate(Line(), agent).score == 30


def test_a_cache_is_emptied_when_a_setting_is_edited_and_not_otherwise():
    prizes, calls = {2: 10}, []

    @functools.cache
    def worth(action):
        calls.append(action)
        return prizes.get(action, 3)

    def agent(place):
        return max(Line.actions, key=worth)

    assert mean(agent) == 30
    calls.clear()
    prizes = {2: 10}
    assert mean(agent) == 30 and not calls
    prizes[2] = 0
    assert mean(agent) == 6


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_data_frame_keeps_the_rows_of_every_episode(jobs):
    frame = pd.DataFrame(columns=["place"])

    def agent(place):
        frame.loc[len(frame)] = [place]
        return 2 if len(frame) <= 3 else 1

    assert mean(agent, jobs=jobs) == mean(agent, jobs=jobs) == 30
    assert frame.place.tolist() == [0, 2, 4] * 4 and frame.index.tolist() == list(range(12))


def test_a_change_to_a_cell_of_a_data_frame_lasts_one_episode():
    frame = pd.DataFrame({"visits": [0], "marks": [[]]}, index=["home"])

    def agent(place):
        frame.loc["home", "visits"] += 1
        frame.marks["home"].append(place)
        return 2 if frame.visits["home"] == len(frame.marks["home"]) <= 3 else 1

    assert mean(agent) == mean(agent) == 30


class Logs(Agent):
    def __init__(self, log):
        self.log = log

    def act(self, percept):
        self.log.append(percept)
        return 2 if len(self.log) <= 3 else 1


GIVEN = []


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_global_list_that_an_agent_is_given_keeps_its_entries(jobs):
    GIVEN.clear()
    assert mean(Logs(GIVEN), jobs=jobs) == mean(Logs(GIVEN), jobs=jobs) == 30
    assert GIVEN == [0, 2, 4] * 4


def test_exact_figures_and_the_step_limit_add_nothing_to_a_log(tmp_path):
    class Traced(Line):
        moves = []

        def transition(self, state, action):
            self.moves.append(state)
            return state + action

    compare(Traced(), {"x": SimpleReflexAgent(lambda place: 2)}, 2)
    assert Traced.moves == [0, 2, 4] * 2

    def writes(place):
        with open(name, "a") as file:
            print(place, file=file)
        return 2

    name = str(tmp_path / "log")
    mean(writes)
    assert (tmp_path / "log").read_text().split() == ["0", "2", "4"] * 3  # one is played again


def test_one_row_of_a_large_table_is_put_back_and_left_to_read():
    table = {place: [0, 0] for place in range(5000)}

    def agent(place):
        table[4000][1] += 1
        return 2 if table[4000][1] <= 3 else 1

    assert mean(agent) == mean(agent) == 30 and table[4000] == [0, 3]


def test_a_defaultdict_that_is_only_read_is_exact_unless_its_keys_are_a_memory():
    table = collections.defaultdict(lambda: [0, 1])
    assert evaluate(Line(), lambda place: 1 + table[place].index(1)).score == 30
    marks = collections.defaultdict(int)
    with pytest.raises(NotExactError):
        evaluate(Line(), lambda place: marks[place] + 1 + (len(marks) > 1))


def test_a_memory_that_is_changed_in_place_is_explained():
    agent = ModelBasedAgent(set(), lambda seen, last, place: seen.add(place) or seen, lambda m: 2)
    with pytest.raises(NotExactError, match="frozenset"):
        evaluate(Line(), agent)


def test_a_cached_rule_follows_the_worlds_attributes_and_calls_between_runs():
    class Slope(Line):
        push = 0

        @functools.cache  # noqa: B019
        def transition(self, state, action):
            return self.ahead(state, action)[0]

        def ahead(self, state, action):
            return [state + action + self.push]

    world, rows = Slope(), functools.cache(lambda place: [])

    def agent(place):
        return 1 if rows(place).append(0) or len(rows(place)) == 1 else 2

    for _ in range(2):
        assert simulate(world, lambda place: 1, 9).length == 6
    world.push = 2
    assert simulate(world, agent, 9).length == 2
    rows(0).clear(), rows(1), rows(2)
    world.push = 0
    assert [simulate(world, agent, 9).length for _ in range(3)] == [6, 6, 6]


def test_a_cache_follows_the_attributes_of_settings_classes_and_helpers():
    config = types.SimpleNamespace(extra=0)

    class Planner:
        usual = 0

        def __init__(self):
            self.move = 1

        @functools.cache  # noqa: B019
        def best(self, place):
            return self.move + Planner.usual + config.extra

    planner = Planner()
    for owner, name in (planner, "move"), (Planner, "usual"), (config, "extra"):
        for change, right in (1, 30), (-1, 6):
            simulate(Line(), lambda place: planner.best(place))
            setattr(owner, name, getattr(owner, name) + change)
            assert mean(lambda place: planner.best(place)) == right


def test_a_cached_rule_that_only_check_has_used_follows_an_edit():
    class Paid(Line):
        @functools.cache  # noqa: B019
        def reward(self, state, action, next_state):
            return prize

    prize = 10
    check(world := Paid())
    prize = 20
    assert evaluate(world, lambda place: 2).score == 60


class Copies(Agent):
    table, returns = {}, []

    def __init__(self, move):
        self.move = move

    def act(self, percept):
        return self.table.get(percept, 1)

    def learn(self, percept, *outcome):
        self.table[percept] = self.move
        self.returns.append(percept)


def test_a_trained_agent_keeps_its_table_when_the_variable_is_given_another():
    Copies.table = {}
    old = train(Line(), Copies(2), 2).agent
    Copies.table = {}
    new = train(Line(), Copies(1), 2).agent
    assert [mean(old), mean(new), mean(old, jobs=2)] == [30, 6, 30]


def test_further_training_goes_on_from_the_users_edits():
    Copies.table, Copies.returns = {}, []
    learner = train(Line(), Copies(2), 2).learner
    Copies.returns.clear()
    del Copies.table[0]
    assert train(Line(), learner, 1).curve.tolist() == [31] and Copies.returns == [0, 1, 3, 5]


class Duo(ManyAgentEnvironment):
    players, actions = ("a", "b"), (1, 2)

    def start(self):
        return 0

    def transition(self, state, actions):
        return state + 1

    def rewards(self, state, actions, next_state):
        return actions


def test_self_play_keeps_its_table_from_a_reset_and_from_a_fresh_learner():
    Copies.table = {}
    trained = train(Duo(), Copies(2), 2, steps=3).agent
    assert simulate(Duo(), Copies(2), 3).score == 6
    Copies.table.clear()
    assert simulate(Duo(), trained, 3).score == 12


@pytest.mark.parametrize("jobs", [1, 2])
def test_counts_add_up_a_sorted_log_stays_hidden_and_a_cleared_list_is_no_log(jobs):
    counts, by_place, log, path = collections.Counter(), collections.defaultdict(list), [], []

    def agent(place):
        counts[place] += 1
        by_place[place].append(2)
        log.append(place)
        if not place:
            path.clear()
        path.append(place)
        return 2 if len(log) <= 3 and counts[place] == 1 else 1

    assert mean(agent, jobs=jobs) == 30
    log.sort(reverse=True)
    assert mean(agent, jobs=jobs) == 30
    assert counts[2] == len(by_place[2]) == 4 and path == [0, 2, 4]
    assert log == [4, 4, 2, 2, 0, 0] + [0, 2, 4] * 2


BY_NAME = {"x": []}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_list_in_a_global_dict_and_the_logging_module_get_every_entry(jobs, caplog):
    class Reports(Logs):
        def act(self, percept):
            logging.getLogger("mine").info("at %s", percept)
            return super().act(percept)

    BY_NAME["x"].clear()
    with caplog.at_level(logging.INFO, "mine"):
        assert mean(Reports(BY_NAME["x"]), jobs=jobs) == 30
    assert BY_NAME["x"] == [0, 2, 4] * 2
    assert caplog.messages == ["at 0", "at 2", "at 4"] * 2


@pytest.mark.parametrize("wrap", [SimpleReflexAgent, lambda function: function])
def test_compare_asks_a_paid_service_for_one_more_episode_at_most(wrap):
    class Service:
        __shared__, calls = True, 0

        def ask(self):
            self.calls += 1
            return 2

    service = Service()
    assert mean(wrap(lambda place: service.ask())) == 30 and service.calls == 9
