import pytest

from peaslab.agents import GoalBasedAgent, RandomAgent
from peaslab.environments import Environment, Timed, VacuumWorld, chance, sampled
from peaslab.experiments import catalog, compare, evaluate, optimum, simulate, sweep
from peaslab.experiments.running.loop import step_limit


class Casino(Environment):
    """With the odds on your side, the best play is to stake 1 at a time, which is slow."""

    actions = (1, 10)

    def start(self):
        return 30

    def transition(self, coins, stake):
        return chance(0.55, min(60, coins + stake), max(0, coins - stake))

    def reward(self, coins, stake, after):
        return after == 60

    def terminal(self, coins):
        return coins in (0, 60)


class Road(Environment):
    actions = (1, -1)

    def __init__(self, length):
        self.length = length

    def start(self):
        return 0

    def transition(self, place, step):
        return max(0, place + step)

    def reward(self, place, step, after):
        return -1

    def terminal(self, place):
        return place >= self.length

    goal = terminal


class Unlisted(Road):
    def start(self):
        return sampled(lambda rng: rng.random())


class Pension(Environment):
    actions, discount = ("wait",), 0.99

    def start(self):
        return 0

    def transition(self, state, action):
        return 0

    def reward(self, state, action, after):
        return 1


def test_the_best_agent_has_time_to_score_the_optimum():
    best = optimum(Casino())
    assert evaluate(Casino(), best.agent, 100).score < 0.5 < 0.99 < best.score
    (row,) = compare(Casino(), [best.agent], 20).summary
    assert row["terminated"] == 1
    assert row["exact"] == pytest.approx(best.score, abs=1e-4)


@pytest.mark.parametrize("world", [Road(7), Road(150), Road(2500), Unlisted(300), Timed(Road(150))])
def test_a_good_agent_finishes(world):
    assert simulate(world, lambda place: 1).terminated


def test_a_short_world_keeps_a_short_limit():
    assert simulate(Road(7), lambda place: -1).length == 100


def test_the_limit_follows_a_world_that_is_edited():
    world = Road(5)
    assert simulate(world, GoalBasedAgent()).terminated
    world.length = 400
    assert simulate(world, GoalBasedAgent()).terminated


def test_a_discounted_score_is_not_cut_off():
    assert simulate(Pension(), lambda state: "wait").score == pytest.approx(100, rel=1e-4)


def test_a_stated_limit_is_kept():
    world = Road(150)
    world.enough_steps = 100
    assert simulate(world, lambda place: 1).length == 100


@pytest.mark.parametrize(
    "name", ["vacuum", "parking", "cliff", "river", "jugs", "valet", "walkers"]
)
def test_built_in_worlds_keep_their_limits(name):
    world = catalog.make_all(name, [], [])[0]
    assert step_limit(world, "auto") == world.enough_steps


def test_a_table_shows_the_share_cut_short():
    agents = {"on": lambda place: 1, "random": RandomAgent()}
    for results in (compare(Road(5), agents, 50, 20), sweep(Road(5), agents, steps=20)):
        header, on, lost = str(results).splitlines()[:3]
        assert "cut short" in header
        assert " 0%" in on
        assert f" {1 - results.summary[1]['terminated']:.0%}" in lost
        assert "cut short" in results._repr_html_()


def test_nothing_is_cut_short_if_all_end_or_none_can():
    assert "cut short" not in str(compare(Road(5), [lambda place: 1], 5))
    assert "cut short" not in str(compare(VacuumWorld(), [RandomAgent()], 5))
