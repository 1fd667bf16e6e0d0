"""Generated PDDL: ordinary problems for timing, and odd ones for testing.

An odd problem also comes with its meaning, worked out here straight from the nested tuples that
were generated. That shares no code with peaslab's reader, grounder or searches.
"""

import heapq
import random
from collections.abc import Iterator
from itertools import count, permutations, product
from pathlib import Path
from typing import Any

DELIVERY = (Path(__file__).parent.parent / "examples/pddl/delivery/domain.pddl").read_text("utf-8")
BLOCKS = """(define (domain blocks)
  (:predicates (on ?x ?y) (down ?x) (clear ?x) (held ?x) (free))
  (:action lift :parameters (?x) :precondition (and (clear ?x) (down ?x) (free))
    :effect (and (held ?x) (not (clear ?x)) (not (down ?x)) (not (free))))
  (:action drop :parameters (?x) :precondition (held ?x)
    :effect (and (down ?x) (clear ?x) (free) (not (held ?x))))
  (:action stack :parameters (?x ?y) :precondition (and (held ?x) (clear ?y))
    :effect (and (on ?x ?y) (clear ?x) (free) (not (held ?x)) (not (clear ?y))))
  (:action unstack :parameters (?x ?y) :precondition (and (on ?x ?y) (clear ?x) (free))
    :effect (and (held ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (free)))))"""


def blocks(size: int, seed: int) -> tuple[str, str]:
    rng, names = random.Random(seed), [f"b{i}" for i in range(size)]

    def towers() -> list[str]:
        order, facts = rng.sample(names, size), []
        for under, block in zip([None, *order], [*order, None], strict=True):
            if under and block and rng.random() < 0.7:
                facts.append(f"(on {block} {under})")
            else:
                facts += [f"(clear {under})"] * bool(under) + [f"(down {block})"] * bool(block)
        return facts

    start, goal = towers(), [fact for fact in towers() if fact.startswith("(on")]
    parts = f"(:objects {' '.join(names)}) (:init (free) {' '.join(start)})"
    return BLOCKS, f"(define (problem p) (:domain blocks) {parts} (:goal (and {' '.join(goal)})))"


def delivery(size: int, seed: int) -> tuple[str, str]:
    rng, places, parcels = random.Random(seed), range(size + 2), range(size)
    roads = [(a, b) for a, b in permutations(places, 2) if abs(a - b) == 1 or rng.random() < 0.2]
    facts = [f"(road p{a} p{b}) (= (length p{a} p{b}) {rng.randint(1, 9)})" for a, b in roads]
    start, goal = (" ".join(f"(at x{i} p{rng.choice(places)})" for i in parcels) for _ in "12")
    objects = [*(f"p{i}" for i in places), "- place", *(f"x{i}" for i in parcels), "- parcel"]
    return DELIVERY, (
        f"(define (problem p) (:domain delivery) (:objects {' '.join(objects)})"
        f"(:init (van-at p0) {start} {' '.join(facts)}) (:goal (and {goal}))"
        "(:metric minimize (total-cost)))"
    )


OBJECTS = {"small": ["a", "b"], "big": ["c"], "object": ["a", "b", "c"]}
ARITY = {"p": 0, "q": 0, "r": 1, "s": 1, "t": 2}  # no effect changes t


