"""CLP(FD) as a part of Prolog: with cuts, copies, errors and budgets, and against brute force."""

import itertools
import math
import random

import pytest

from peaslab.common import BudgetError, InputError
from peaslab.logic import KnowledgeBase
from peaslab.logic.constraints.incremental.foresight import Foresight
from peaslab.logic.prolog.clpfd import labeling
from peaslab.logic.rules.asking import conditions

PROGRAM = r"""
    :- use_module(library(clpfd)).
    factorial(0, 1).
    factorial(N, F) :- N #> 0, M #= N - 1, F #= N * G, factorial(M, G).
    total([], 0).
    total([X | Xs], X + Rest) :- total(Xs, Rest).
    count(0) :- !.
    count(N) :- N #> 0, M #= N - 1, count(M).
"""


def values(query, name="X", **budgets):
    return [answer[name] for answer in KnowledgeBase.from_text(PROGRAM, **budgets).ask(query)]


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATIONS = {
    "X * Y": lambda x, y: x * y,
    "X // Y": truncated,
    "X div Y": lambda x, y: x // y,
    "X mod Y": lambda x, y: x % y,
    "X rem Y": lambda x, y: x - y * truncated(x, y),
    "X ^ Y": lambda x, y: x ** abs(y) if y >= 0 or abs(x) == 1 else None,
    "min(X, Y)": min,
    "max(X, Y)": max,
    "abs(X) - Y": lambda x, y: abs(x) - y,
    "X xor Y": lambda x, y: x ^ y,
}


@pytest.mark.parametrize("expression", OPERATIONS)
def test_each_operation_agrees_with_brute_force_whichever_is_known_first(expression):
    def result(x, y):
        try:
            return OPERATIONS[expression](x, y)
        except ZeroDivisionError:
            return None

    rng = random.Random(expression)
    for order in itertools.permutations("XYZ"):
        xs, ys, zs = (range(rng.randint(-9, 2), rng.randint(3, 9)) for _ in "XYZ")
        domains = f"X in ({xs[0]})..{xs[-1]}, Y in ({ys[0]})..{ys[-1]}, Z in ({zs[0]})..{zs[-1]}"
        search = f"label([{', '.join(order)}]), T = [X, Y, Z]"
        right = [(x, y, z) for x in xs for y in ys for z in zs if result(x, y) == z]
        assert sorted(values(f"Z #= {expression}, {domains}, {search}", "T")) == right
        denied = values(f"#\\ Z #= {expression}, {domains}, {search}", "T")
        every = itertools.product(xs, ys, zs)
        if "^" in expression:  # as in SWI-Prolog, a power with no value fails even when denied
            every = (each for each in every if result(*each[:2]) is not None)
        assert sorted(denied + right) == list(every)


def test_factorial_in_every_direction():
    assert values("factorial(200, X)") == [math.factorial(200)]
    assert values(f"factorial(X, {math.factorial(20)})") == [20]
    assert values("factorial(X, 1)") == [0, 1]
    assert values("factorial(X, 7)") == []
    assert values("limit(5, factorial(_, X))") == [1, 2, 6, 24]


def test_long_expressions_and_long_recursions():
    assert values("length(L, 3000), L ins 0..1, total(L, T), T #= 3000, last(L, X)") == [1]
    assert values("length(L, 1500), total(L, T), X #= abs(T), maplist(=(-1), L)") == [1500]
    assert values("count(20000), X = done") == ["done"]


def test_an_answer_says_what_is_left():
    (answer,) = KnowledgeBase.from_text(PROGRAM).ask("X in 1..5, X #> 2, X #\\= 4")
    (goal,) = conditions(answer)
    assert goal.name == "in" and str(goal.args[1]).count("3") == str(goal.args[1]).count("5") == 1


