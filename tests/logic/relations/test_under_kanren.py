"""The primes and the zebra, made of our goals and searched by plain `kanren.run`."""

import kanren
import pytest

from benchmarks.bench_logic import zebra
from peaslab import logic
from peaslab.logic import addo, membero, primeo, var


def test_primes():
    p, q = var(), var()
    assert kanren.run(6, p, primeo(p)) == (2, 3, 5, 7, 11, 13)
    assert set(kanren.run(0, p, membero(p, range(20, 32)), primeo(p))) == {23, 29, 31}
    assert kanren.run(3, (p, q), primeo(p), addo(p, 2, q), primeo(q)) == ((3, 5), (5, 7), (11, 13))


def test_the_zebra(monkeypatch):
    expected = zebra(logic)
    monkeypatch.setattr(logic, "run", kanren.run)
    (street,) = zebra(logic)
    assert street[3] == ("German", "Prince", "coffee", "zebra", "green")
    assert (street,) == expected


@pytest.mark.slow
def test_the_zebra_with_kanren_choosing_among_our_goals(monkeypatch):
    expected = zebra(logic)
    monkeypatch.setattr(logic, "run", kanren.run)
    monkeypatch.setattr(logic, "lall", lambda *goals: (kanren.core.lallgreedy, *goals))
    assert zebra(logic) == expected
