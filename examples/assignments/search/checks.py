import pytest

from peaslab.agents.search import search
from peaslab.environments import RouteWorld, SlidingPuzzle
from peaslab.experiments.grading import check_heuristic, check_search


class NearlySolved(SlidingPuzzle):
    """The 8-puzzle with its top row fixed, which has few enough states to check them all."""

    def legal(self, state):
        return [move for move in super().legal(state) if move != "Up" or state.index(0) > 5]


def heuristic_of(student, columns):
    def puzzle_heuristic(tiles):
        return student.puzzle_heuristic(tiles, columns)

    return puzzle_heuristic


@pytest.mark.points(2)
def test_breadth_first_finds_a_shortest_plan(student):
    check_search(student.breadth_first, RouteWorld(), method="breadth-first", expansions=True)


@pytest.mark.points(2)
def test_astar_finds_a_cheapest_plan(student):
    check_search(student.astar, RouteWorld())


@pytest.mark.points(2)
def test_astar_expands_no_more_than_it_must(student):
    check_search(student.astar, RouteWorld(), SlidingPuzzle(), expansions=True)


@pytest.mark.points(1)
def test_the_heuristic_is_admissible_and_consistent(student):
    check_heuristic(heuristic_of(student, 2), SlidingPuzzle("3120"))
    check_heuristic(heuristic_of(student, 3), NearlySolved("123745086"))


@pytest.mark.points(2)
def test_the_heuristic_saves_work(student):
    plan = search(SlidingPuzzle(), heuristic=heuristic_of(student, 3))
    assert plan.cost == 20, f"With it, A* finds a plan of {plan.cost} moves, and the best has 20."
    assert plan.expanded <= 600, f"With it, A* expands {plan.expanded:,} states; the limit is 600."


@pytest.mark.hidden
def test_other_graphs(student, variant):
    check_search(student.astar, SlidingPuzzle("136502478"), expansions=True, seed=variant)
