"""kanren's goals, the zebra puzzle, quines and primes, beside kanren, miniKanren and sympy."""

import json
import os
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

from benchmarks import logic_goals, relational, textbook_kanren
from benchmarks.harness import Row, clock, race, timed

ROOT = Path(__file__).parent.parent
MINIKANREN = ROOT / "build" / "minikanren"  # apart, because it would install over kanren


def peer_results(name):
    environment = dict(os.environ)
    if name == "miniKanren":
        if not MINIKANREN.exists():
            install = ["-m", "pip", "install", "--quiet", "--target", MINIKANREN, "miniKanren"]
            subprocess.run([sys.executable, *install], check=True, stdout=sys.stderr)
        environment["PYTHONPATH"] = str(MINIKANREN)
    command = [sys.executable, "-W", "ignore", logic_goals.__file__, name, clock.__name__]
    return json.loads(subprocess.check_output(command, env=environment))


def goal_rows():
    peers = {name: peer_results(name) for name in ("kanren", "miniKanren")}
    for title, program in logic_goals.PROGRAMS.items():
        runs = [timed(lambda p=program: p(logic_goals.library("peaslab"))) for _ in range(6)]
        for name, results in peers.items():
            assert results[title][1] == runs[0][1], f"{title}: {name} has another answer"
        peer = min(peers, key=lambda name: peers[name][title][0])
        yield Row(title, peer, min(t for t, _ in runs), peers[peer][title][0], 10, runs[0][0])


def zebra(k):
    """The clues in the order of Leekha's book."""

    def left(a, b, houses):
        return k.membero((a, b), zip(houses[:-1], houses[1:], strict=True))  # noqa: RUF007

    def beside(a, b, houses):
        return k.conde([left(a, b, houses)], [left(b, a, houses)])

    def house(who=None, smoke=None, drink=None, pet=None, colour=None):
        return tuple(known or k.var() for known in (who, smoke, drink, pet, colour))

    houses, var = k.var(), k.var
    clues = k.lall(
        (k.eq, (var(), var(), var(), var(), var()), houses),
        (k.membero, house("Englishman", colour="red"), houses),
        (k.membero, house("Swede", pet="dog"), houses),
        (k.membero, house("Dane", drink="tea"), houses),
        (left, house(colour="green"), house(colour="white"), houses),
        (k.membero, house(drink="coffee", colour="green"), houses),
        (k.membero, house(smoke="Pall Mall", pet="birds"), houses),
        (k.membero, house(smoke="Dunhill", colour="yellow"), houses),
        (k.eq, (var(), var(), house(drink="milk"), var(), var()), houses),
        (k.eq, (house("Norwegian"), var(), var(), var(), var()), houses),
        (beside, house(smoke="Blend"), house(pet="cats"), houses),
        (beside, house(smoke="Dunhill"), house(pet="horse"), houses),
        (k.membero, house(smoke="Blue Master", drink="beer"), houses),
        (k.membero, house("German", smoke="Prince"), houses),
        (beside, house("Norwegian"), house(colour="blue"), houses),
        (beside, house(smoke="Blend"), house(drink="water"), houses),
        (k.membero, house(pet="zebra"), houses),
    )
    return k.run(0, houses, clues)


def shape(term):
    """An answer with every variable, ours or the textbook's, written as "_"."""
    if isinstance(term, tuple | list):
        return [shape(part) for part in term]
    return term if isinstance(term, str | int) else "_"


def relational_rows():
    ours = relational.ours()
    for job, program, target in (
        ("A first quine", relational.quine, 1),
        ("Two programs that give each other", relational.twine, None),
        ("A lambda term from its type", relational.combinator, None),
        ("Every pair of factors of 60, in binary", relational.factors, None),
        ("The square root of 144, in Peano's numbers", relational.square_root, None),
    ):
        yield race(
            job,
            "textbook miniKanren",
            partial(program, ours),
            partial(program, textbook_kanren),
            target,
            same=lambda a, b: shape(a) == shape(b),
            repeat=5,
        )


def prime_rows():
    import sympy

    from peaslab.logic import primeo, run, var

    def loop():
        primes = [2]
        while len(primes) < 10_000:
            primes.append(sympy.nextprime(primes[-1]))
        return tuple(primes)

    x, large = var(), 10**99 + 289
    yield race("The first 10,000 primes", "sympy", lambda: run(10_000, x, primeo(x)), loop, 0.5)
    yield race(
        "Testing a prime of 100 digits",
        "sympy",
        lambda: run(1, True, primeo(large)) == (True,),
        lambda: sympy.isprime(large),
        0.5,
        repeat=20,
    )


def rows():
    yield from goal_rows()
    from peaslab import logic

    with warnings.catch_warnings(action="ignore"):
        kanren = logic_goals.library("kanren")

    runs = [timed(lambda: zebra(logic)) for _ in range(6)]
    seconds, houses = timed(lambda: zebra(kanren))  # once, since it takes seconds
    assert runs[0][1] == houses, "The zebra puzzle: kanren has another answer"
    yield Row("The zebra puzzle", "kanren", min(t for t, _ in runs), seconds, 100, runs[0][0])
    yield from relational_rows()
    yield from prime_rows()
