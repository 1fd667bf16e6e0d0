"""Recursive rules beside clingo, from the text of a program to its last answer in Python.

The two must give the same set of answers. Ours also come in Prolog's order, if Prolog would end.
"""

from benchmarks.analyses import analyses
from benchmarks.harness import mean_row, race


def in_clingo(text, arity):
    import clingo

    control = clingo.Control()
    control.add("base", [], text.replace("\\+", "not").replace("\\=", "!="))
    control.ground([("base", [])])
    return control, list(control.symbolic_atoms.by_signature("q", arity))


def in_peaslab(text, arity):
    from peaslab.logic import KnowledgeBase

    return list(KnowledgeBase.from_text(text).ask(f"q({', '.join('XYZ'[:arity])})"))


def same(ours, theirs):
    numbers = [tuple(arg.number for arg in atom.symbol.arguments) for atom in theirs[1]]
    return sorted(tuple(answer.values()) for answer in ours) == sorted(numbers)


def rows():
    done = []
    for title, *job in analyses():
        ours, theirs = (lambda job=job, f=f: f(*job) for f in (in_peaslab, in_clingo))
        done.append(race(title, "clingo", ours, theirs, 1, same=same, repeat=2))
        yield done[-1]
    yield mean_row("Recursive rules from text, geometric mean", "clingo", done, 2)
