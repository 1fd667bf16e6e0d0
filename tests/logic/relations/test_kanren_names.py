"""The smaller names that kanren programs use, each beside kanren's own."""

import kanren
import kanren.arith
import kanren.core
import kanren.goals
import pytest

from peaslab import logic

x = logic.var()


@pytest.mark.parametrize(("ours", "theirs"), [("leo", "lte"), ("geo", "gte")])
def test_comparisons(ours, theirs):
    compare = getattr(kanren.arith, theirs)
    expected = [n for n in (1, 2, 3) if kanren.run(1, x, compare(n, 2))]
    found = logic.run(0, x, getattr(logic, ours)(x, 2), logic.membero(x, (1, 2, 3)))
    assert list(found) == expected


@pytest.mark.parametrize("items", [(), [], None, (1,)])
def test_nullo(items):
    expected = kanren.run(0, True, kanren.goals.nullo(items))
    assert logic.run(0, True, logic.nullo(items)) == expected


def test_everyg_and_goaleval():
    def holds_x(items):
        return logic.membero(x, items)

    assert logic.run(0, x, logic.everyg(holds_x, [(1, 2), (2, 3)])) == (2,)
    goal = (kanren.eq, x, 1)
    assert list(logic.goaleval(goal)({})) == list(kanren.core.goaleval(goal)({}))


def test_unify_has_the_occurs_check_and_kanrens_form():
    assert logic.unify(x, ("f", x), {}) is False
    assert logic.unify((x, 2), (1, 2), {}) == logic.unify(x, 1) == {x: 1}
    assert logic.unify(x, 2, {x: 1}) is False
    with logic.variables("x"):
        assert logic.unify("x", 1, {}) == {"x": 1}
        assert list(logic.goaleval((kanren.eq, "x", 1))({})) == [{"x": 1}]


def test_conso_keeps_a_subclass_of_tuple():
    class Row(tuple):
        pass

    (whole,) = logic.run(0, x, logic.conso(1, Row((2, 3)), x))
    assert (type(whole), whole) == (Row, (1, 2, 3))


def test_a_list_that_never_comes_is_an_early_goal():
    y = logic.var()
    for goal in (logic.membero(x, y), logic.lany((logic.membero, x, y), (logic.eq, x, 2))):
        with pytest.raises(logic.EarlyGoalError, match=r"membero\(_1, _2\) needs a value"):
            logic.run(0, x, goal)
    assert logic.run(0, x, logic.eq(x, 1), logic.noto(logic.membero(x, y))) == ()


@pytest.mark.parametrize("run", [kanren.run, logic.run])
@pytest.mark.parametrize("lall", [kanren.lall, kanren.core.lallfirst])
def test_kanrens_conjunctions_put_off_our_membero(run, lall):
    y = logic.var()
    assert run(0, x, lall((logic.membero, x, y), (logic.eq, y, (1, 2)))) == (1, 2)
