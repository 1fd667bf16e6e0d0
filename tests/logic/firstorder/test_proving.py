"""The prover, on known problems and beside E on generated ones."""

import copy
import pickle
import random
import re
import shutil
import subprocess
from collections import Counter

import pytest

from benchmarks.pelletier import PROBLEMS, as_tptp
from peaslab.common import BudgetError, InputError
from peaslab.logic.firstorder import FirstOrderKB, ProofProblem, parse, prove
from peaslab.logic.firstorder.checker import ProofError, check

needs_e = pytest.mark.skipif(not shutil.which("eprover"), reason="needs eprover")

CURIOSITY = """
    ∀x [∀y Animal(y) ⇒ Loves(x, y)] ⇒ [∃y Loves(y, x)]
    ∀x [∃z Animal(z) ∧ Kills(x, z)] ⇒ [∀y ¬Loves(y, x)]
    ∀x Animal(x) ⇒ Loves(Jack, x)
    Kills(Jack, Tuna) ∨ Kills(Curiosity, Tuna)
    Cat(Tuna)
    ∀x Cat(x) ⇒ Animal(x)
"""
MANSION = """
    exists x Lives(x) & Killed(x, Agatha)
    forall x Lives(x) <=> x = Agatha | x = Butler | x = Charles
    Killed(x, y) => Hates(x, y) & ~Richer(x, y)
    Hates(Agatha, x) => ~Hates(Charles, x)
    x != Butler => Hates(Agatha, x)
    ~Richer(x, Agatha) | Hates(Agatha, x) => Hates(Butler, x)
    forall x exists y ~Hates(x, y)
    Agatha != Butler
"""
GROUP = "M(M(x, y), z) = M(x, M(y, z)); M(E, x) = x; M(I(x), x) = E"


def e_proves(sentences):
    """True or False, or None if E does not finish."""
    command = ["eprover", "--auto", "--silent", "--processed-clauses-limit=3000", "--cpu-limit=5"]
    out = subprocess.run(command, input=as_tptp(sentences), text=True, capture_output=True).stdout
    verdicts = {"Theorem": True, "ContradictoryAxioms": True, "CounterSatisfiable": False}
    return verdicts.get(re.search(r"SZS status (\w+)", out)[1])


def random_term(rng, bound, depth):
    if depth and rng.random() < 0.25:
        name, arity = rng.choice([("F", 1), ("F", 1), ("G", 2)])
        return f"{name}({', '.join(random_term(rng, bound, depth - 1) for _ in range(arity))})"
    return rng.choice([*bound, *bound, "A", "B", "C"])


def random_formula(rng, depth, equality, bound=()):
    if depth == 0:
        left, right = (random_term(rng, bound, 2) for _ in range(2))
        if rng.random() < equality:
            return f"{left} {rng.choice(['=', '=', '!='])} {right}"
        return rng.choice(["", "~"]) + rng.choice(
            [f"P({left})", f"Q({left})", f"R({left}, {right})"]
        )
    op = rng.choice(["forall", "forall", "exists", "~", "&", "|", "=>", "<=>", "^"])
    if op.isalpha():
        name = rng.choice("xyz")
        return f"({op} {name} {random_formula(rng, depth - 1, equality, (*bound, name))})"
    left, right = (
        random_formula(rng, d, equality, bound) for d in (depth - 1, rng.randrange(depth))
    )
    return f"~({left})" if op == "~" else f"({left} {op} {right})"


def test_curiosity_killed_the_cat():
    assert prove(CURIOSITY, "Kills(Curiosity, Tuna)").holds
    killer = prove(CURIOSITY, "exists who Kills(who, Tuna)")
    assert killer.answers == [{"who": "Curiosity"}]
    assert killer.explain(killer.answers[0])[-1].clause == "Answer(Curiosity)"


