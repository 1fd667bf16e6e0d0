from functools import partial
from random import Random

import pytest

from peaslab.agents.search import search
from peaslab.agents.search.planning import h_add, h_max
from peaslab.environments import ActionSchema, PlanningWorld
from peaslab.experiments.grading import check_function

PROBLEM = """
(define (problem crossing) (:domain ferry)
  (:objects red blue - car east west - port)
  (:init (ferry-at west) (empty) (at red west) (at blue west))
  (:goal (and (at red east) (at blue east))))
"""
IMPOSSIBLE = {
    "a second car boards": ["(board red west)", "(board blue west)"],
    "a car boards with no ferry there": ["(sail west east)", "(board red west)"],
    "a car leaves where the ferry is not": ["(board red west)", "(leave red east)"],
    "a car leaves twice": ["(board red west)", "(leave red west)", "(leave red west)"],
    "a car boards where it no longer is": [
        *("(board red west)", "(sail west east)", "(leave red east)"),
        *("(sail east west)", "(board red west)"),
    ],
}


def tasks(seed):
    """Random (actions, state, goal) over five facts."""
    rng = Random(seed)

    def facts(least, most):
        return set(rng.sample("PQRST", rng.randint(least, most)))

    yield [({"Q"}, {"R"}, 1), ({"P"}, {"Q"}, 1)], {"P"}, {"R"}
    for size in [1, 2, 3, 4, 6] * 10:
        actions = [(facts(0, 2), facts(1, 2), rng.randint(1, 3)) for _ in range(size)]
        yield actions, facts(0, 1), facts(1, 3)


def ours(heuristic, actions, state, goal):
    schemas = [
        ActionSchema(f"Act{n}", " & ".join(needs), " & ".join(adds), cost=cost)
        for n, (needs, adds, cost) in enumerate(actions)
    ]
    # A world refuses a fact that nothing mentions, so this action, which never applies, has them.
    unused = ActionSchema("Unused", "Never", "Never & P & Q & R & S & T")
    world = PlanningWorld([*schemas, unused], " & ".join(state), " & ".join(goal))
    return heuristic(world, world.start())


@pytest.mark.points(2)
def test_the_ferry_takes_two_cars_over_in_seven_steps(student):
    plan = search(PlanningWorld.from_text(student.DOMAIN, PROBLEM))
    assert len(plan) == 7, f"Your domain's best plan is {' '.join(plan.actions)}."


@pytest.mark.points(2)
def test_the_domain_allows_nothing_impossible(student):
    world = PlanningWorld.from_text(student.DOMAIN, PROBLEM)
    for what, (*before, last) in IMPOSSIBLE.items():
        state = world.start()
        for action in before:
            assert action in world.legal(state), f"{action} should be possible in {state}."
            state = world.transition(state, action)
        assert last not in world.legal(state), f"In your domain {what}: {' '.join(before)} {last}."


@pytest.mark.points(3)
def test_h_max(student):
    check_function(student.h_max, partial(ours, h_max), tasks(0))


@pytest.mark.points(2)
def test_h_add(student):
    check_function(student.h_add, partial(ours, h_add), tasks(0))


@pytest.mark.hidden
def test_other_tasks(student, variant):
    check_function(student.h_add, partial(ours, h_add), tasks(variant))
