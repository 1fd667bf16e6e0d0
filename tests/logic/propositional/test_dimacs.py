import itertools
import random

import pytest
from hypothesis import given, strategies as st

from peaslab.common import InputError
from peaslab.logic.propositional import Cnf, PropositionalKB, resolution
from peaslab.logic.propositional.sat import Sat

CLEAN = "p cnf 3 3\n1 -2 0\n2 3 0\n-1 0\n"


def brute_force(variables, clauses):
    models = itertools.product(*((-v, v) for v in range(1, variables + 1)))
    return [model for model in models if all(set(model).intersection(c) for c in clauses)]


@pytest.mark.parametrize(
    "text",
    [
        "c from SATLIB\nc\np cnf 3  3 \n 1 -2 0\n2 3 0\n-1 0\n%\n0\n\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper().replace(" ", "\t"),
        CLEAN.replace(" ", ","),
        "\n\np cnf 3 3\n1\n-2 0 2 3\nc between\n0 -1",
        CLEAN + "0\n",
    ],
)
def test_files_as_they_are_really_saved_read_the_same(text, tmp_path):
    (tmp_path / "a.cnf").write_bytes(text.encode())
    assert Cnf.from_file(tmp_path / "a.cnf") == Cnf(3, ((1, -2), (2, 3), (-1,)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected 'p cnf"),
        ("c fine\n1 2 0\n", "line 2: expected 'p cnf"),
        ("p edge 3 3\n", "found 'p edge 3 3'"),
        (CLEAN.replace("-1 0\n", ""), "line 1: the header says 3 clauses but there are 2"),
        (CLEAN + "3 0\n", "but there are 4"),
        (CLEAN.replace("2 3", "2 4"), "line 3: .* 4 is out of range"),
        (CLEAN.replace("2 3", "2 x"), "line 3: 'x' is not a whole number"),
        ("p cnf 999999999999 0", "over the limit"),
    ],
)
def test_a_bad_file_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        Cnf.from_text(text)


def test_a_bad_literal_is_named():
    with pytest.raises(InputError, match="0 is not a literal"):
        Cnf(2, ((1, 0),))


def test_models_and_conflicts_equal_brute_force():
    rng, unsatisfiable = random.Random(0), 0
    for _ in range(60):
        clauses = tuple(
            tuple(rng.choice((-1, 1)) * rng.randint(1, 5) for _ in range(rng.randint(1, 3)))
            for _ in range(rng.randint(0, 14))
        )
        cnf, expected = Cnf(6, clauses), brute_force(6, clauses)
        assert Cnf.from_text(cnf.to_text()) == cnf
        assert sorted(cnf.models()) == expected
        assert PropositionalKB(cnf).satisfiable() == bool(expected) != resolution(cnf).proved
        core = [clauses[place] for place in cnf.conflict()]
        assert bool(brute_force(5, core)) == bool(expected)
        assert all(brute_force(5, core[:at] + core[at + 1 :]) for at in range(len(core)))
        unsatisfiable += not expected
    assert 10 < unsatisfiable < 50


def test_no_clauses_and_the_empty_clause():
    assert list(Cnf.from_text("p cnf 0 0").models()) == [()]
    empty = Cnf.from_text("p cnf 1 2\n1 0\n0\n")
    assert empty.solve() is None and empty.conflict() == [1]


@given(st.lists(st.sampled_from(["1", "-2", "0", "3", "-", "c", "%", "\n", " ", "p cnf 2 1\n"])))
def test_any_text_is_read_or_refused(pieces):
    try:
        cnf = Cnf.from_text("p cnf 2 1\n" + "".join(pieces))
    except InputError:
        return
    assert sorted(cnf.models()) == brute_force(2, cnf.clauses)


def test_larger_conflicts_are_minimal():
    rng = random.Random(1)
    for _ in range(20):
        picks = (rng.sample(range(1, 21), rng.choice((2, 3, 3))) for _ in range(130))
        clauses = tuple(tuple(rng.choice((-v, v)) for v in pick) for pick in picks)
        core = tuple(clauses[place] for place in Cnf(20, clauses).conflict())
        assert core and Cnf(20, core).solve() is None
        assert all(Cnf(20, core[:at] + core[at + 1 :]).solve() for at in range(len(core)))


def test_a_long_conflict_does_not_take_a_search_for_each_clause(monkeypatch):
    searches, solve = [], Sat.solve
    monkeypatch.setattr(Sat, "solve", lambda *args: searches.append(1) or solve(*args))
    clauses = ((1,), *((-n, n + 1) for n in range(1, 2000)), (-2000,))
    assert Cnf(2000, clauses).conflict() == list(range(2001)) and len(searches) < 5