class OddProblem:
    """A small random problem that uses all of ADL, with free and fractional costs."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        facts = [(p, *args) for p, n in ARITY.items() for args in product("abc", repeat=n)]
        self.start = frozenset(fact for fact in facts if rng.random() < 0.4)
        self.actions = {}
        for name in ("go", "put", "mix", "cut", "tie", "dig", "dry"):
            typed = {v: rng.choice(list(OBJECTS)) for v in ["?x", "?y"][: rng.randrange(3)]}
            effects = [self._effect([*typed], 2) for _ in range(rng.randint(1, 3))]
            price = "increase", ("total-cost",), rng.choice([0, 1, 1, 2, 5, 0.25])
            self.actions[name] = typed, self._condition([*typed], 2), ("and", *effects, price)
        self.goal = ("and", self._condition([], 2), *(self._literal([], "pqrs") for _ in "123"))
        if seed % 3:  # a random goal is mostly near or impossible, so describe a far state
            states = [self.start]
            for state in states:
                states += dict.fromkeys(s for _, s, _ in self.successors(state) if s not in states)
            fluents = [fact for fact in facts if fact[0] != "t"]
            parts = [fact if fact in states[-1] else ("not", fact) for fact in fluents]
            self.goal = ("and", *parts[2:], ("or", ("and", *parts[:2]), self.goal))

    def _literal(self, scope: list[str], predicates: str) -> Any:
        name = self.rng.choice(predicates)
        fact = name, *(self.rng.choice([*scope * 3, *"abc"]) for _ in range(ARITY.get(name, 2)))
        return fact if self.rng.random() < 0.6 else ("not", fact)

    def _condition(self, scope: list[str], depth: int) -> Any:
        kind = self.rng.choice(["and", "or", "imply", "not", "forall", "exists", "", "", ""])
        if not depth or not kind:
            return self._literal(scope, "pqrrsst=")
        if kind in ("forall", "exists"):  # its variable may hide a parameter
            typed = self.rng.choice(["?x", "?z"]), "-", self.rng.choice(list(OBJECTS))
            return kind, typed, self._condition([*scope, typed[0]], depth - 1)
        return kind, *(self._condition(scope, depth - 1) for _ in range(2 - (kind == "not")))

    def _effect(self, scope: list[str], depth: int) -> Any:
        kind = self.rng.choice(["forall", "when", "when", "", "", ""]) if depth else ""
        if kind == "forall":
            typed = self.rng.choice(["?x", "?z"]), "-", self.rng.choice(list(OBJECTS))
            return kind, typed, self._effect([*scope, typed[0]], depth - 1)
        if kind == "when":
            return kind, self._condition(scope, 1), self._effect(scope, depth - 1)
        return self._literal(scope, "pqrrss")

    def texts(self) -> tuple[str, str]:
        domain = (
            "(define (domain odd) (:types small big) (:constants a b - small c - big)"
            "(:predicates (p) (q) (r ?x) (s ?x) (t ?x ?y)) (:functions (total-cost))"
        )
        for name, (typed, needs, effect) in self.actions.items():
            parameters = " ".join(f"{v} - {kind}" for v, kind in typed.items())
            domain += f"\n(:action {name} :parameters ({parameters})"
            domain += f" :precondition {_text(needs)} :effect {_text(effect)})"
        problem = f"(define (problem p) (:domain odd) {_text((':init', *sorted(self.start)))}"
        return (
            domain + ")",
            f"{problem} (:goal {_text(self.goal)}) (:metric minimize (total-cost)))",
        )

    def successors(self, state: frozenset[Any]) -> Iterator[tuple[str, frozenset[Any], float]]:
        for name, (typed, needs, effect) in self.actions.items():
            for objects in product(*(OBJECTS[kind] for kind in typed.values())):
                if _holds(needs, state, values := dict(zip(typed, objects, strict=True))):
                    changes = list(_changes(effect[:-1], state, values))
                    adds, deletes = ({f for f, s in changes if s == sign} for sign in (True, False))
                    yield _text((name, *objects)), state - deletes | adds, effect[-1][2]

    def least_cost(self, unit: bool = False) -> float | None:
        frontier: list[Any] = [(0, 0, self.start)]
        done, order = set(), count(1)
        while frontier:
            cost, _, state = heapq.heappop(frontier)
            if _holds(self.goal, state, {}):
                return float(cost)
            if state not in done:
                done.add(state)
                for _, after, price in self.successors(state):
                    heapq.heappush(frontier, (cost + (unit or price), next(order), after))
        return None

    def accepts(self, plan: list[str]) -> bool:
        state: Any = self.start
        for action in plan:
            state = next((s for name, s, _ in self.successors(state) if name == action), None)
            if state is None:
                return False
        return _holds(self.goal, state, {})


def _text(form: Any) -> str:
    return f"({' '.join(map(_text, form))})" if isinstance(form, tuple) else str(form)


def _holds(form: Any, state: frozenset[Any], values: dict[str, str]) -> bool:
    kind, *parts = form
    if kind in ("forall", "exists"):
        (variable, _, of), body = parts
        each = [_holds(body, state, values | {variable: name}) for name in OBJECTS[of]]
        return all(each) if kind == "forall" else any(each)
    if kind in ("and", "or", "not", "imply"):
        each = [_holds(part, state, values) for part in parts]
        return {"and": all(each), "or": any(each), "not": not each[0]}.get(
            kind, each[0] <= each[-1]
        )
    args = [values.get(part, part) for part in parts]
    return args[0] == args[1] if kind == "=" else (kind, *args) in state


def _changes(form: Any, state: frozenset[Any], values: dict[str, str]) -> Iterator[Any]:
    kind, *parts = form
    if kind == "and":
        for part in parts:
            yield from _changes(part, state, values)
    elif kind == "forall":
        for name in OBJECTS[parts[0][2]]:
            yield from _changes(parts[1], state, values | {parts[0][0]: name})
    elif kind == "when":
        yield from _changes(parts[1], state, values) if _holds(parts[0], state, values) else ()
    else:
        yield tuple(values.get(w, w) for w in (parts[0] if kind == "not" else form)), kind != "not"