def test_everyone_liking_someone_does_not_give_someone_liked_by_all():
    each, one = "forall x exists y Likes(x, y)", "exists y forall x Likes(x, y)"
    result = prove(each, one)
    assert not result and result.status == "CounterSatisfiable" and result.answers == []
    assert [step.clause for step in result.steps] == ["Likes(x, Sk1(x))", "~Likes(Sk2(y), y)"]
    assert prove(one, each).status == "Theorem"


@pytest.mark.parametrize("number", PROBLEMS)
def test_pelletier(number):
    *premises, conclusion = PROBLEMS[number]
    assert prove(premises, conclusion).steps[-1].clause == "false"


@needs_e
@pytest.mark.slow
def test_e_proves_pelletier_as_written_here():
    assert [number for number in PROBLEMS if not e_proves(PROBLEMS[number])] == []


@needs_e
@pytest.mark.parametrize("equality", [0, 0.3, 1])
@pytest.mark.parametrize("count", [25, pytest.param(250, marks=pytest.mark.slow)])
def test_agrees_with_e(equality, count):
    rng, verdicts = random.Random(count), Counter()
    for _ in range(count):
        sentences = [random_formula(rng, rng.randint(1, 4), equality) for _ in range(5)]
        assert [parse(str(parse(each))) for each in sentences] == list(map(parse, sentences))
        problem = ProofProblem.from_text(as_tptp(sentences))
        try:
            result = prove(problem.premises, problem.conclusion, max_steps=50_000)
        except BudgetError:
            continue
        assert result.steps is not None  # which has them checked
        if (expected := e_proves(sentences)) is not None:
            assert result.holds == expected, sentences
            verdicts[expected] += 1
    assert verdicts.total() > 0.7 * count and min(verdicts[True], verdicts[False]) > 0


def test_equality():
    assert prove(MANSION, "Killed(x, Agatha)").answers == [{"x": "Agatha"}]
    assert prove(GROUP, "forall x I(I(x)) = x")
    assert prove([GROUP, "M(x, x) = E"], "forall x, y M(x, y) = M(y, x)")
    assert prove("F(F(F(A))) = A; F(F(F(F(F(A))))) = A", "F(A) = A")
    assert not prove("F(F(A)) = A", "F(A) = A") and not prove([], "A != B")
    assert prove("x = A | x = B; P(A); P(B)", "forall x P(x)")


def test_answers_are_definite_and_say_when_there_may_be_more():
    assert prove("P(A) | P(B)", "P(x)").holds and prove("P(A) | P(B)", "P(x)").answers == []
    assert prove("exists y P(y); P(B)", "P(x)").answers == [{"x": "B"}]
    assert prove("exists y R(A, y)", "R(x, y)").answers == [{"x": "A", "y": "Sk1"}]
    all_found = prove("P(A); P(B); Q(B); Q(C); P(C)", "P(x) & Q(x)")
    assert all_found.answers == [{"x": "B"}, {"x": "C"}] and not all_found.answers_cut_short
    numbers = prove("N(0); N(x) => N(S(x))", "N(x)", max_answers=3)
    assert [each["x"] for each in numbers.answers] == ["0", "S(0)", "S(S(0))"]
    assert numbers.answers_cut_short and "may be more" in str(numbers)


def test_a_search_that_cannot_finish_gives_no_verdict():
    endless = "forall x exists y Less(x, y); ~Less(x, x); Less(x, y) & Less(y, z) => Less(x, z)"
    with pytest.raises(BudgetError, match="max_steps"):
        prove(endless, max_steps=20_000)
    for growth in ("F(x)", "G(x, x)"):
        with pytest.raises(BudgetError, match="ever larger terms"):
            prove(f"R(A, A); R(x, y) => R({growth}, A)")


