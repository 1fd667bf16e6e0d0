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


@pytest.mark.parametrize("items", [(), [], (1,)])
def test_nullo(items):
    expected = kanren.run(0, True, kanren.goals.nullo(items))
    assert logic.run(0, True, logic.nullo(items)) == expected


def test_everyg_and_goaleval():
    def holds_x(items):
        return logic.membero(x, items)

    assert logic.run(0, x, logic.everyg(holds_x, [(1, 2), (2, 3)])) == (2,)
    goal = (kanren.eq, x, 1)
    assert list(logic.goaleval(goal)({})) == list(kanren.core.goaleval(goal)({}))