@pytest.mark.parametrize(
    "constraint",
    [
        "A * B #= C + 1, A #\\= B + 1",
        "abs(A - B) #\\= 1, A #< C",
        "A // B #= 1 #\\/ C in 2..3",
        "A #< B #<==> C #= 1",
        "all_distinct([A, B, C]), lex_chain([[A, B], [C, A]])",
        "element(A, [B, 2, 1], C)",
        "tuples_in([[A, B]], [[0, 1], [1, 2], [1, 3]]), global_cardinality([B, C], [1-1, 2-_])",
        "zcompare(O, A, B), dif(O, <)",
    ],
)
def test_a_copy_keeps_its_constraints(constraint):
    start = f"L = [A, B, C], L ins 0..3, {constraint}"
    right = values(f"{start}, label(L), X = L")
    assert right and values(f"{start}, copy_term(L, X), label(X)") == right
    assert values(f"findall(L, ({start}), [X]), label(X)") == right


def test_it_mixes_with_other_goals():
    assert values("X in 1..5, dif(X, 2), freeze(X, X =\\= 4), label([X])") == [1, 3, 5]
    assert values("X in 1..5, (X #> 3, label([X]) -> true ; X = 1)") == [4]
    assert values("X in 1..3, (X #> 5 ; X #< 2)") == [1]
    assert values("X in 1..3, Y in 3..4, X = Y") == [3]
    assert values("X #\\= Y, X = Y") == []
    assert values("X in 1..3, catch((X #> 2, throw(oops)), oops, true), indomain(X)") == [1, 2, 3]
    assert values("zcompare(X, A, 3), A in 5..9") == [">"]
    assert len(set(values("X in 1..9, labeling([random_value(1)], [X])"))) == 9


def test_a_programs_own_predicate_comes_first():
    kb = KnowledgeBase.from_text("sum(A, B, C) :- C is A + B.  element(a, b, c).")
    assert list(kb.ask("sum(1, 2, X), element(a, b, Y)")) == [{"X": 3, "Y": "c"}]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("X #> 0, label([X])", "finite domain"),
        ("X #= 7 / 2", "divide with //"),
        ("X #= 1.5", "whole numbers, not 1.5"),
        ("X in 1..3, X = a", "cannot be a"),
        ("X in [1, 2]", "clpfd domain"),
        ("X in 1..2, labeling([fast], [X])", "labeling option"),
        ("X in 1..2, labeling([min(Y)], [X])", "no value after labeling"),
        ("all_different([X, a])", "whole number"),
    ],
)
def test_mistakes_are_named(query, message):
    with pytest.raises(InputError, match=message):
        values(query)


def test_a_missing_use_module_is_named():
    with pytest.raises(InputError, match="use_module"):
        KnowledgeBase.from_text("p(X) :- X in 1..3.")


def test_endless_propagation_ends():
    assert len(values("X #> Y, Y #> X, X #> 0")) == len(values("X #> X * X, X #> 1")) == 1
    with pytest.raises(BudgetError):
        values("X #> Y, Y #> X, X in 0..1000000000000", max_steps=50_000)


@pytest.mark.parametrize("option", ["leftmost", "ff", "down", "bisect", "enum", "max"])
def test_foresight_changes_no_answer_and_no_order(option, monkeypatch):
    found = []
    look = Foresight.look
    monkeypatch.setattr(Foresight, "look", lambda f, n: (look(f, n), found.append(f.solutions)))
    for seed in range(12):
        rng = random.Random(seed)
        weights = [rng.randint(-40, 40) for _ in range(6)]
        other = rng.choice(["A * B #> C", "A #\\= B + 1", "A + U #= B", "A #< B #\\/ C #= D"])
        query = f"""L = [A, B, C, D, _, _], L ins 0..5, all_different(L), {other}, U in 0..2,
            scalar_product({weights}, L, #=, {rng.randint(0, 50)}), labeling([{option}], L)"""
        monkeypatch.setattr(labeling, "DRY_SPELL", 10**9)
        plain = values(query, "L")
        monkeypatch.setattr(labeling, "DRY_SPELL", 1)
        assert values(query, "L") == plain, query
    assert sum(solutions is not None for solutions in found) >= 4
