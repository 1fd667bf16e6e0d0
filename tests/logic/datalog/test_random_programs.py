"""Seeded random programs give the same answers as a naive evaluator, as their facts change."""

import itertools
import operator
import random

import pytest

from benchmarks.programs import (
    CONSTANTS,
    random_fact,
    random_program,
    random_query,
    random_rule,
    text_of,
)
from peaslab.logic import KnowledgeBase
from peaslab.logic.rules import program as program_module

TESTS = {"<": operator.lt, "\\=": operator.ne, "=": operator.eq}


def naive(facts, layers):
    """Try every value of every variable in every rule, layer by layer, until nothing is new."""
    known = set(facts)

    def holds(literal, values):
        kind, name, args = literal
        args = tuple(values.get(arg, arg) for arg in args)
        if kind == "test":
            return TESTS[name](*args)
        rows = itertools.product(*(CONSTANTS if arg == "_" else [arg] for arg in args))
        return any((name, row) in known for row in rows) == (kind == "atom")

    for rules in layers:
        before = None
        while before != len(known):
            before = len(known)
            for (name, args), body in rules:
                names = sorted({a for _, _, used in body for a in used if str(a).isupper()})
                for chosen in itertools.product(CONSTANTS, repeat=len(names)):
                    values = dict(zip(names, chosen, strict=True))
                    if all(holds(literal, values) for literal in body):
                        known.add((name, tuple(values.get(arg, arg) for arg in args)))
    return known


def expected(known, name, args):
    found = set()
    for row in (row for other, row in known if other == name):
        values = {}
        pairs = zip(args, row, strict=True)
        if all(v == (values.setdefault(a, v) if isinstance(a, str) else a) for a, v in pairs):
            found.add(tuple(values.items()))
    return sorted(found)


def leaves_hold(proof, facts):
    told = {text_of(*fact) for fact in facts}
    return all(node.conclusion in told for node in proof.nodes() if node.reason == "fact")


@pytest.mark.parametrize("engine", ["usual", "tabled", "no evaluator", "tabled, no evaluator"])
@pytest.mark.parametrize("seed", range(20))
def test_answers_match_a_naive_evaluator(seed, engine, monkeypatch):
    if "no evaluator" in engine:
        monkeypatch.setattr(program_module, "MAX_LAYERS", 0)
    check(f"{engine}{seed}", "tabled" in engine)


def check(seed, tabled):
    rng = random.Random(seed)
    program = random_program(rng)
    kb, facts = KnowledgeBase.from_text(program.text), set(program.facts)
    for name, arity in program.arities.items():
        if tabled and name[0] == "p":
            kb.tell(f":- table {name}/{arity}.")
    queries = [random_query(rng, program) for _ in range(6)]
    for _ in range(5):
        known = naive(facts, program.layers)
        for name, args in rng.sample(queries, 5):
            query = text_of(name, args)
            found = sorted(tuple(answer.items()) for answer in kb.ask(query))
            assert found == expected(known, name, args), f"{program.text}\n{query}"
        proof, failure = kb.why(query), kb.why_not(query)
        assert (proof is not None, failure is None) == (bool(found), bool(found))
        assert proof is None or leaves_hold(proof, facts)
        for _ in range(rng.randint(1, 4)):
            if facts and rng.random() < 0.5:
                facts.remove(fact := rng.choice(sorted(facts)))
                assert kb.retract(text_of(*fact)) == 1
            else:
                facts.add(fact := random_fact(rng, program.arities))
                kb.tell(text_of(*fact))
    assert KnowledgeBase.from_text(kb.to_text()) == kb


def special_rule(rng, arities, name, lower, peers):
    """Often a rule that only renames a table, or one that tests a whole row."""
    names = tuple("XYZ"[: arities[name]])
    alike = [other for other in lower if arities[other] == arities[name]]
    if alike and rng.random() < 0.4:
        source = "atom", rng.choice(alike), tuple(rng.sample(names, len(names)))
        return (name, names), [source]
    head, body = random_rule(rng, arities, name, lower, peers)
    bound = [a for kind, _, args in body if kind == "atom" for a in args]
    if bound and rng.random() < 0.5:
        other = rng.choice(lower)
        body.append((rng.choice(["atom", "not"]), other, (*rng.choices(bound, k=arities[other]),)))
    return head, body


@pytest.mark.parametrize("seeds", [range(16), pytest.param(range(16, 400), marks=pytest.mark.slow)])
def test_the_same_with_renamed_tables_and_every_shortcut_taken_early(seeds, monkeypatch):
    monkeypatch.setattr("benchmarks.programs.random_rule", special_rule)
    monkeypatch.setattr("peaslab.logic.prolog.database.FEW_CLAUSES", 0)
    monkeypatch.setattr("peaslab.logic.prolog.machine.SLICE", 5)
    monkeypatch.setattr("peaslab.logic.rules.bulk.is_due", lambda *_: True)
    for seed in seeds:
        monkeypatch.setattr("peaslab.logic.datalog.evaluator.MANY_KEYS", [1, 100][seed // 2 % 2])
        check(seed, tabled=seed % 2)


@pytest.mark.parametrize("table", ["", ":- table p/2."])
@pytest.mark.parametrize(
    ("goals", "test"),
    [
        ("X < Z", lambda x, y, z: x < z),
        ("Z - 2 >= X + Y - 9", lambda x, y, z: z - 2 >= x + y - 9),
        ("Z =\\= 3, 2 * Y > Z", lambda x, y, z: z != 3 and 2 * y > z),
        ("W is Z - X, W =< -1", lambda x, y, z: z - x <= -1),
        ("Z + Z =:= X - -1", lambda x, y, z: 2 * z == x + 1),
    ],
)
def test_arithmetic_in_long_queries_takes_whole_numbers_and_decimals(goals, test, table):
    rng, values = random.Random(0), [*range(25), 2.5, 7.25]
    edges = {(rng.choice(values), rng.choice(values)) for _ in range(300)}
    kb = KnowledgeBase.from_text(f"{table} p(X, Z) :- e(X, Y), e(Y, Z), {goals}.")
    kb.tell_rows("e", sorted(edges))
    for _ in range(2):
        right = {(x, z) for x, y in edges for w, z in edges if y == w and test(x, y, z)}
        assert {tuple(answer.values()) for answer in kb.ask("p(X, Z)")} == right
        kb.retract("e({}, {})".format(*edges.pop()))
