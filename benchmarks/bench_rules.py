"""Recursive rules beside SWI-Prolog's tabling and clingo, and the memory of a million facts.

Each side is timed from facts already loaded to all answers counted; ours are made into dicts.
A count and a checksum of the answers must agree. clingo always grounds the whole relation, so it
is not entered for point queries on large graphs. Both Prologs table the relation, which leaves the
order of its answers open; bench_datalog.py has programs without tables.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Row, clock, mean_row, timed
from benchmarks.programs import random_program, random_query, text_of

LEFT = "p(X,Y) :- e(X,Y). p(X,Z) :- p(X,Y), e(Y,Z)."
RIGHT = "p(X,Y) :- e(X,Y). p(X,Z) :- e(X,Y), p(Y,Z)."
SAME_GENERATION = "p(X,Y) :- e(P,X), e(P,Y). p(X,Y) :- e(A,X), p(A,B), e(B,Y)."
POINTS_TO = """
    p(V,O) :- address(V,O).
    p(V,O) :- assign(V,W), p(W,O).
    p(V,O) :- load(V,W), p(W,R), p(R,O).
    p(R,O) :- store(V,W), p(V,R), p(W,O).
"""


def edges(rng, nodes, count):
    return sorted({(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(count)})


def tree(rng, nodes):
    return [(rng.randrange(child // 4, child // 2 + 1), child) for child in range(1, nodes)]


def pointers(rng, names):
    shares = {"address": 0.3, "assign": 0.9, "load": 0.15, "store": 0.15}
    return {name: edges(rng, names, int(names * share)) for name, share in shares.items()}


def jobs():
    rng = random.Random(0)
    graph, large = {"e": edges(rng, 700, 2100)}, {"e": edges(rng, 30_000, 90_000)}
    program = pointers(rng, 600)
    pointer = program["load"][0][0]
    yield "Closure, left-recursive", LEFT, graph, "X", "Y"
    yield "Closure, right-recursive", RIGHT, graph, "X", "Y"
    yield "Same generation", SAME_GENERATION, {"e": tree(rng, 1200)}, "X", "Y"
    yield "Points-to", POINTS_TO, program, "X", "Y"
    yield "Closure from one node", LEFT, large, large["e"][0][0], "Y"
    yield "Closure to one node", RIGHT, large, "X", large["e"][0][1]
    yield "Same generation as one node", SAME_GENERATION, {"e": tree(rng, 50_000)}, 49_999, "Y"
    yield "Points-to of one variable", POINTS_TO, program, pointer, "Y"


def as_text(facts):
    return "".join(f"{name}({a},{b}).\n" for name, rows in facts.items() for a, b in rows)


def summary(pairs):
    pairs = list(pairs)
    return len(pairs), sum((x + 1) * (y + 7) ** 2 for x, y in pairs)


def swipl(text, goal):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "program.pl")
        path.write_text(":- style_check(-singleton).\n" + text, encoding="utf-8")
        command = ["swipl", "--table-space=4g", "-q", "-g", goal, "-t", "halt", str(path)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def in_swi(rules, facts, x, y):
    now = "statistics(cputime, {})" if clock.__name__ == "process_time" else "get_time({})"
    # Asked about one pointer, it makes a table for each pair and takes a hundred times longer.
    query = f"(p(W,{y}), W = {x})" if rules is POINTS_TO else f"p({x},{y})"
    goal = f"""{now.format("A")}, aggregate_all(count, {query}, N), {now.format("B")},
        T is B - A, aggregate_all(sum(({x}+1) * ({y}+7)**2), {query}, S),
        format('~w ~w ~w', [T, N, S])"""
    seconds, count, total = swipl(f":- table p/2.\n{rules}\n{as_text(facts)}", goal).split()
    return float(seconds), (int(count), int(total))


def in_clingo(rules, facts, x):
    import clingo

    control = clingo.Control()
    control.add("base", [], rules + as_text(facts))
    seconds, _ = timed(lambda: control.ground([("base", [])]))
    if x != "X":
        atoms = control.symbolic_atoms.by_signature("p", 2)
        return seconds, sum(atom.symbol.arguments[0].number == x for atom in atoms)
    return seconds, len(control.symbolic_atoms) - sum(map(len, facts.values()))


def in_peaslab(rules, facts, x, y):
    from peaslab.logic import KnowledgeBase

    times = []
    for _ in range(3):
        kb = KnowledgeBase.from_text(f":- table p/2.\n{rules}")
        for name, rows in facts.items():
            kb.tell_rows(name, rows)
        times.append(timed(lambda kb=kb: sum(1 for _ in kb.ask(f"p({x},{y})")))[0])
    return times, summary((a.get("X", x), a.get("Y", y)) for a in kb.ask(f"p({x},{y})"))


def check_random_programs(count=40):
    from peaslab.logic import KnowledgeBase

    for seed in range(count):
        rng = random.Random(seed)
        program = random_program(rng)
        queries = [random_query(rng, program) for _ in range(8)]
        tabled = ", ".join(f"{name}/{n}" for name, n in program.arities.items() if name[0] == "p")
        goals = [
            f"\\+ \\+ (findall({list(args)}, {text_of(name, args)}, L), sort(L, S), print(S), nl)"
            for name, args in queries
        ]
        theirs = swipl(f":- table {tabled}.\n{program.text}\n", ", ".join(goals).replace("'", ""))
        kb = KnowledgeBase.from_text(program.text)
        for (name, args), line in zip(queries, theirs.splitlines(), strict=True):
            ours = sorted([a.get(x, x) for x in args] for a in kb.ask(text_of(name, args)))
            assert str(ours).replace(" ", "") == line, f"program {seed}: {text_of(name, args)}"


MILLION = """
import resource, sys
from peaslab.logic import KnowledgeBase
kb = KnowledgeBase()
kb.tell_rows("knows", ((f"person{n}", f"person{n * 7919 % 500_000}") for n in range(1_000_000)))
assert kb.holds("knows(person1, Whom)") and kb.holds("knows(Who, person7919)")
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def rows():
    # First, because a child process inherits its parent's record of peak memory.
    megabytes = float(subprocess.check_output([sys.executable, "-c", MILLION]))
    yield Row("A million facts, indexed on each column", "the limit", megabytes, 500, 1, unit="MB")
    check_random_programs()
    done = []
    for title, rules, facts, x, y in jobs():
        times, answer = in_peaslab(rules, facts, x, y)
        seconds, theirs = in_swi(rules, facts, x, y)
        assert answer == theirs, f"{title}: we got {answer}, SWI-Prolog {theirs}"
        peers = {"SWI-Prolog": seconds}
        if (x, y) == ("X", "Y") or rules is POINTS_TO:
            peers["clingo"], count = in_clingo(rules, facts, x)
            assert count == answer[0], f"{title}: we got {answer[0]} answers, clingo {count}"
        peer = min(peers, key=peers.get)
        done.append(
            Row(f"{title}, {answer[0]:,} answers", peer, min(times), peers[peer], None, times[0])
        )
        yield done[-1]
    yield mean_row("Recursive rules, geometric mean", "the faster of the two", done, 2)
