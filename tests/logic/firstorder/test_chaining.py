"""Forward chaining, backward chaining and resolution give the same answers."""

import random

import networkx as nx
import pytest

from peaslab.common import BudgetError, InputError
from peaslab.logic.firstorder import backward_chain, forward_chain, prove

WEST = """
    American(x) & Weapon(y) & Sells(x, y, z) & Hostile(z) => Criminal(x)
    exists x Owns(Nono, x) & Missile(x)
    Missile(x) & Owns(Nono, x) => Sells(West, x, Nono)
    Missile(x) => Weapon(x)
    Enemy(x, America) => Hostile(x)
    American(West); Enemy(Nono, America)
"""
chaining = pytest.mark.parametrize("method", [forward_chain, backward_chain])


@pytest.mark.parametrize("method", [forward_chain, backward_chain, prove])
def test_west_is_a_criminal(method):
    result = method(WEST, "Criminal(x)")
    assert result.answers == [{"x": "West"}] and not result.answers_cut_short
    assert method(WEST, "Criminal(West)").holds and not method(WEST, "Criminal(Nono)").holds


@chaining
def test_the_proof_is_the_textbooks(method):
    result = method(WEST, "Criminal(x)")
    assert {step.clause for step in result.steps if step.rule == "modus ponens"} == {
        *("Weapon(Sk1)", "Sells(West, Sk1, Nono)", "Hostile(Nono)"),
        *("Criminal(West)", "Answer(West)"),
    }


@pytest.mark.parametrize("method", [forward_chain, backward_chain, prove])
def test_paths_agree_with_networkx(method):
    for seed in range(8):
        graph = nx.gnp_random_graph(7, 0.2, seed, directed=True)
        facts = [f"Link({a}, {b})" for a, b in graph.edges]
        rules = "Link(x, y) => Path(x, y); Link(x, y) & Path(y, z) => Path(x, z)"
        result = method([rules, facts], "Path(0, x)")
        expected = {b for a, b in nx.transitive_closure(graph).edges if a == 0}
        assert {int(answer["x"]) for answer in result.answers} == expected
        assert result.holds == bool(expected) and not result.answers_cut_short


@chaining
def test_agrees_with_resolution_on_generated_rules(method):
    rng, verdicts = random.Random(0), []

    def atom(terms):
        return f"{rng.choice('PQR')}({rng.choice(terms)}, {rng.choice(terms)})"

    for _ in range(40):
        sentences = [atom(["A", "B", "C", "x", "F(x)"]) for _ in range(3)]
        sentences += ["{} & {} => {}".format(*(atom("xyzA") for _ in range(3))) for _ in range(3)]
        query = atom("ABx")
        try:
            verdicts.append(method(sentences, query, max_steps=10_000).holds)
        except BudgetError:
            continue
        assert verdicts[-1] == prove(sentences, query).holds, (sentences, query)
    assert min(verdicts.count(True), verdicts.count(False)) > 5


@chaining
def test_recursion_neither_hangs_nor_gives_a_false_no(method):
    left = "Path(x, y) & Link(y, z) => Path(x, z); Link(x, y) => Path(x, y); Link(A, B); Link(B, C)"
    assert method(left, "Path(A, C)")
    adding = "Sum(0, x, x); Sum(x, y, z) => Sum(S(x), y, S(z))"
    assert method(adding, "Sum(S(S(0)), S(0), z)", max_answers=1).answers == [{"z": "S(S(S(0)))"}]
    with pytest.raises(BudgetError):
        method("P(A); P(x) => P(F(x)); Q(F(x)) => Q(x)", "Q(A)", max_steps=50_000)


@chaining
@pytest.mark.parametrize(
    ("premises", "query", "message"),
    [
        ("P(A) | Q(A)", "P(A)", "exactly one positive literal"),
        ("A = B; P(A)", "P(B)", "cannot reason about ="),
        ("P(A)", "~P(B)", "made of atoms"),
    ],
)
def test_what_chaining_cannot_decide_is_refused(method, premises, query, message):
    with pytest.raises(InputError, match=message):
        method(premises, query)


@chaining
def test_a_goal_that_many_rules_need_is_proved_once(method):
    rules = [f"P{n}(x) & P{n // 2}(x) => P{n + 1}(x)" for n in range(100)]
    result = method([*rules, "P0(A)"], "P100(A)", max_steps=100_000)
    assert result.holds and sum(step.rule == "modus ponens" for step in result.steps) <= 101


def test_both_directions_give_the_same_answers_on_generated_rules():
    rng, found = random.Random(3), 0

    def atom(names, terms):
        return f"{rng.choice(names)}({rng.choice(terms)}, {rng.choice(terms)})"

    for _ in range(60):
        sentences = [atom("PQ", "ABC") for _ in range(8)]
        for head, below in ("R", "PQ"), ("R", "PQ"), ("S", "PR"), ("S", "QR"), ("T", "RS"):
            body = [f"{rng.choice(below)}(x, y)", atom(below, "xyAB"), atom(below, "xyz")]
            sentences.append(f"{' & '.join(body)} => {atom(head, 'xxy')}")
        query = f"{rng.choice('ST')}(x, y)"
        forward, backward = (m(sentences, query).answers for m in (forward_chain, backward_chain))
        assert sorted(map(str, forward)) == sorted(map(str, backward)), sentences
        found += bool(forward)
    assert found > 15
