import pytest

from peaslab.agents import PassiveADPAgent, PassiveTDAgent, RandomAgent, solve
from peaslab.common import AgentError
from peaslab.environments import GridWorld
from peaslab.experiments import evaluate, train


@pytest.mark.parametrize("kind", [PassiveTDAgent, PassiveADPAgent])
def test_the_utilities_of_the_best_policy_approach_those_of_value_iteration(kind):
    world = GridWorld()
    best = solve(world)
    trained = train(world, kind({s: best.action(s) for s in best.tables.states}), 1500)
    for square in [(1, 1), (1, 3), (3, 3)]:
        assert trained.learner.utility[square] == pytest.approx(best.value(square), abs=0.04)
    assert evaluate(world, trained.agent).score == pytest.approx(best.score)


@pytest.mark.parametrize("kind", [PassiveTDAgent, PassiveADPAgent])
def test_a_random_policy_is_valued_with_the_worlds_discount_through_a_step_limit(kind):
    world = GridWorld(discount=0.8)
    found = train(world, kind(RandomAgent()), 800, 15).learner.utility[1, 1]
    assert found == pytest.approx(evaluate(world, RandomAgent()).score, abs=0.02)


def test_a_gap_in_the_policy_is_named():
    with pytest.raises(AgentError, match=r"no action for \(1, 1\)"):
        train(GridWorld(), PassiveTDAgent({}), 1)
