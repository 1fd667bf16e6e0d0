"""Relational programs run backwards, with their answers checked by running them forwards."""

import pytest

from benchmarks import relational, textbook_kanren
from peaslab.logic import isvar, run, var

ours = relational.ours()


def evaluate(expression, env):
    """The small Lisp, as an ordinary interpreter. A variable in an answer serves as a name."""
    if isvar(expression) or isinstance(expression, str):
        return env[expression]
    head, *rest = expression
    if head == "quote":
        return rest[0]
    if head == "list":
        return tuple(evaluate(each, env) for each in rest)
    if head == "lambda":
        return lambda value: evaluate(rest[1], env | {rest[0][0]: value})
    return evaluate(head, env)(evaluate(rest[0], env))


def test_quines_come_within_a_small_budget():
    q = var()
    goal = relational.interpreter(ours)(q, (), q)
    quines = run(3, q, goal, max_steps=200_000)
    assert len(quines) == 3
    assert all(evaluate(quine, {}) == quine for quine in quines)
    assert run(1, q, goal, max_steps=40_000)[0][0][0] == "lambda"


def test_a_twine():
    ((p, q),) = relational.twine(ours)
    assert evaluate(p, {}) == q != p == evaluate(q, {})


def test_a_term_is_found_from_its_type():
    (term,) = relational.combinator(ours)
    s = evaluate(term, {})
    assert s(lambda a: lambda b: (a, b))(lambda a: a + 1)(1) == (1, 2)


@pytest.mark.parametrize("number", [1, 29, 60])
def test_binary_multiplication_finds_every_pair_of_factors_and_ends(number):
    pairs = relational.factors(ours, number)
    values = [[sum(bit << i for i, bit in enumerate(bits)) for bits in pair] for pair in pairs]
    assert sorted(values) == [[n, number // n] for n in range(1, number + 1) if number % n == 0]
    assert pairs == relational.factors(textbook_kanren, number)


def test_a_square_root_in_peanos_numbers():
    assert relational.square_root(ours, 9) == (("s", ("s", ("s", "z"))),)
