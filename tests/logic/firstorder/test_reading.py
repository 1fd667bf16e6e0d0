"""Both syntaxes, the stages of the normal form, and unification."""

import json

import pytest
from hypothesis import given, strategies as st

from peaslab.common import BudgetError, InputError
from peaslab.logic import propositional
from peaslab.logic.firstorder import ProofProblem, parse, prove, to_cnf, unify

SOCRATES = "forall x Man(x) => Mortal(x)\nMan(Socrates)\ntherefore Mortal(y)\n"


def status(text, **options):
    problem = ProofProblem.from_text(text, **options)
    return prove(problem.premises, problem.conclusion).status


@pytest.mark.parametrize(
    "text",
    [
        "∀x∀y [P(x) ∧ x ≠ y → ∃z R(y, z)]",
        "forall x forall y P(x) and x != y implies exists z R(y,z)",
        "all x. all y. (P(x) & -(x = y) -> exists z. R(y, z))",
        "\ufeffFor all x: for all y: P (x) & ~x = y =>\r\n  EXISTS z R(y, z)  # a comment",
    ],
)
def test_every_spelling_reads_the_same(text):
    assert parse(text) == parse("forall x (forall y ((P(x) & x != y) => (exists z R(y, z))))")


def test_lists_of_variables_counts_and_propositional_formulas():
    assert parse("forall x y R(x, y)") == parse("forall x, y R(x, y)")
    assert prove("forall x exactly(1, P(x), Q(x), R(x)); P(A)", "~Q(A) & ~R(A)")
    assert prove([propositional.parse("P => Q"), "P"], "Q")
    with pytest.raises(InputError, match=r"use peaslab\.logic\.firstorder"):
        propositional.entails(parse("P(A) | Q"), "Q")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forall x P(x) => Q", "column 15: .* add brackets"),
        ("~exists x P(x) & Q", "add brackets"),
        ("Man(X) => Mortal(X)", "X has no quantifier"),
        ("Parent(p, c) => Child(c, p)", "p has no quantifier"),
        ("forall x, y Pit[x,y]", r"write Pit\(x,y\)"),
        ("forall x, y (x == y)", "x is a term, not a sentence"),
        ("forall f P(f(A))", "f is a variable"),
        ("P(A)\nP(A, B)", "2 arguments .* 1 argument elsewhere"),
        ("P(A)\nQ(P(A))", "a function .* a predicate"),
        ("P(A)\nQ(A\nR(A)", "line 3, column 1: .* expected ',' or"),
        ("P\ntherefore Man(x) => Mortal(x)", "every x or some x"),
        ("therefore P\nQ", "conclusion comes last"),
        ("# nothing\n", "no sentences"),
        ("P(" + "F(" * 100_000, "nested more than 100"),
        ("forall x " * 1000 + "P(x)", "nested more than 100"),
        ("fof(a, axiom, p & q | r).", "add brackets"),
        ("fof(a, axiom, p(X)).", "X has no quantifier"),
        ("fof(a, conjucture, p).", "expected a role"),
        ("fof(a, axiom, p)\nfof(b, axiom, q).", "line 2, column 1: .* expected '.'"),
        ("tff(a, type, p: $o).", "typed formulas are not supported"),
        ("fof(a, axiom, $less(1, 2)).", "nor is arithmetic"),
        ("fof(a, axiom, p). /* fof(b, axiom, q).", "expected fof"),
        ("fof(a, axiom, " + "~" * 100_000, "nested more than 100"),
        ("include('Axioms/none.ax').", "was not found"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError, match=message):
        status(text)


PIECES = [*"xAP()[]~&|,.=\n ", "=>", "forall x ", "exists y ", "P(x)", "F(", "atmost(1,"]