def test_formulas_with_huge_normal_forms_are_still_proved():
    pairs = " | ".join(f"(P{i}(x) & Q{i}(x))" for i in range(40))
    assert prove([pairs, *(f"~P{i}(A)" for i in range(39))], "Q39(A)")
    nested = "".join(f"(P{i} <=> " for i in range(30)) + "Q" + ")" * 30
    assert prove([nested, *(f"P{i}" for i in range(30))], "Q")


def test_contradictory_premises_are_pointed_out():
    result = prove("P(x); ~P(A); R", "Q")
    assert result.holds and result.contradictory and "contradict each other" in str(result)
    assert list(map(str, result.facts)) == ["forall x P(x)", "~P(A)"]
    assert [prove(each).status for each in ("P; ~P", "P")] == ["Unsatisfiable", "Satisfiable"]


def spoiled(step):
    """The step with a literal dropped or negated, or as its own parent."""
    for place, (sign, _) in enumerate(step.literals):
        before, after = step.literals[:place], step.literals[place + 1 :]
        yield step._replace(literals=before + after)
        yield step._replace(
            literals=(*before, step.literals[place]._replace(positive=not sign), *after)
        )
    if step.parents:
        yield step._replace(parents=(step.number,) * len(step.parents))


def test_the_checker_refuses_spoiled_proofs():
    rules = set()
    for problem in [
        (CURIOSITY, "Kills(Curiosity, Tuna)"),
        (MANSION, "Killed(Agatha, Agatha)"),
        (GROUP, "forall x I(I(x)) = x"),
        ("x = y | z = y | x = z; A != B; B != C", "A = C"),
        ("P(x) | P(y); F(x) != F(A) | ~P(x)",),
    ]:
        steps = prove(*problem).steps
        given = {step.literals for step in steps if not step.parents}
        check(steps, given)
        for place, step in enumerate(steps):
            rules.add(step.rule)
            for wrong in spoiled(step):
                with pytest.raises(ProofError, match=f"Step {step.number} "):
                    check([*steps[:place], wrong], given)
    assert {"resolve", "factor", "rewrite", "paramodulate"} <= rules


def test_a_knowledge_base_agrees_with_proving_afresh():
    rng, answers = random.Random(0), set()
    for _ in range(15):
        kb = FirstOrderKB(max_steps=30_000)
        try:
            for _ in range(4):
                kb.tell(random_formula(rng, 2, 0.2))
                query = random_formula(rng, 1, 0.2)
                yes, no = (prove(kb.sentences, q, max_steps=30_000) for q in (query, f"~({query})"))
                if yes and no:
                    with pytest.raises(InputError, match="cannot all hold"):
                        kb.ask(query)
                    break
                answers.add(answer := kb.ask(query))
                assert answer is (True if yes else False if no else None)
        except BudgetError:
            continue
    assert answers == {True, False, None}


def test_a_knowledge_base_keeps_its_own_names_apart_from_the_users():
    kb = FirstOrderKB("exists x Thief(x)")
    assert kb.why("Thief(x)").steps[0].clause == "Thief(Sk1)" and kb.ask("Thief(Sk1)") is None
    with pytest.raises(InputError, match="2 arguments"):
        kb.tell("Rich(Al)", "Thief(Al, Bo)")
    assert kb.ask("Rich(Al)") is None


def test_a_copy_of_a_base_goes_its_own_way():
    kb = FirstOrderKB("P(x) => Q(x)")
    for other in (copy.copy(kb), copy.deepcopy(kb), pickle.loads(pickle.dumps(kb))):
        other.tell("P(A)")
        assert other.ask("Q(A)") is True and kb.ask("Q(A)") is None
        assert pickle.loads(pickle.dumps(other.why("Q(x)"))).answers == [{"x": "A"}]


def test_a_misspelt_name_in_the_conclusion_is_pointed_out():
    premises = "forall x (Dog(x) => Animal(x)); Dog(Fido)"
    assert "did you mean 'Fido'" in str(prove(premises, "Animal(fido)"))
    assert "did you mean" not in str(prove(premises, "Animal(Tuna)"))
