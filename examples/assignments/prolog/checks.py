from pathlib import Path
from random import Random

import pytest

from peaslab.experiments.grading import check_prolog

SOLUTION = Path(__file__).with_name("solution.pl")
FAMILY = ["parent(ann, bob)", "parent(ann, cy)", "parent(bob, di)", "parent(di, ed)"]


def check_answers(student, query, answers):
    """The reference is a list of facts here, so that it gives no rule away."""
    check_prolog(student, answers, query, facts=FAMILY, shrink=False)


@pytest.mark.points(2)
def test_sibling(student):
    check_answers(student, "sibling(X, Y)", "sibling(bob, cy). sibling(cy, bob).")


@pytest.mark.points(2)
def test_ancestor(student):
    answers = "ancestor(ann, ed). ancestor(bob, ed). ancestor(di, ed)."
    check_answers(student, "ancestor(X, ed)", answers)


def test_childless(student):
    check_answers(student, "childless(X)", "childless(cy). childless(ed).")


@pytest.mark.points(2)
def test_interleave_runs_both_ways(student):
    answers = "interleave([], [], []). interleave([a, b], [1, 2], [a, 1, b, 2])."
    queries = "[], [], Zs", "[a, b], [1, 2], Zs", "Xs, Ys, [a, 1, b, 2]", "Xs, Ys, [a, 1, b]"
    check_prolog(student, answers, *(f"interleave({arguments})" for arguments in queries))


@pytest.mark.hidden
@pytest.mark.skipif(not SOLUTION.exists(), reason="only the instructor has solution.pl")
@pytest.mark.parametrize("query", ["sibling(X, Y)", "ancestor(X, Y)", "childless(X)"])
def test_another_family(student, variant, query):
    rng = Random(variant)
    facts = {f"parent(p{rng.randrange(child)}, p{child})" for child in [*range(1, 12)] * 2}
    check_prolog(student, SOLUTION, query, facts=[*FAMILY, *sorted(facts)])
