"""Logic programs written once, to run on peaslab, kanren or miniKanren.

miniKanren shares kanren's import name, so it runs this file as a script in a process of its own.
"""

import json
import sys
import time
import types


def library(name):
    """The names that the programs use. `later` makes a call that may recurse."""
    if name == "peaslab":
        from peaslab import logic as source

        later, conso, appendo = source.relation, source.conso, source.appendo
    else:
        import kanren as source
        from kanren.goals import appendo, conso

        def later(function):
            if name == "kanren":
                return lambda *args: (function, *args)
            return lambda *args: source.core.Zzz(function, *args)

    shared = ("run", "var", "eq", "conde", "lall", "membero", "Relation", "facts")
    names = {each: getattr(source, each) for each in shared}
    if name == "kanren":  # its lall expands every goal to order them, which recursion never ends
        names["lall"] = lambda *goals: (source.core.lallgreedy, *goals)
        names["conde"] = lambda *all_of: (source.lany, *(names["lall"](*gs) for gs in all_of))
    return types.SimpleNamespace(**names, name=name, later=later, conso=conso, appendo=appendo)


def naive_reverse(k, append=None, length=30):
    @k.later
    def reverse(items, backwards):
        head, tail, rest = k.var(), k.var(), k.var()
        return k.conde(
            [k.eq(items, ()), k.eq(backwards, ())],
            [k.conso(head, tail, items), reverse(tail, rest), append(rest, (head,), backwards)],
        )

    append, x = append or (k.later(k.appendo) if k.name == "kanren" else k.appendo), k.var()
    return [list(answer) for answer in k.run(1, x, reverse(tuple(range(length)), x))]


def naive_reverse_from_scratch(k):
    @k.later
    def append(front, back, whole):
        head, tail, rest = k.var(), k.var(), k.var()
        return k.conde(
            [k.eq(front, ()), k.eq(back, whole)],
            [k.conso(head, tail, front), k.conso(head, rest, whole), append(tail, back, rest)],
        )

    return naive_reverse(k, append)


def queens(k, n=6):
    columns, rows = range(n), [k.var() for _ in range(n)]
    safe = [k.Relation() for _ in columns]  # safe[d](a, b): queens d rows apart do not attack
    for d in range(1, n):
        k.facts(safe[d], *((a, b) for a in columns for b in columns if abs(a - b) not in (0, d)))
    goals = [safe[j - i](rows[i], rows[j]) for j in columns for i in reversed(range(j))]
    return sorted(map(list, k.run(0, tuple(rows), k.lall(*goals))))


def family(k, people=127):
    parent = k.Relation()
    k.facts(parent, *((f"p{child // 2}", f"p{child}") for child in range(2, people + 1)))

    @k.later
    def ancestor(x, z):
        y = k.var()
        return k.conde([parent(x, z)], [parent(x, y), ancestor(y, z)])

    x, y, z = k.var(), k.var(), k.var()
    grandparents = k.run(0, (x, z), parent(x, y), parent(y, z))
    return [sorted(map(list, grandparents)), sorted(k.run(0, x, ancestor("p1", x)))]


def lists(k, length=40):
    x, y, items = k.var(), k.var(), tuple(range(length))
    splits = k.run(0, (x, y), k.appendo(x, y, items))
    shared = k.run(0, x, k.membero(x, items), k.membero(x, items[::2]))
    return [sorted([list(a), list(b)] for a, b in splits), sorted(shared)]


PROGRAMS = {
    "Naive reverse of 30 items": naive_reverse,
    "The same, with the user's own append": naive_reverse_from_scratch,
    "Six queens": queens,
    "Grandparents and ancestors of 127 people": family,
    "Splitting and intersecting lists of 40": lists,
}

if __name__ == "__main__":
    k, clock, results = library(sys.argv[1]), getattr(time, sys.argv[2]), {}
    sys.setrecursionlimit(10_000)
    for title, program in PROGRAMS.items():
        times = []
        while len(times) < 3 and sum(times) < 1:
            began = clock()
            answer = program(k)
            times.append(clock() - began)
        results[title] = min(times), answer
    json.dump(results, sys.stdout)
