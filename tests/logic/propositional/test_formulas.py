"""Every route from a formula to its meaning agrees with evaluating it model by model."""

import copy
import itertools
import pickle
import random
import subprocess
import sys

import pytest
import sympy
from hypothesis import given, strategies as st

from peaslab.common import BudgetError, InputError
from peaslab.logic.propositional import (
    Cnf,
    PropositionalKB,
    Vocabulary,
    entails,
    parse,
    resolution,
    to_cnf,
    truth_table,
)

NAMES = "ABCDE"
MODELS = [dict(zip(NAMES, row, strict=True)) for row in itertools.product((False, True), repeat=5)]
EVERY_SYMBOL = " & ".join(f"({name} | ~{name})" for name in NAMES)


def random_formula(rng, depth=3, wide=True):
    """The same formula twice: as our text, and as Python."""
    if depth == 0 or rng.random() < 0.15:
        name = rng.choice([*NAMES * 4, "True", "False"])
        return name, name
    op = rng.choice(["~", "&", "|", "^", "=>", "<=", "<=>", "atleast", "atmost", "exactly"])
    if op.isalpha():
        size = rng.choice([0, 1, 3, 4, 12] if wide else [2, 3])
        parts = [random_formula(rng, min(depth - 1, wide)) for _ in range(size)]
        count, sign = rng.randint(0, size + 1), {"atleast": ">=", "atmost": "<="}.get(op, "==")
        text = ", ".join([str(count), *(ours for ours, _ in parts)])
        return f"{op}({text})", f"(sum([{', '.join(py for _, py in parts)}]) {sign} {count})"
    size = rng.randint(2, 3) if op in "&|^" else 2
    ours, python = zip(*(random_formula(rng, depth - 1, wide) for _ in range(size)), strict=True)
    if op == "~":
        return f"~{ours[0]}", f"(not {python[0]})"
    sign = {"=>": "<=", "<=": ">=", "<=>": "=="}.get(op, op)
    return "(" + f" {op} ".join(ours) + ")", "(" + f" {sign} ".join(python) + ")"


def meaning(python):
    code = compile(python, "formula", "eval")
    return [bool(eval(code, {}, model)) for model in MODELS]


def column(formula):
    return [row[-1] for row in truth_table(EVERY_SYMBOL, formula)]


@pytest.mark.parametrize("seed", range(4))
def test_tables_printing_and_models_agree_with_python(seed):
    rng = random.Random(seed)
    for _ in range(40):
        text, python = random_formula(rng)
        values = meaning(python)
        assert column(text) == values, text
        assert column(str(parse(text))) == values, text
        found = [tuple(m[n] for n in NAMES) for m in PropositionalKB([EVERY_SYMBOL, text]).models()]
        assert sorted(found) == [tuple(m.values()) for m in itertools.compress(MODELS, values)]
        written = Cnf.from_formulas([EVERY_SYMBOL, text])
        assert len(list(written.models())) == sum(values)
        assert (Cnf.from_text(written.to_text()).solve() is not None) == any(values)


def test_normal_form_and_sympy_keep_the_meaning():
    rng = random.Random(5)
    for _ in range(60):
        text, python = random_formula(rng, 2, wide=False)
        normal = to_cnf(text)
        assert column(normal) == meaning(python), text
        assert sympy.logic.boolalg.is_cnf(normal.to_sympy())
        assert column(parse(text).to_sympy()) == meaning(python), text


def test_three_answers_and_minimal_proofs_agree_with_python():
    rng, vocabulary, answers = random.Random(6), Vocabulary(), set()
    for _ in range(40):
        kb, possible = PropositionalKB(vocabulary=vocabulary), [True] * len(MODELS)
        while any(possible):
            query, python = random_formula(rng, 2)
            values = set(itertools.compress(meaning(python), possible))
            answers.add(answer := kb.ask(query))
            assert answer is (values.pop() if len(values) == 1 else None)
            if answer:
                facts = kb.why(query).facts
                assert entails(facts, query)
                for spared in range(len(facts)):
                    assert not entails(facts[:spared] + facts[spared + 1 :], query)
            text, python = random_formula(rng, 2)
            kb.tell(text)
            possible = [a and b for a, b in zip(possible, meaning(python), strict=True)]
        assert not kb.satisfiable() and not truth_table(kb.conflict()).satisfiable
    assert answers == {True, False, None}


def test_resolution_is_complete_and_each_step_is_sound():
    rng, outcomes = random.Random(7), set()
    for _ in range(80):
        texts, pythons = zip(*(random_formula(rng, 2, wide=False) for _ in range(4)), strict=True)
        follows = all(meaning(f"({' & '.join(pythons[1:])}) <= {pythons[0]}"))
        proof = resolution(texts[1:], texts[0])
        outcomes.add(proof.proved)
        assert proof.proved == follows == entails(texts[1:], texts[0])
        assert follows == any(str(step.clause) == "false" for step in proof.steps)
        for step in proof.steps:
            before = [proof.steps[number - 1].clause for number in step.parents]
            given = {"premise": texts[1:], "negated conclusion": [f"~{texts[0]}"]}
            assert all(number < step.number for number in step.parents)
            assert entails(given.get(step.source, before), step.clause)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "text",
    [
        "¬P ∧ Q ∨ R → S ↔ T",
        "not P and Q or R implies S iff T",
        "NOT P AND Q OR R -> S <-> T",
        "\ufeff!P&&Q||R==>S==T  # a comment",
        "-P /\\ Q\r\n  \\/ R >> S <=> T",
        "(S <= ((~P) & Q) | R) <=> T",
    ],
)
def test_every_spelling_reads_the_same(text):
    assert parse(text) == parse("((((~P) & Q) | R) => S) <=> T")


