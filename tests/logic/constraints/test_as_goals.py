"""Constraints mix with every other kind of goal, in any order."""

from itertools import permutations

import kanren
import pytest

from peaslab.common import BudgetError, InputError
from peaslab.logic import (
    KnowledgeBase,
    Term,
    all_different,
    conde,
    divo,
    domain,
    eq,
    findallo,
    lany,
    lengtho,
    maximise,
    membero,
    minimise,
    neq,
    noto,
    predicate,
    primeo,
    run,
    table,
    unknown,
    unknowns,
    var,
)

x, y, z = unknowns("x y z")


def in_every_order(term, *goals):
    answers = {tuple(sorted(run(0, term, *order))) for order in permutations(goals)}
    assert len(answers) == 1, answers
    return list(answers.pop())


def test_arithmetic_with_primes_and_lists():
    goals = domain([x, y], range(30)), (x + y == 24) & (x < y), primeo(x), primeo(y)
    assert in_every_order((x, y), *goals) == [(5, 19), (7, 17), (11, 13)]
    assert in_every_order(y, membero(x, (1, 5, 50)), y == 2 * x, domain(y, range(20))) == [2, 10]


def test_with_knowledge_base_queries():
    kb = KnowledgeBase.from_text("price(tea, 3). price(pie, 5). price(jam, 8).")
    item, price, many = var(), *unknowns("price many")
    goals = kb.relation("price")(item, price), domain(many, range(9)), many * price == 15
    assert in_every_order((item, many), *goals) == [("pie", 3), ("tea", 5)]


def test_with_kanrens_own_goals_and_variables():
    a, b = kanren.var(), kanren.var()
    goals = kanren.membero(a, (1, 2, 9)), domain([a, b], range(3)), all_different(a, b)
    assert in_every_order((a, b), *goals, kanren.eq((x, 1), (b, 1))) == [
        (1, 0),
        (1, 2),
        (2, 0),
        (2, 1),
    ]
    parent = kanren.Relation()
    kanren.facts(parent, (1, 2), (2, 3), (3, 4))
    assert in_every_order(x, parent(x, y), x + y > 3) == [2, 3]


def test_inside_kanrens_run():
    assert kanren.run(0, x, domain(x, range(9)) & (x * x == 49)) == (7,)
    pairs = kanren.membero((x, y), ((1, 2), (3, 3), (5, 4)))
    assert kanren.run(0, (x, z), pairs, kanren.eq((y, 0), (z, 0)), x < z) == ((1, 2),)


def test_variables_that_are_unified_with_each_other():
    assert in_every_order(x, domain(x, range(5)), eq(x, y), domain(y, range(3, 9))) == [3, 4]
    assert in_every_order(x, domain([x, y], range(3)), eq(x, y), x != y) == []
    assert in_every_order(y, domain(x, [(1, 2), (3, 4)]), eq(x, (3, y))) == [4]


def test_disjunction_disequality_and_negation():
    either = conde([x < 2], [x > 7, neq(x, 9)])
    assert in_every_order(x, domain(x, range(10)), either) == [0, 1, 8]
    assert in_every_order(x, domain(x, range(6)), noto(membero(x, (1, 2))), noto(x > 4)) == [
        0,
        3,
        4,
    ]


def test_findall_labels_only_what_is_inside_it():
    found = var()
    inner = findallo(y, domain(y, range(4)) & (y % 2 == 1), found)
    assert in_every_order((x, found), domain(x, range(2)), inner) == [(0, (1, 3)), (1, (1, 3))]


def test_lists_and_values_that_other_goals_supply():
    row, values = var(), var()
    goals = lengtho(row, 2), domain(row, values), all_different(row), eq(values, ("a", "b"))
    assert in_every_order(row, *goals) == [("a", "b"), ("b", "a")]
    assert in_every_order((x, y), table([x, y], values), eq(values, ((1, 2), (4, 3))), x < y) == [
        (1, 2)
    ]


def test_domains_that_are_implied():
    assert run(0, x, 3 * x + 1 == 22) == (7,)
    assert run(0, x, x > 2, x <= 5) == (3, 4, 5)
    assert run(0, z, domain([x, y], (2, 3)), z == x * y) == (4, 6, 9)
    assert run(3, x, x > 10, primeo(x)) == (11, 13, 17)
    assert run(0, y, eq(x, 1.5), y == 2 * x) == (3.0,)


def test_a_variable_without_a_domain_is_named():
    with pytest.raises(InputError, match=r"y has no domain; add domain\(y"):
        run(0, x, domain(x, range(3)), x < y)


def test_an_objective_looks_at_every_branch_and_every_goal():
    goals = lany(domain(x, range(50, 60)), domain(x, range(24, 35))), primeo(x)
    assert in_every_order(x, *goals, minimise(x)) == [29]
    assert in_every_order(x, *goals, maximise(x)) == [59]
    assert run(0, x, domain(x, range(-3, 4)), maximise(x * x)) == (-3, 3)
    assert run(0, x, domain(x, range(-3, 4)), maximise(x * x), maximise(x)) == (3,)
    assert run(0, x, domain(x, range(3)), x > 5, minimise(x)) == ()
    with pytest.raises(InputError, match="give them to run itself"):
        run(0, x, domain(x, range(3)), lany(minimise(x), x == 1))


def test_answers_come_lazily():
    cells = unknowns(30)
    answers = run(None, cells, domain(cells, range(10)), sum(cells) == 100)
    assert sum(next(answers)) == 100


def test_running_out_of_budget_is_not_no():
    cells = unknowns(12)
    with pytest.raises(BudgetError, match="max_steps"):
        run(1, cells, domain(cells, range(9)), predicate(lambda *_: False, cells), max_steps=5000)


def test_two_unknowns_of_one_name_are_two():
    a, b = unknown("a"), unknown("a")
    assert run(0, (a, b), domain([a, b], range(2)), a != b) == ((0, 1), (1, 0))


def test_an_unknown_serves_wherever_a_variable_does():
    assert run(0, x, divo(6, x, 3)) == (2,)
    assert Term("f", (x,)) == Term("f", (x,)) != Term("f", (y,)) != Term("f", (1,))
