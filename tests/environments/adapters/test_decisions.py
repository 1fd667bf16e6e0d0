import pytest
from pytest import approx

from peaslab.agents import UtilityBasedAgent
from peaslab.common import InputError
from peaslab.environments import DecisionWorld, check
from peaslab.experiments import evaluate, optimum, regret, simulate
from peaslab.probability import DecisionNetwork

HAPPY = {("leave", False): 100, ("leave", True): 0, ("take", False): 20, ("take", True): 70}
UMBRELLA = DecisionNetwork(
    {"Rain": 0.3, "Forecast": (["Rain"], {True: 0.8, False: 0.1})},
    "Umbrella",
    ["leave", "take"],
    (["Umbrella", "Rain"], HAPPY),
)
INFORMED = 0.24 * 70 + 0.07 * 20 + 0.63 * 100  # take it if rain is forecast


def test_the_best_action_and_the_value_of_information_are_as_worked_by_hand():
    assert UMBRELLA.expected_utilities() == approx({"leave": 70, "take": 35})
    assert [UMBRELLA.best_action({"Forecast": wet}) for wet in (True, False)] == ["take", "leave"]
    assert UMBRELLA.value_of_information("Forecast") == approx(INFORMED - 70)
    assert UMBRELLA.value_of_information("Rain") == approx(21)
    assert UMBRELLA.value_of_information("Forecast", {"Rain": True}) == 0


def test_any_agent_is_scored_in_it():
    world = DecisionWorld(UMBRELLA, seen=["Forecast"])
    check(world)
    assert evaluate(world, UMBRELLA.best_action).score == approx(INFORMED)
    assert regret(world, lambda percept: "leave") == approx(INFORMED - 70)
    assert simulate(world, UtilityBasedAgent()).length == 1


@pytest.mark.parametrize("cost", [0, 11, 12])
def test_the_best_agent_pays_for_a_test_just_if_it_is_worth_it(cost):
    world = DecisionWorld(UMBRELLA, tests={"Forecast": cost})
    assert optimum(world).score == approx(max(70, INFORMED - cost))


def test_an_effect_of_the_decision_cannot_be_seen_first():
    cured = ["Pill"], {"yes": 0.9, "no": 0.5}
    network = DecisionNetwork({"Cured": cured}, "Pill", ["no", "yes"], (["Cured"], float))
    assert network.expected_utilities() == approx({"no": 0.5, "yes": 0.9})
    with pytest.raises(InputError, match="Cured is settled only when Pill"):
        network.value_of_information("Cured")
