"""conda, condu and onceo, and the search as a whole against a plain recursive one."""

import math
import random
from itertools import count

import pytest

from peaslab.logic import (
    betweeno,
    conda,
    conde,
    condu,
    eq,
    fail,
    findallo,
    gto,
    lall,
    lany,
    membero,
    modo,
    noto,
    onceo,
    primeo,
    relation,
    run,
    success,
    var,
)

x, y, z = var(), var(), var()


@relation
def never():
    return lany(never(), never())


@relation
def loop():
    return loop()


@relation
def always():
    return lany(success, always())


def test_conda_keeps_every_answer_of_the_first_clause_that_starts():
    assert run(0, x, conda([fail, eq(x, 0)], [membero(x, (1, 2, 3)), gto(x, 1)], [])) == (2, 3)
    assert run(0, x, conda([eq(x, 1), fail], [eq(x, 2)])) == ()
    assert run(0, x, conda([fail])) == run(0, x, conda()) == ()


def test_condu_and_onceo_keep_one():
    assert run(0, x, condu([membero(x, (1, 2))], [eq(x, 3)])) == (1,)
    assert run(0, x, condu([always(), fail], [eq(x, 3)])) == ()
    assert run(0, (x, y), membero(x, (3, 7)), onceo(primeo(y), gto(y, x))) == ((3, 5), (7, 11))


def test_the_place_of_a_commitment_matters():
    choice = conda([eq(x, "olive")], [eq(x, "oil")])
    assert run(0, x, eq(x, "oil"), choice) == ("oil",)
    assert run(0, x, choice, eq(x, "oil")) == ()
    assert run(0, x, lany(choice, fail), eq(x, "oil")) == ()


@pytest.mark.parametrize("commit", [conda, condu])
def test_an_equality_does_not_overtake_a_commitment_that_is_hidden(commit):
    def choose(v):
        return commit([eq(v, "olive")], [eq(v, "oil")])

    for hidden in (
        relation(choose)(x),
        relation(tabled=True)(choose)(x),
        later(later(choose(x))),
        (choose, x),
    ):
        assert run(0, x, hidden, eq(x, "oil")) == ()
        assert run(0, x, eq(x, "oil"), hidden) == ("oil",)
        assert run(0, x, lany(eq(x, 1), later(lall(hidden, eq(x, "oil"))), eq(x, 2))) == (1, 2)
        assert run(0, y, findallo(x, lall(hidden, eq(x, "oil")), y)) == ((),)


def test_an_equality_still_bounds_an_endless_relation_before_it():
    @relation
    def numeral(n):
        return conde([eq(n, 0)], [eq(n, ("s", less := var())), numeral(less)])

    assert run(0, x, numeral(x), eq(x, ("s", 0))) == (("s", 0),)


def test_a_condition_is_searched_fairly_and_then_ended():
    hidden = lany(never(), eq(x, 1), never())
    assert run(0, x, onceo(hidden)) == (1,)
    assert run(0, y, noto(hidden)) == ()
    assert run(1, x, conda([hidden], [eq(x, 2)])) == (1,)
    assert run(1, x, lany(onceo(never()), eq(x, 2))) == (2,)


@pytest.mark.parametrize("endless", [never, loop, lambda: lall(membero(y, count()), fail)])
def test_the_last_of_many_endless_branches_is_reached(endless):
    @relation
    def after(steps):
        return after(steps - 1) if steps else eq(x, "found")

    assert run(1, x, lany(*(endless() for _ in range(40)), after(30))) == ("found",)
    beyond_values = lany(lall(membero(z, count()), endless()), after(30))
    assert run(1, x, lany(never(), beyond_values)) == ("found",)


@relation
def later(goal):
    return goal


def random_goal(rng, depth):
    """A goal, and the same as a function from a dict of values to a list of larger ones."""
    kind = rng.choice(
        ["in"] if depth == 0 else ["and", "or"] * 3 + ["call", "conda", "condu", "all"]
    )
    if kind == "in":
        v, values = rng.choice([x, y, z]), rng.sample(range(3), rng.randint(1, 3))
        return membero(v, values), lambda s: [s | {v: n} for n in values if s.get(v, n) == n]
    (a, f), (b, g), (c, h) = (random_goal(rng, depth - 1) for _ in range(3))

    def both(s):
        return [u for t in f(s) for u in g(t)]

    return {
        "and": (conde([a, b]), both),
        "or": (lany(later(a), later(b)), lambda s: f(s) + g(s)),
        "call": (later(a), f),
        "conda": (conda([later(a), b], [c]), lambda s: both(s) if f(s) else h(s)),
        # Which answer comes first is the search's own affair, so these two throw theirs away.
        "condu": (
            condu([condu([later(a), fail], []), c], [success, b]),
            lambda s: g(s) if f(s) else h(s),
        ),
        "all": (
            condu([findallo(0, a, ()), c], [success, b]),
            lambda s: g(s) if f(s) else h(s),
        ),
    }[kind]


@pytest.mark.parametrize(("turn", "small"), [(500, 16), (3, 16), (2, -1), (12, -1), (40, -1)])
def test_random_programs_match_a_plain_search(turn, small, monkeypatch):
    monkeypatch.setattr("peaslab.logic.goals.machine.TURN", turn)
    monkeypatch.setattr("peaslab.logic.goals.query.SMALL", small)  # -1 makes every query deep
    every = [membero(v, range(3)) for v in (x, y, z)]
    for seed in range(60):
        goal, plain = random_goal(random.Random(seed), 4)
        right = {
            (a, b, c)
            for s in plain({})
            for a in ([s[x]] if x in s else range(3))
            for b in ([s[y]] if y in s else range(3))
            for c in ([s[z]] if z in s else range(3))
        }
        assert set(run(0, (x, y, z), goal, *every)) == right, seed


def test_a_generator_with_a_quick_test_keeps_its_order():
    @relation
    def upwards(number, start):
        return lany(eq(number, start), upwards(number, start + 1))

    for numbers in (betweeno(0, math.inf, x), upwards(x, 0)):
        found = run(100, x, numbers, noto(modo(x, 2, 0)), modo(x, 49, 0), later(success))
        assert found == tuple(range(49, 49 * 200, 98))
