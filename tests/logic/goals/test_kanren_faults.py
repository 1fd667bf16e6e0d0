"""Programs that kanren 0.3 gets wrong, each with its right result."""

import os
import subprocess
import sys
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import pytest

from peaslab.common import InputError
from peaslab.logic import (
    Relation,
    appendo,
    conde,
    condeseq,
    conso,
    eq,
    fact,
    facts,
    fail,
    isvar,
    lall,
    lany,
    membero,
    mulo,
    neq,
    primeo,
    relation,
    run,
    success,
    var,
)

x, y, z = var(), var(), var()


def test_values_with_one_hash_are_different_answers():
    assert run(0, x, membero(x, (-1, -2))) == (-1, -2)
    assert len(run(0, (x, y), membero(x, range(-2, 3)), membero(y, range(-2, 3)))) == 25


def left_of(a, b, houses):
    return membero((a, b), zip(houses, houses[1:], strict=False))  # noqa: RUF007


def test_a_goal_that_slices_waits_for_its_list():
    assert run(0, x, (left_of, x, "b", y), membero(y, [("a", "b", "c")])) == ("a",)


def test_the_error_is_raised_if_the_list_never_comes():
    with pytest.raises(TypeError, match="not subscriptable"):
        run(0, x, (left_of, x, "b", y))
    with pytest.raises(TypeError, match="not subscriptable"):
        run(0, x, (left_of, "a", "b", 7))


@relation
def append(front, back, whole):
    head, tail, rest = var(), var(), var()
    return conde(
        [eq(front, ()), eq(back, whole)],
        [conso(head, tail, front), conso(head, rest, whole), append(tail, back, rest)],
    )


@pytest.mark.parametrize(("goal", "length"), [(appendo, 100_000), (append, 20_000)])
def test_long_lists(goal, length):
    items, limit = tuple(range(length)), sys.getrecursionlimit()
    assert run(0, x, goal(items, ("end",), x)) == ((*items, "end"),)
    assert run(0, x, goal(items[:-1], x, items)) == (items[-1:],)
    assert sys.getrecursionlimit() == limit


@pytest.mark.parametrize("shape", ["left", "right", "both"])
def test_tabled_recursion_ends_on_a_cycle(shape):
    edge = Relation()
    facts(edge, ("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"))

    @relation(tabled=True)
    def path(start, end):
        first, second = {"left": (path, edge), "right": (edge, path), "both": (path, path)}[shape]
        middle = var()
        return conde([first(start, middle), second(middle, end)], [edge(start, end)])

    assert sorted(run(0, x, path("a", x))) == ["a", "b", "c", "d"]
    assert len(run(0, (x, y), path(x, y))) == 12


def test_a_term_cannot_contain_itself():
    assert run(0, x, eq(x, (1, x))) == ()
    assert run(0, x, eq(x, (1, y)), eq(z, y), eq(z, [x])) == ()
    assert run(0, x, eq(var("a"), (var("b"),)), eq(var("b"), (var("a"),))) == ()


def test_disequality_of_pairs_in_either_order():
    choices, differ = lall(membero(x, (1, 2)), membero(y, (1, 2))), neq((x, y), (1, 2))
    assert run(0, (x, y), differ, choices) == ((1, 1), (2, 1), (2, 2))
    assert run(0, (x, y), choices, differ) == ((1, 1), (2, 1), (2, 2))


@relation
def never():
    return lany(never(), never())


@pytest.mark.parametrize("endless", [never, lambda: lall(membero(y, count()), fail)])
def test_an_endless_branch_does_not_starve_another(endless):
    assert run(1, x, lany(endless(), eq(x, 1))) == (1,)
    assert run(1, x, lany(lany(endless(), lany(endless(), eq(x, 1))), endless())) == (1,)


def test_a_waiting_branch_of_a_disjunction_is_kept():
    either = lany((left_of, x, "b", y), eq(x, "other"))
    assert set(run(0, x, either, membero(y, [("a", "b")]))) == {"a", "other"}


def prime_check(number):
    """The prime test as the textbook has it."""
    from sympy import isprime, prime

    if isvar(number):
        return condeseq([(eq, number, p)] for p in map(prime, count(1)))
    return success if isprime(number) else fail


