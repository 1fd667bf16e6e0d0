"""Seeded random Datalog programs with recursion and stratified negation, to check answers on."""

import random
from typing import NamedTuple

CONSTANTS = (0, 1, 2, 3)
VARIABLES = "WXYZ"


class Program(NamedTuple):
    arities: dict
    facts: list  # (name, args)
    layers: list  # lists of rules, (head, body); a literal is (kind, name, args)
    text: str


def text_of(name, args):
    return f"{name}({', '.join(map(str, args))})" if args else name


def random_fact(rng, arities):
    name = rng.choice([name for name in arities if name[0] == "e" or rng.random() < 0.1])
    return name, tuple(rng.choices(CONSTANTS, k=arities[name]))


def random_query(rng, program):
    name = rng.choice([name for name in program.arities if name[0] == "p"])
    pool = [*"ABCABC", *CONSTANTS]
    return name, tuple(rng.choices(pool, k=program.arities[name]))


def random_rule(rng, arities, name, lower, peers):
    def args(of, pool):
        return tuple(
            rng.choice(pool if rng.random() < 0.9 else CONSTANTS) for _ in range(arities[of])
        )

    if arities[name] == 2 and rng.random() < 0.4:  # the shapes that are rewritten specially
        first, second = rng.choice([(name, "e0"), ("e0", name), ("e1", name), (name, name)])
        return (name, ("X", "Z")), [("atom", first, ("X", "Y")), ("atom", second, ("Y", "Z"))]
    called = rng.choices(lower + peers, k=rng.randint(1, 3))
    body = [("atom", callee, args(callee, VARIABLES)) for callee in called]
    bound = sorted({a for _, _, used in body for a in used if isinstance(a, str)}) or CONSTANTS
    if rng.random() < 0.4:
        denied = rng.choice(lower)
        body.append(("not", denied, args(denied, [*bound, "_"])))
    if rng.random() < 0.3:
        body.append(("test", rng.choice(["<", "\\=", "="]), tuple(rng.choices(bound, k=2))))
    return (name, args(name, bound)), body


def random_program(rng: random.Random) -> Program:
    arities, layers = {"e0": 2, "e1": 2, "e2": 1, "e3": 3}, []
    for layer in range(3):
        lower, peers = list(arities), [f"p{layer}{n}" for n in range(rng.randint(1, 2))]
        arities |= {name: rng.choice([0, 1, 2, 2, 2, 3]) for name in peers}
        heads = [name for name in peers for _ in range(rng.randint(1, 3))]
        layers.append([random_rule(rng, arities, name, lower, peers) for name in heads])
    facts = sorted({random_fact(rng, arities) for _ in range(rng.randint(8, 25))})

    def literal(kind, name, args):
        if kind == "test":
            return f"{args[0]} {name} {args[1]}"
        return ("\\+ " if kind == "not" else "") + text_of(name, args)

    clauses = [text_of(*fact) + "." for fact in facts] + [
        f"{text_of(*head)} :- {', '.join(literal(*each) for each in body)}."
        for rules in layers
        for head, body in rules
    ]
    rng.shuffle(clauses)
    told = ", ".join(f"{name}/{arity}" for name, arity in arities.items() if name[0] == "e")
    ruled = ", ".join(f"{name}/{arity}" for name, arity in arities.items() if name[0] == "p")
    lines = [f":- dynamic {told}.", f":- discontiguous {told}, {ruled}.", *clauses]
    return Program(arities, facts, layers, "\n".join(lines))
