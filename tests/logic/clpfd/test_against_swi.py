"""Generated CLP(FD) programs print the same here as in SWI-Prolog: domains, answers and order."""

import random
import shutil
import subprocess

import pytest

from peaslab.logic import KnowledgeBase

pytestmark = pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")

NAMES = "ABCD"
COMPARISONS = ["#=", "#\\=", "#<", "#>", "#=<", "#>="]
DRIVER = """
:- use_module(library(clpfd)).
main :- forall(between(0, %d, N), (catch(show(N), error(E, _), (functor(E, F, _), write(F))), nl)).
show(N) :-
    (   case(N, Xs, Options)
    ->  maplist(fd_dom, Xs, Domains), print(Domains), write(' | '),
        findall(Xs, limit(60, labeling(Options, Xs)), Answers), print(Answers)
    ;   write('no | []')
    ).
"""


class Writer:
    """Writes random constraints of one family."""

    def __init__(self, seed, family):
        self.random, self.family = random.Random(seed), family
        self.low = -4 if family == "signed" else 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self):
        return f"({self.random.randint(self.low, 6)})"

    def leaf(self):
        return self.pick(*NAMES, self.number())

    def some(self, least=2):
        return f"[{', '.join(self.random.sample(NAMES, self.random.randint(least, 4)))}]"

    def domain(self):
        a, b, c = sorted(self.random.sample(range(self.low, 8), 3))
        return self.pick(f"({a})..({c})", f"({self.low})..6", f"({a})..({b}) \\/ ({c})..8")

    def expression(self, depth):
        if not depth or self.random.random() < 0.3:
            return self.leaf()
        a, b = self.expression(depth - 1), self.expression(depth - 1)
        forms = [f"({a} + {b})", f"({a} - {b})", f"({self.number()} * {a})"]
        if self.family in ("nonlinear", "signed"):
            forms += [f"({a} {name} {b})" for name in ("*", "//", "mod", "div", "rem")]
            forms += [f"abs({a} - {b})", f"min({a}, {b})", f"max({a}, {b})", f"({a} ^ 2)"]
        return self.pick(*forms)

    def comparison(self, depth=2):
        return f"{self.expression(depth)} {self.pick(*COMPARISONS)} {self.expression(1)}"

    def formula(self, depth):
        if not depth:
            within = f"{self.pick(*NAMES)} in {self.domain()}"
            division = f"{self.leaf()} mod {self.leaf()} #= {self.leaf()}"
            return self.pick(self.comparison(1), self.comparison(0), within, division)
        a, b = self.formula(depth - 1), self.formula(self.random.randrange(depth))
        joint = self.pick("#\\/", "#/\\", "#==>", "#<==", "#<==>", "#\\")
        return self.pick(f"#\\ ({a})", *[f"({a}) {joint} ({b})"] * 4)

    def group(self):
        rows = [[self.random.randint(0, 5) for _ in "xy"] for _ in range(12)]
        x, y, z, w = self.random.sample(NAMES, 4)
        counts = ", ".join(f"{key}-{self.pick('_', '_', 0, 1, 2)}" for key in range(5))
        return self.pick(
            f"all_different({self.some()})",
            f"all_distinct({self.some(3)})",
            f"sum({self.some()}, {self.pick(*COMPARISONS)}, {self.leaf()})",
            f"scalar_product([2,3,-1], [{x}, {y}, {z}], {self.pick(*COMPARISONS)}, {self.leaf()})",
            f"element({x}, [{self.number()}, {y}, {self.number()}, {self.number()}], {z})",
            f"tuples_in([[{x}, {y}], [{y}, {z}]], {rows})",
            f"global_cardinality({self.some(3)}, [{counts}])",
            f"chain({self.some()}, {self.pick('#<', '#=<', '#>', '#>=')})",
            f"lex_chain([[{x}, {y}], [{z}, {w}]])",
            f"circuit([{x}, {y}, {z}, {w}, _])",
            f"serialized([{x}, {y}, {z}], [2, 1, 3])",
            f"cumulative([task({x},2,_,1,_), task({y},3,_,2,_), task({z},2,_,1,_)], [limit(2)])",
            f"disjoint2([r({x}, 2, {y}, 3), r({z}, 3, {w}, 2)])",
            f"zcompare({self.pick('<', '>', '_')}, {x}, {y})",
            f"abs({x} - {y}) {self.pick('#>', '#=', COMPARISONS[1])} {self.number()}",
            self.pick(f"{x} = {y}", f"dif({x}, {y})", self.comparison(0)),
        )

    def clause(self, n, selections):
        write = {"reified": lambda: self.formula(self.pick(1, 2)), "global": self.group}
        goals = [write.get(self.family, self.comparison)() for _ in range(self.pick(1, 2, 3))]
        domains = [f"{name} in {self.domain()}" for name in NAMES]
        options = [
            self.pick(*selections),
            self.pick("up", "down"),
            self.pick("step", "enum", "bisect"),
        ]
        options += self.pick([], [], [], ["min(A - B)"], ["max(C + D)", "min(A)"])
        return f"case({n}, [A, B, C, D], [{', '.join(options)}]) :- {', '.join(domains + goals)}."


def both(family, seeds, selections, folder, capsys):
    """Each program, with what SWI-Prolog printed for it and what we did."""
    clauses = [Writer(seed, family).clause(n, selections) for n, seed in enumerate(seeds)]
    text = DRIVER % (len(clauses) - 1) + "\n".join(clauses)
    (path := folder / "cases.pl").write_text(text)
    command = ["swipl", "-q", "-g", "main", "-t", "halt", path]
    theirs = subprocess.run(command, capture_output=True, text=True, timeout=100).stdout
    assert KnowledgeBase.from_text(text, max_steps=10**9).holds("main")
    ours = capsys.readouterr().out
    return list(zip(clauses, theirs.splitlines(), ours.splitlines(), strict=True))


@pytest.mark.parametrize("family", ["linear", "reified", "global"])
def test_domains_and_the_order_of_answers_are_the_same(family, tmp_path, capsys):
    selections = ["leftmost", "ff", "min", "max"]
    for clause, theirs, ours in both(family, range(60), selections, tmp_path, capsys):
        assert ours == theirs, clause


@pytest.mark.parametrize("family", ["nonlinear", "signed"])
def test_nonlinear_arithmetic_has_the_same_answers_in_the_same_order(family, tmp_path, capsys):
    for clause, theirs, ours in both(family, range(60), ["leftmost"], tmp_path, capsys):
        assert ours.split("|")[-1] == theirs.split("|")[-1], clause