@pytest.mark.parametrize("test", [primeo(x), (prime_check, x)])
def test_the_prime_test_may_come_first(test):
    assert run(0, x, test, (membero, x, (14, 23, 29))) == (23, 29)
    assert run(0, x, (membero, x, (14, 23, 29)), test) == (23, 29)
    assert run(15, x, test)[-1] == 47


ORDER = """
from peaslab.logic import *
r, x = Relation(), var()
facts(r, *zip("qwerty"))
kb = KnowledgeBase.from_text("e(q,w). e(w,e). e(e,r). p(X,Y) :- e(X,Y). p(X,Z) :- p(X,Y), e(Y,Z).")
print(*run(0, x, r(x)), *run(0, x, membero(x, set("cab"))), *(a["Y"] for a in kb.ask("p(q,Y)")))
"""


@pytest.mark.parametrize("seed", ["1", "2"])
def test_order_is_the_same_under_any_hash_seed_and_nothing_warns(seed):
    command = [sys.executable, "-W", "error", "-c", ORDER]
    out = subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed}, text=True)
    assert out.split() == list("qwerty" + "abc" + "wer")


def test_a_key_bound_by_an_earlier_goal_uses_an_index():
    square = Relation()
    facts(square, *((n, n * n) for n in range(100_000)))
    assert run(0, y, membero(x, (7, 9)), square(x, y), max_steps=100) == (49, 81)


def test_an_open_query_sees_the_facts_that_it_started_with():
    number = Relation()
    facts(number, (1,), (2,))
    pairs = run(None, (x, y), number(x), number(y))
    fact(number, 3)
    assert next(pairs) == (1, 1)
    number.remove_fact(2)
    assert set(pairs) == {(1, 2), (2, 1), (2, 2)}
    assert run(0, x, number(x)) == (1, 3)


def test_a_removed_fact_leaves_its_index():
    parent = Relation()
    facts(parent, *(("ann", n) for n in range(20)), ("bob", 1), ("bob", 2))
    assert run(0, x, parent(x, 1)) == ("ann", "bob")
    assert run(0, x, parent("bob", x)) == (1, 2)
    parent.remove_fact("ann", 1)
    parent.remove_fact("bob", 1)
    assert run(0, x, parent(x, 1)) == run(0, x, parent("ann", 1)) == ()


def test_true_is_not_one():
    p = Relation()
    facts(p, (1,), (True,))
    assert [type(answer) for answer in run(0, x, p(x))] == [int, bool]
    assert run(0, x, eq(1, True)) == ()


class Point(NamedTuple):
    x: int
    y: int


class Size(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True)
class Box:
    x: int
    y: int


@pytest.mark.parametrize("record", [Point, Box])
def test_records_unify_by_field_and_keep_their_type(record):
    (answer,) = run(0, record(x, y), eq(record(x, 2), record(1, y)))
    assert type(answer) is record and answer == record(1, 2)
    assert run(0, x, eq(record(x, 2), Size(1, 2))) == ()
    stored = Relation()
    fact(stored, record(1, 2))
    assert type(run(0, x, stored(x))[0]) is record
    assert run(0, x, stored(record(x, 2))) == (1,)


def test_zero_times_anything_is_zero():
    from kanren.arith import mul

    assert run(0, x, mulo(0, x, 0), membero(x, (3, 4))) == (3, 4)
    assert run(0, x, (mul, 0, x, 0), membero(x, (3, 4))) == (3, 4)
    assert isvar(run(0, x, mulo(0, x, 0))[0])
    assert run(0, x, mulo(0, x, 5)) == ()


def test_minikanren_installed_over_kanren_is_named(tmp_path):
    (tmp_path / "kanren").mkdir()
    for module in ("__init__", "constraints"):
        (tmp_path / "kanren" / f"{module}.py").write_text("import missing_module")
    command = [sys.executable, "-c", "from peaslab.logic import run"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "miniKanren is installed over kanren" in done.stderr


def test_mistakes_in_a_call_of_run_are_named():
    with pytest.raises(InputError, match="False is not a goal"):
        run(0, x, x == 1)
    with pytest.raises(InputError, match="number of answers first"):
        run(x, eq(x, 1))
    with pytest.raises(InputError, match="list of goals"):
        conde(eq(x, 1), eq(x, 2))