@given(st.lists(st.sampled_from(PIECES)))
def test_any_text_is_read_or_refused(pieces):
    try:
        formula = parse("".join(pieces))
    except InputError:
        return
    assert parse(str(formula)) == formula


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "% c\ncnf(1, axiom, p(X) | ~q). /* c */ cnf(2, negated_conjecture, ~p(a)).",
            "Satisfiable",
        ),
        ("cnf(a, axiom, 'p'(X), file('a.p', [x])). cnf(b, hypothesis, ~p(a)).", "Unsatisfiable"),
        ("fof(a, conjecture, ! [X] : p(X) => p(a)).", "Theorem"),
        ("fof(a, conjecture, ((p ~| q) <= (p <~> q)) <=> (p <=> q)).", "Theorem"),
        ("fof(a, conjecture, (p ~& $true) <=> ~ p).", "Theorem"),
        ("fof(a, conjecture, p | ~p). fof(b, conjecture, q).", "CounterSatisfiable"),
        ('fof(a, conjecture, "cat" != "dog" & 1 != 2).', "Theorem"),
        ("fof(a, conjecture, 'Cat' != 'Dog').", "CounterSatisfiable"),
    ],
)
def test_tptp_means_what_its_standard_says(text, expected):
    assert status(text) == expected


def test_includes_are_found_in_a_library_and_may_select(tmp_path):
    (tmp_path / "Axioms").mkdir()
    (tmp_path / "Axioms/a.ax").write_text("fof(one, axiom, p). fof(two, axiom, q).")
    (tmp_path / "loop.p").write_text("include('loop.p').")
    file = tmp_path / "Problems/SYN/x.p"
    assert status("include('Axioms/a.ax'). fof(c, conjecture, q).", file=file) == "Theorem"
    assert status("include('Axioms/a.ax', [one]). fof(c, conjecture, q).", file=file) != "Theorem"
    with pytest.raises(InputError, match="includes itself"):
        ProofProblem.from_file(tmp_path / "loop.p")


def test_the_textbooks_example_of_the_normal_form():
    normal = to_cnf("∀x [∀y Animal(y) ⇒ Loves(x, y)] ⇒ [∃y Loves(y, x)]")
    assert normal.clauses == (
        "Animal(Sk1(x)) | Loves(Sk2(x), x)",
        "~Loves(x, Sk1(x)) | Loves(Sk2(x), x)",
    )
    start, *stages = (formula for _, formula in normal.stages)
    assert all(prove([stage], start) for stage in stages)
    assert [prove([start], stage).holds for stage in stages[:4]] == [True, True, True, False]
    with pytest.raises(BudgetError, match="max_clauses"):
        to_cnf(" | ".join(f"(P{i}(x) & Q{i}(x))" for i in range(40)))
    with pytest.raises(BudgetError, match="max_clauses"):
        to_cnf("P <=> (" * 40 + "Q" + ")" * 40)


@pytest.mark.parametrize(
    ("other", "bindings", "last_step"),
    [
        ("Knows(John, Jane)", {"x": "Jane"}, "bind x to Jane"),
        ("Knows(y, Mother(y))", {"y": "John", "x": "Mother(John)"}, "bind x to Mother(John)"),
        ("Knows(x, Elizabeth)", None, "fail: John differs from Elizabeth"),
        ("Knows(John, Mother(x))", None, "fail: x occurs in Mother(x)"),
        ("Knows(John)", None, "fail: Knows(John, x) differs from Knows(John)"),
    ],
)
def test_the_textbooks_unifications(other, bindings, last_step):
    result = unify("Knows(John, x)", other)
    assert (result.bindings, result.steps[-1]) == (bindings, last_step)


@pytest.mark.parametrize("method", ["resolution", "forward", "backward"])
def test_the_command_reads_a_file_saved_on_windows(peaslab, tmp_path, method):
    file = tmp_path / "men.txt"
    file.write_text(SOCRATES, encoding="utf-8-sig", newline="\r\n")
    lines = peaslab("prove", file, "--method", method).out.splitlines()
    assert (lines[0], lines[-1]) == ("% SZS status Theorem for men", "Answer: y = Socrates")
    result = json.loads(peaslab("prove", file, "Man(Zeus)", "--method", method, "--json").out)
    assert (result["status"], result["holds"]) == ("CounterSatisfiable", False)


def test_the_command_gives_no_verdict_when_its_budget_is_spent(peaslab, tmp_path):
    (tmp_path / "men.txt").write_text(SOCRATES)
    code, out, err = peaslab("prove", tmp_path / "men.txt", "--max-steps", 2)
    assert code == 1 and "ResourceOut" in out and "budget" in err


def test_a_prolog_file_is_pointed_to_ask(tmp_path):
    (path := tmp_path / "family.pl").write_text("p(X) :- q(X).")
    with pytest.raises(InputError, match="peaslab ask"):
        ProofProblem.from_file(path)
