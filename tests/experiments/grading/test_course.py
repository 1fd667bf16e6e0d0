"""Each shipped assignment gives its solution full marks, and its handout and two mistakes fewer."""

import shutil
from pathlib import Path

import pytest

from peaslab.experiments.grading import grade

SHIPPED = Path(__file__).parents[3] / "examples" / "assignments"
# A mistake is a change to the solution, with some words of the feedback that it must get.
MISTAKES = {
    "corridor": [
        ('because("NoOp", "every square is clean")', '"Left"', "always comes to rest"),
        ("Sweeper()", "__import__('peaslab.agents').agents.UtilityBasedAgent()", "forbids"),
    ],
    "parking": [
        ('("empty", "owner")', '("empty", "owner", "car")', "never hits a car"),
        ("self.visited.add(self.here)", "pass", "had not finished"),
    ],
    "slippery": [
        ("change > 1e-6", "change > 0.9", "within 2% of the optimum"),
        ("Planner()", "__import__('peaslab.agents').agents.UtilityBasedAgent()", "forbids"),
    ],
    "search": [
        (" + problem.heuristic(child)", "", "needs at most"),
        ("if tile != 0:", "if True:", "not admissible"),
    ],
    "games": [
        ("alpha >= beta", "alpha > beta", "which alpha-beta prunes"),
        ("player = game.to_move(state)", "player = game.players[0]", "gives MIN the value"),
    ],
    "constraints": [
        ("waiting |= {(z, other) for z, other in allowed if other == x}", "pass", "ac3 returned"),
        ("sorted(domains[x])", "sorted(domains[x])[:1]", "returned None, but"),
    ],
    "propositional": [
        ("Move => Safe", "Safe => Move", "should be false, when Move is true and Safe is false"),
        (
            "dpll([*clauses, [-literal]]) is None",
            "bool(dpll([*clauses, [literal]]))",
            "entails ret",
        ),
    ],
    "prolog": [
        (", X \\= Y", "", "wrongly gives X = cy, Y = cy"),
        ("parent(X, Y), ancestor(Y, Z)", "parent(X, Y), parent(Y, Z)", "should give X = ann"),
    ],
    "planning": [
        ("(ferry-at ?p) (empty))", "(ferry-at ?p))", "a second car boards"),
        ("= total, True", "= total, False", "h_max returned inf"),
    ],
    "bayes-nets": [
        ("weight / sum(table.values())", "weight", "but the answer is"),
        ("[evidence[x]] if x in evidence else ", "", "but the answer is"),
    ],
    "filtering": [
        ("moves[state][after]", "moves[after][state]", "belief gives"),
        ("path[::-1]", "path", "viterbi returned"),
    ],
    "mdps": [
        ("reward + discount * values[after]", "discount * (reward + values[after])", "answer is"),
        ("1e-4 * (1 - discount)", "1e-3", "value_iteration gives"),
    ],
    "q-learning": [
        ("reward if terminated else reward", "reward", "should be 1.75"),
        ("future = max(", "future = min(", "optimal (cliff)"),
    ],
}


def test_every_shipped_assignment_is_listed():
    assert {file.parent.name for file in SHIPPED.glob("*/assignment.py")} == set(MISTAKES)


@pytest.mark.slow
@pytest.mark.parametrize("name", MISTAKES)
def test_only_the_solution_gets_full_marks(name, tmp_path):
    [solution], [handout] = (list((SHIPPED / name).glob(f"{s}.*")) for s in ("solution", "handout"))
    shutil.copy(solution, tmp_path)
    shutil.copy(handout, tmp_path)
    for number, (right, wrong, _) in enumerate(MISTAKES[name]):
        assert right in solution.read_text()
        mistaken = solution.read_text().replace(right, wrong)
        (tmp_path / f"mistake{number}{solution.suffix}").write_text(mistaken)
    grades = grade(SHIPPED / name / "assignment.py", tmp_path, reveal=True)
    assert grades["solution"].score == grades.assignment.points == 10, str(grades["solution"])
    assert grades["handout"].score <= 4, str(grades["handout"])
    assert not any(result.flagged for result in grades.results)
    for number, (_, _, said) in enumerate(MISTAKES[name]):
        result = grades[f"mistake{number}"]
        assert result.score < 10 and said in repr(result), str(result)
