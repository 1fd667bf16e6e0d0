from itertools import product
from random import Random

import pytest

from peaslab.experiments.grading import check_formula, check_function


def formulas(seed):
    """Random lists of clauses over one to five symbols, the shortest first."""
    rng, found = Random(seed), []
    for size in [1, 2, 3, 4, 5] * 60:
        lengths = [rng.randint(1, min(size, 3)) for _ in range(rng.randint(0, 3 * size))]
        picks = [rng.sample(range(1, size + 1), length) for length in lengths]
        found.append([[rng.choice([x, -x]) for x in symbols] for symbols in picks])
    return sorted(found, key=lambda clauses: len(repr(clauses)))


def is_model(literals, clauses):
    is_sound = not any(-literal in literals for literal in literals)
    return is_sound and all(any(x in literals for x in clause) for clause in clauses)


def models(clauses):
    every = map(set, product(*([x, -x] for x in range(1, 6))))
    return [literals for literals in every if is_model(literals, clauses)]


@pytest.mark.hidden
@pytest.mark.parametrize("sentence", ["BREEZE", "CAUTION", "ONE_PIT"])
def test_the_sentence_means_what_the_english_does(student, sentence):
    check_formula(getattr(student, sentence), getattr(pytest.importorskip("solution"), sentence))


@pytest.mark.points(3)
def test_dpll_finds_a_model_if_there_is_one(student):
    for clauses in formulas(0):
        found = student.dpll([list(clause) for clause in clauses])
        if found is None:
            assert not models(clauses), f"dpll({clauses}) returned None, but there is a model."
        else:
            assert is_model(found, clauses), f"dpll({clauses}) returned {found}, which is no model."


@pytest.mark.points(2)
def test_dpll_follows_a_chain_of_sixty_implications(student):
    chain = [[-x, x + 1] for x in range(1, 61)]
    assert student.dpll([*chain, [1], [-61]]) is None, "It found a model, but there is none."
    found = student.dpll([*chain, [1]])
    assert found == set(range(1, 62)), "In the only model, all 61 symbols are true."


@pytest.mark.points(2)
def test_entails_agrees_with_the_truth_table(student):
    def in_every_model(clauses, literal):
        return all(literal in model for model in models(clauses))

    inputs = [(clauses, literal) for clauses in formulas(1) for literal in (1, -2)]
    check_function(student.entails, in_every_model, inputs)
