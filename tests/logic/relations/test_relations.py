from fractions import Fraction
from itertools import permutations

import pytest
import sympy

from peaslab import logic
from peaslab.common import InputError
from peaslab.logic import addo, cons, divo, eq, matcho, membero, mulo, primeo, run, subo, var

x, y = var(), var()


@pytest.mark.parametrize(
    ("goal", "values"),
    [(addo, (2, 3, 5)), (subo, (7, 3, 4)), (mulo, (4, 3, 12)), (divo, (12, 3, 4))],
)
@pytest.mark.parametrize("position", range(3))
def test_arithmetic_solves_for_any_one_unknown(goal, values, position):
    args = [*values[:position], x, *values[position + 1 :]]
    assert [(type(v), v) for v in run(0, x, goal(*args))] == [(int, values[position])]


def test_arithmetic_waits_and_keeps_exact_values():
    assert run(0, (x, y), addo(x, y, 5), logic.lto(x, y), membero(x, range(5))) == (
        (0, 5),
        (1, 4),
        (2, 3),
    )
    assert run(0, x, addo(x, 0.2, 0.1 + 0.2), membero(x, [0.1])) == (0.1,)
    assert run(0, x, mulo(x, 2, 3)) == (1.5,)
    assert run(0, x, mulo(x, 3, Fraction(1))) == (Fraction(1, 3),)
    assert run(0, x, divo(1, 0, x)) == run(0, x, divo(0, x, 3)) == ()
    assert run(0, x, logic.modo(x, 3, 1), logic.betweeno(0, 8, x)) == (1, 4, 7)
    with pytest.raises(InputError, match="needs a value that no other goal gives it"):
        run(0, x, addo(x, y, 5))


def test_list_relations_run_in_every_direction():
    assert run(0, x, logic.appendo(x, y, (1, 2))) == ((), (1,), (1, 2))
    assert run(0, x, logic.appendo([1], [2], x)) == ([1, 2],)
    assert run(0, (x, y), logic.selecto(x, (1, 2), y)) == ((1, (2,)), (2, (1,)))
    assert run(0, x, logic.selecto(0, x, (1,))) == ((0, 1), (1, 0))
    assert run(0, x, logic.permuteo(x, (1, 2, 3))) == tuple(permutations((1, 2, 3)))
    assert run(0, x, logic.permuteo((1, 2, 3), cons(3, x))) == ((1, 2), (2, 1))
    assert run(0, x, logic.reverseo(x, (1, 2))) == ((2, 1),)
    assert run(0, x, logic.ntho(x, ("a", "b", "a"), "a")) == (0, 2)
    assert run(0, x, logic.lengtho(x, 2), membero(1, x), membero(2, x)) == ((1, 2), (2, 1))
    assert run(0, (x, y), logic.heado(x, (1, 2)), logic.tailo(y, (1, 2))) == ((1, (2,)),)


def test_open_lists_are_generated_shortest_first():
    assert run(3, y, logic.lengtho(x, y)) == (0, 1, 2)
    assert [len(front) for front in run(3, x, logic.appendo(x, (1,), y))] == [0, 1, 2]
    assert repr(run(2, x, membero(1, x))) == "([1 | _1], [_1, 1 | _2])"


def test_primes():
    assert run(15, x, primeo(x)) == tuple(sympy.primerange(48))
    candidates = (561, 3215031751, 2**127 - 1, 0, 1, -7, "7", 7.5, True)
    assert run(0, x, membero(x, candidates), primeo(x)) == (2**127 - 1,)
    assert run(3, (x, y), primeo(x), addo(x, 2, y), primeo(y)) == ((3, 5), (5, 7), (11, 13))
    assert run(0, x, primeo(x), primeo(y), addo(x, y, 20), logic.betweeno(2, 10, x)) == (3, 7)


def test_factors_and_next_primes_in_both_directions():
    assert run(0, x, logic.factorso(12, x)) == ((2, 2, 3),)
    assert run(0, x, logic.factorso(x, (2, 2, 3))) == (12,)
    assert run(0, x, logic.factorso(x, (4, 3))) == ()
    assert run(0, x, logic.factorso(2**200 * 3, x)) == ((2,) * 200 + (3,),)
    assert run(0, x, logic.next_primeo(7, x)) == (11,)
    assert run(0, x, logic.next_primeo(x, 11)) == (7, 8, 9, 10)
    with pytest.raises(InputError, match="limit is 128 bits"):
        run(0, x, logic.factorso((2**127 - 1) * (2**89 - 1), x))


def test_sympy_expressions_match_in_any_order_and_bracketing():
    s, t, u = sympy.symbols("s t u")
    a, b = sympy.Wild("a"), sympy.Wild("b")
    shares = run(0, (var("a"), var("b")), matcho(a + b, s + t + u))
    assert len(shares) == 6 and all(p + q == s + t + u for p, q in shares)
    pythagoras = sympy.sin(a) ** 2 + sympy.cos(a) ** 2 + b
    found = matcho(pythagoras, 5 + sympy.cos(s * t) ** 2 + u + sympy.sin(t * s) ** 2)
    assert run(0, (var("a"), var("b")), found) == ((s * t, u + 5),)
    assert run(0, x, matcho(pythagoras, 5 + sympy.cos(s) ** 2 + sympy.sin(t) ** 2)) == ()
    assert run(0, y, matcho((sympy.Mul, x, y), 2 * s * t), eq(x, s * t)) == (2,)
    m, n = sympy.symbols("m n", commutative=False)
    assert run(0, (x, y), matcho((sympy.Mul, x, y), m * n)) == ((m, n),)
