"""symbolo, numbero and absento."""

import random
from itertools import product

import pytest

from peaslab.logic import (
    Term,
    absento,
    conde,
    cons,
    eq,
    lany,
    membero,
    neq,
    numbero,
    run,
    symbolo,
    var,
)

x, y, z = var(), var(), var()


def test_kinds():
    values = membero(x, ["a", 1, 2.5, True, None, ("a",), Term("f", [1])])
    assert run(0, x, symbolo(x), values) == run(0, x, values, symbolo(x)) == ("a",)
    assert run(0, x, numbero(x), values) == (1, 2.5)
    assert run(0, x, symbolo(x), numbero(x)) == ()
    assert run(0, x, conde([symbolo(x), numbero(y), eq(x, z), eq(z, y)])) == ()


@pytest.mark.parametrize(
    ("part", "whole", "holds"),
    [
        ("a", Term("f", [{"key": ["a"]}]), False),
        ("f", Term("f", ["a"]), True),
        (1, (True, "1"), True),
        ((2, 3), (1, 2, 3), False),
        ((1, 2), (1, 2, 3), True),
        (x, (1, x), False),
        ((1, x), x, True),
    ],
)
def test_what_counts_as_a_part(part, whole, holds):
    assert bool(run(1, True, absento(part, whole))) == holds


def test_answers_show_what_is_left():
    ((name, rest),) = run(0, (x, y), symbolo(x), neq(x, "if"), absento("nut", (y, z)))
    assert (name.kind, name.differs, rest.absent) == ("symbol", ((name, "if"),), ("nut",))
    assert "{symbol, " in repr(name) and "{without 'nut'}" in repr(rest)
    kinds = run(0, x, lany(symbolo(x), numbero(x), symbolo(x)))
    assert [answer.kind for answer in kinds] == ["symbol", "number"]


def test_absento_on_a_long_list():
    items = tuple(range(50_000))
    assert run(0, x, absento(x, items), membero(x, (49_999, (49_999,), -1))) == (-1,)


def parts(term):
    yield term
    if isinstance(term, tuple) and term:
        yield from parts(term[0])
        yield from parts(term[1:])


def test_random_restrictions_in_any_order_match_brute_force():
    values = ["a", "b", 1, (), ("a",), (1, ("b",))]
    tests = {
        symbolo: lambda a: isinstance(a, str),
        numbero: lambda a: a == 1,
        absento: lambda a, b: a not in list(parts(b)),
        neq: lambda a, b: a != b,
        eq: lambda a, b: a == b,
    }
    makers = [lambda a, b: a, lambda a, b: b, lambda a, b: (a, b), lambda a, b: cons(a, ("a",))]
    makers += [lambda a, b: "a", lambda a, b: 1]
    for seed in range(300):
        rng = random.Random(seed)
        chosen = [
            (goal, rng.choices(makers, [4, 4, 1, 1, 1, 1], k=tests[goal].__code__.co_argcount))
            for goal in rng.choices(list(tests), [1, 1, 4, 1, 1], k=2)
        ]
        goals = [goal(*(make(x, y) for make in args)) for goal, args in chosen]
        goals += membero(x, values), membero(y, values)
        rng.shuffle(goals)
        right = [
            pair
            for pair in product(values, repeat=2)
            if all(tests[goal](*(make(*pair) for make in args)) for goal, args in chosen)
        ]
        assert set(run(0, (x, y), conde(goals))) == set(right), seed


def test_runs_of_neq_in_different_branches_match_brute_force():
    values = [0, 1, 2, 3, "a", True, (0,)]
    for seed in range(200):
        rng = random.Random(seed)
        common, *sides = (
            [(rng.randrange(2), rng.choice([0, 1, 2.0, 3, "a"])) for _ in range(3)] for _ in "cab"
        )

        def differ(pairs, rng=rng):
            return [neq(*rng.sample([(x, y)[side], atom], 2)) for side, atom in pairs]

        same = [eq(x, y)] * (seed % 3 == 0)
        goals = *differ(common), conde(*map(differ, sides)), conde(same)
        found = run(0, (x, y), conde([*goals, membero(x, values), membero(y, values)]))
        right = [
            pair
            for pair in product(values, repeat=2)
            if not same or pair[0] is pair[1]
            if any(all(pair[i] is True or pair[i] != a for i, a in common + s) for s in sides)
        ]
        assert sorted(map(repr, found)) == sorted(map(repr, right)), seed


def test_a_value_is_checked_against_many_neq_at_once():
    excluded = [neq(x, n) for n in range(3000)]
    assert run(0, x, *excluded, membero(x, range(3001)), max_steps=20_000) == (3000,)
    (answer,) = run(0, x, *excluded[:3])
    assert answer.differs == ((answer, 0), (answer, 1), (answer, 2))
