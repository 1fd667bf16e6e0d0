"""Random programs give SWI-Prolog's answers, in its order and with its duplicates."""

import random

import pytest

from benchmarks import swi
from peaslab.logic import KnowledgeBase, Term

pytestmark = pytest.mark.skipif(not swi.SWIPL, reason="needs swipl")
SOUND = ":- set_prolog_flag(occurs_check, true).\n"


class Generator:
    """Predicates of two arguments. Their names end in the seed, so programs can share a file."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.names = [f"{letter}{seed}" for letter in "pqrs"]
        self.fact, self.store = f"fact{seed}", f"store{seed}"

    def some(self, make, most):
        return [make() for _ in range(self.random.randint(1, most))]


class AnyProgram(Generator):
    """Cuts, conditions, negation, arithmetic, assert and errors. A predicate calls earlier ones."""

    def term(self, depth=0):
        if depth > 1 or self.random.random() < 0.85:
            return self.pick(["X", "X", "Y", "Y", "Z", "W", "_", "0", "1", "2", "1.0", "a", "[]"])
        return self.pick(["f({}, {})", "[{} | {}]", "[{}, {}]"]).format(
            self.term(depth + 1), self.term(depth + 1)
        )

    def goal(self, callees, depth=0):
        a, b, (x, y) = self.term(), self.term(), self.random.sample("XYZW", 2)
        if depth > 1 or self.random.random() < 0.65:
            name, stored = self.pick(callees), f"{self.store}({a}, {b})"
            number = self.pick([f"{x} + 1", f"{x} * {x} - 3", f"-7 mod ({x} + 3)", f"{x} / 2"])
            return self.pick(
                [f"{name}({x}, {y})"] * 6
                + [f"{name}({a}, {b})", f"call({name}({a}), {b})", "!", "!", "true", stored]
                + [f"{a} = {b}", f"{a} \\= {b}", f"{a} == {b}", f"dif({x}, {b})", f"var({x})"]
                + [f"member({x}, [{a}, 1, 1])", f"between(0, 2, {x})", f"write({self.pick('ab')})"]
                + [f"(number({x}) -> {y} is {number} ; {y} = 2)", f"(number({x}), {x} > 0)"]
                + [f"assertz({stored})", f"asserta({stored})", f"retract({stored})"]
            )
        g, h, i = (self.body(callees, depth + 1, 2) for _ in range(3))
        return self.pick(
            [f"({g} ; {h})", f"({g} -> {h} ; {i})", f"({g} -> {h})", f"({g} *-> {h} ; {i})"] * 2
            + [f"\\+ ({g})", f"\\+ \\+ ({g})", f"once(({g}))", f"call(({g}))", f"ignore(({g}))"]
            + [f"findall({x}, ({g}), {y})", f"forall(({g}), ({h}))"]
            + [f"catch(({g}, throw(ball({x}))), ball({y}), ({h}))"]
            + [f"aggregate_all(count, ({g}), {y})"]
        )

    def body(self, callees, depth, most):
        return ", ".join(self.some(lambda: self.goal(callees, depth), most))

    def text(self):
        value = lambda: self.pick("0112ab")  # noqa: E731
        lines = [f":- dynamic {self.store}/2."]
        lines += [f"{self.fact}({value()}, {value()})." for _ in range(self.pick([3, 6, 20]))]
        for number, name in enumerate(self.names):
            for _ in range(self.random.randint(1, 4)):
                head = self.pick([f"{name}(X, Y)", f"{name}({self.term()}, {self.term()})"])
                body = self.body([self.fact, *self.names[:number]], 0, 3)
                # A clause that builds a term keeps its negations where they are, as Prolog does.
                lines.append(f"{head} :- {body}, _ = f(_).")
        return "\n".join(lines)

    def goals(self):
        calls = [f"{name}({args})" for name in self.names for args in ("A, B", "1, B", "A, A")]
        return [*calls, f"{self.store}(A, B)"]


class RecursiveProgram(Generator):
    """Rules that build no terms, which we check for loops or hand to the Datalog evaluator."""

    def rule(self, name):
        e, (p, q) = self.fact, self.random.choices([name, *self.names], k=2)
        body = self.pick(
            [f"{e}(X, Y)", f"{e}(X, Y)", f"{e}(X, Y), X < Y - 1", f"{e}(X, _), Y = X"]
            + [f"{e}(X, Z), {p}(Z, Y)", f"{e}(Z, Y), {p}(X, Z)"] * 3
            + [f"{e}(X, Z), {p}(Z, W), {q}(W, Y)", f"{e}(X, Z), {p}(Z, Y), Z \\= Y"]
            + [f"{e}(X, Y), \\+ {p}(Y, _)", f"{e}(X, Z), ({p}(Z, Y) ; Y = Z)"]
            + [f"{e}(X, Z), once({p}(Z, Y))", f"{e}(X, Z), {p}(Z, Y), !", f"{p}(X, Y)"]
        )
        return f"{name}(X, Y) :- {body}."

    def text(self):
        pairs = [sorted(self.random.sample(range(6), 2)) for _ in range(7)]
        pairs += [[4, 1]] * (self.random.random() < 0.25)
        lines = [f"{self.fact}({a}, {b})." for a, b in pairs]
        for name in self.names:
            rules = [f"{name}(X, Y) :- {self.fact}(X, Y).", *self.some(lambda: self.rule(name), 2)]  # noqa: B023
            lines += self.random.sample(rules, len(rules))
        return "\n".join(lines)

    def goals(self):
        calls = [f"{name}({args})" for name in self.names for args in ("A, B", "0, B", "1, 5")]
        return [*calls, *(f"once({call})" for call in calls[:4])]


def differences(kind, seeds):
    """Of the goals that end without error in SWI-Prolog: how many, and those that differ."""
    programs = [(each.text(), each.goals()) for each in map(kind, seeds)]
    whole = SOUND + "\n".join(text for text, _ in programs)
    theirs = iter(swi.their_outcomes(whole, [goal for _, goals in programs for goal in goals]))
    count, found = 0, []
    for text, goals in programs:
        kb = KnowledgeBase.from_text(swi.DRIVER + text)
        in_step = True
        for goal, expected in zip(goals, theirs, strict=False):
            if not swi.ended_well(expected):
                in_step &= kind is RecursiveProgram  # it may have asserted less than we would
            elif in_step:
                count += 1
                mistake = top_level_mistake(kb, goal, expected)
                if (outcome := swi.our_outcome(kb, goal)) != expected or mistake:
                    found.append((text, goal, expected, mistake or outcome))
                    in_step = False
    return count, found


def top_level_mistake(kb, goal, expected):
    """`ask`, a trace and `explain` take other routes than findall, and give each answer once."""
    rows = expected.rpartition("\n")[2]
    if any(map(str.isupper, rows)):
        return None
    rows = list(dict.fromkeys(map(repr, next(kb.ask(f"Rows = {rows}"))["Rows"])))  # as 1 == 1.0
    if not rows and kb.why_not(goal) is None:
        return "why_not gives nothing"
    explained = (answer for answer, _ in kb.copy().explain(goal))
    (traced := kb.copy()).max_steps *= 30  # as each line of a trace is charged for
    for answers in (kb.copy().ask(goal), traced.ask(goal, trace=id), explained):
        ours = [repr(tuple(each.values())) for _, each in zip(rows or [0], answers, strict=False)]
        if ours != rows:
            return str(Term("asked", ours))
    return None


@pytest.mark.parametrize("kind", [AnyProgram, RecursiveProgram])
@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 120), marks=pytest.mark.slow)])
def test_answers_are_those_of_swi_prolog(kind, seeds):
    count, found = differences(kind, seeds)
    assert count > 5 * len(seeds)
    assert found == []
