"""The textbook's unify, and the search's tuned one against it."""

import pickle
import random

import pytest

from peaslab.logic import Term, cons, eq, run, var, vars
from peaslab.logic.terms.keys import freeze
from peaslab.logic.terms.terms import resolve
from peaslab.logic.terms.unification import unify

x, y, z = var("x"), var("y"), var("z")


def knows(*args):
    return Term("knows", args)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (knows("john", "jane"), {x: "jane"}),
        (knows(y, "bill"), {x: "bill", y: "john"}),
        (knows(x, "elizabeth"), None),
        (knows("john", var("x")), {}),
        (knows("john", Term("mother", (x,))), None),
        (Term("likes", ("john", x)), None),
    ],
)
def test_the_textbook_examples(other, expected):
    assert unify(knows("john", x), other) == expected


def test_the_occurs_check_looks_through_bindings_and_the_trace_keeps_names():
    steps, given = [], {y: Term("g", (x,))}
    assert unify(knows(z, x), knows(1, Term("f", (y,))), given, steps.append) is None
    assert list(map(str, steps))[1:] == ["bind z to 1", "fail: x occurs in f(g(x))"]
    assert list(given) == [y]


def test_deep_terms_unify_compare_and_pickle():
    a, b = x, "zero"
    for _ in range(5000):
        a, b = Term("s", (a,)), Term("s", (b,))
    assert resolve(a, unify(a, b)) == b == pickle.loads(pickle.dumps(b)) != a
    assert hash(resolve(a, {x: "zero"})) == hash(b)


def random_term(rng, variables, depth):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice([*variables, *variables, "a", 1, True, ()])
    parts = [random_term(rng, variables, depth - 1) for _ in range(2)]
    return rng.choice([tuple(parts), tuple(parts), Term("f", parts), cons(*parts)])


def test_the_tuned_unify_agrees_on_random_equations():
    rng, solved = random.Random(0), 0
    for _ in range(3000):
        variables = (*vars(4), x)
        pairs = [
            (random_term(rng, variables, rng.randrange(4)), random_term(rng, variables, 2))
            for _ in range(rng.randint(1, 3))
        ]
        found = unify(*zip(*pairs, strict=True))
        expected = [] if found is None else [freeze(resolve(variables, found))]
        assert list(map(freeze, run(0, variables, *(eq(*pair) for pair in pairs)))) == expected
        solved += found is not None
    assert 500 < solved < 2500