def test_a_text_has_a_sentence_to_a_line():
    kb = PropositionalKB("# rules\r\nP =>\n  Q\n(R | S)\n  & T; -U\n\n")
    assert kb.sentences == tuple(map(parse, ["P => Q", "(R | S) & T", "~U"]))
    with pytest.raises(InputError, match="line 2, column 3"):
        kb.tell("P\nQ R")


def test_sympy_and_text_name_the_same_symbols():
    p, q, r = sympy.symbols("P Q R")
    kb = PropositionalKB([p >> q, "P"])
    assert kb.ask(q) and kb.ask("Q") and kb.ask(~p) is False and kb.ask(r) is None
    assert truth_table(sympy.Equivalent(p, q, r)).count == 2
    assert entails([sympy.ITE(p, q, r), ~p], r)
    assert not entails(sympy.Dummy("d"), sympy.Dummy("d"))
    assert entails("Pit[1, 2]", "Pit[1,2]")
    with pytest.raises(InputError, match="not a propositional formula"):
        kb.tell(p > 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P & ", "column 4: .* found the end"),
        ("P Q", "column 3: .* a connective"),
        ("(P |\n Q $", r"line 2, column 4: .* found '\$'"),
        ("P => Q => R", "column 8: .* add brackets"),
        ("Pit(1,2)", r"Pit\[1,2\]"),
        ("Man(Socrates)", "use peaslab.logic.firstorder"),
        ("forall x P", "use peaslab.logic.firstorder"),
        ("∃x (P & Q)", "use peaslab.logic.firstorder"),
        ("Hesperus = Venus", "use peaslab.logic.firstorder"),
        ("exactly(A, B)", "expected a number"),
        ("", "expected a symbol"),
        ("(" * 100_000, "nested more than 100"),
        ("~" * 100_000 + "P", "nested more than 100"),
        (None, "not a formula"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_formula_is_named_and_nothing_is_added(text, message):
    kb = PropositionalKB("A")
    with pytest.raises(InputError, match=message):
        kb.tell("B", text)
    assert kb.ask("B") is None and len(kb.sentences) == 1


@given(st.lists(st.sampled_from([*"AB()~&|^,1[]#\n é", "=>", "<=>", "exactly(", "true"])))
def test_any_text_is_read_or_refused(pieces):
    try:
        formula = parse("".join(pieces))
    except InputError:
        return
    assert parse(str(formula)) == formula


def test_a_contradiction_is_reported_rather_than_proving_everything():
    kb = PropositionalKB(["P => Q", "R", "P", "~Q"])
    with pytest.raises(InputError, match=r"cannot all hold.*: P => Q; P; ~Q\.$"):
        kb.ask("R")
    assert entails(kb.sentences, "anything")


def test_a_proof_uses_only_what_was_known_at_the_time():
    kb = PropositionalKB(["P => Q", "R", "P"])
    proof = kb.why("Q")
    kb.tell("Q")
    assert str(proof) == "Q because\n  P => Q\n  P"
    assert proof.resolution().proved and kb.why("S") is None


def test_a_copy_of_a_base_goes_its_own_way():
    kb = PropositionalKB("P => Q")
    for other in (copy.copy(kb), copy.deepcopy(kb), pickle.loads(pickle.dumps(kb))):
        other.tell("P")
        assert other.ask("Q") is True and kb.ask("Q") is None


def test_formulas_with_huge_normal_forms_are_still_decided():
    pairs = " | ".join(f"(A{i} & B{i})" for i in range(200))
    nested = "".join(f"(P{i} <=> " for i in range(90)) + "Q" + ")" * 90
    assert entails([pairs, *(f"~A{i}" for i in range(199))], "B199")
    assert entails([nested, *(f"P{i}" for i in range(90))], "Q")
    crowd = ", ".join(f"P{i}" for i in range(300))
    assert entails([f"exactly(40, {crowd})", *(f"P{i}" for i in range(40))], "~P299")
    for formula in (pairs, nested):
        with pytest.raises(BudgetError, match="max_clauses"):
            to_cnf(formula, max_clauses=1000)
    with pytest.raises(InputError, match="limit of 20"):
        truth_table(pairs)


def test_running_out_is_never_an_answer():
    holes = [[f"P{bird}_{hole}" for hole in range(6)] for bird in range(7)]
    rules = [" | ".join(row) for row in holes]
    rules += [f"atmost(1, {', '.join(hole)})" for hole in zip(*holes, strict=True)]
    assert entails(rules, "false")
    with pytest.raises(BudgetError, match="max_conflicts"):
        entails(rules, "false", max_conflicts=5)
    with pytest.raises(BudgetError, match="max_conflicts"):
        Cnf.from_formulas(rules).solve(max_conflicts=5)
    with pytest.raises(BudgetError, match="max_clauses"):
        resolution(rules, max_clauses=500)
    with pytest.raises(BudgetError, match="max_models"):
        list(PropositionalKB("A | B").models(max_models=2))


def test_text_formulas_do_not_import_sympy():
    script = (
        "import sys; from peaslab.logic.propositional import entails;"
        "assert entails('P & Q', 'P') and 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
