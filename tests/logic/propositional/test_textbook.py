"""The plain algorithms, against truth tables and as the oracle for PySAT."""

import random

import pytest

from peaslab.common import BudgetError, InputError
from peaslab.logic.propositional import (
    Cnf,
    PropositionalKB,
    dpll,
    entails,
    forward_chain,
    truth_table,
    walksat,
)


def three_sat(rng, variables, ratio):
    clauses = [rng.sample(range(1, variables + 1), 3) for _ in range(int(ratio * variables))]
    return Cnf(variables, tuple(tuple(v * rng.choice([1, -1]) for v in c) for c in clauses))


def satisfies(model, cnf):
    return all(any(model[f"x{abs(v)}"] == (v > 0) for v in clause) for clause in cnf.clauses)


def test_dpll_agrees_with_truth_tables():
    rng = random.Random(0)
    problems = [three_sat(rng, 7, 5) for _ in range(40)]
    verdicts = [bool(dpll(cnf)) for cnf in problems]
    assert verdicts == [truth_table(cnf).satisfiable for cnf in problems]
    assert set(verdicts) == {True, False}


def test_pysat_agrees_with_dpll():
    rng, answers = random.Random(1), set()
    for _ in range(25):
        cnf = three_sat(rng, 25, 4.2)
        found = dpll(cnf)
        assert (cnf.solve() is not None) == PropositionalKB(cnf).satisfiable() == bool(found)
        if found:
            assert satisfies(found.model, cnf)
            expected = False if not dpll([cnf, "x1"]) else True if not dpll([cnf, "~x1"]) else None
            assert PropositionalKB(cnf).ask("x1") is expected
            answers.add(expected)
    assert answers == {True, False, None}


def test_the_trace_shows_both_guesses_and_the_dead_ends():
    assert str(dpll(["P <=> Q", "P ^ Q"], trace=True)).splitlines() == [
        "P = true  (guess)",
        "  Q = false  (unit clause; a clause is now false)",
        "P = false  (second guess)",
        "  Q = false  (unit clause; a clause is now false)",
        "There is no model.",
    ]
    assert dpll([]).model == {} and dpll("false").model is None


def test_walksat_finds_models_and_repeats_itself():
    rng = random.Random(2)
    for seed in range(5):
        cnf = three_sat(rng, 60, 3.3)
        found = walksat(cnf, seed=seed, trace=True)
        assert satisfies(found.model, cnf) and found == walksat(cnf, seed=seed, trace=True)


def test_running_out_is_not_taken_for_no_model():
    with pytest.raises(BudgetError, match="max_flips"):
        walksat(["P", "~P"], max_flips=50)
    with pytest.raises(BudgetError, match="max_steps"):
        dpll(three_sat(random.Random(3), 40, 5), max_steps=5)
    with pytest.raises(InputError, match="probability"):
        walksat("P", p=2)


def test_forward_chaining_agrees_with_entailment():
    rng, verdicts = random.Random(4), set()
    for _ in range(60):
        rules = rng.sample("ABCDEFG", 2)
        rules += ["{} & {} => {}".format(*rng.choices("ABCDEFG", k=3)) for _ in range(12)]
        verdicts.add(verdict := forward_chain(rules, "G").holds)
        assert verdict == entails(rules, "G")
    assert verdicts == {True, False}
    with pytest.raises(InputError, match=r"one positive literal, unlike A \| B"):
        forward_chain("A | B", "A")
