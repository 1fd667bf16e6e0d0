"""DPLL, WalkSAT and forward chaining, as in Russell and Norvig, chapter 7.

A literal is a symbol and the value that it asks for, so ("P", False) is ~P. A clause is a set of
literals, and a model is a dict from symbol to value.
"""

import random
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from peaslab.common import BudgetError, InputError, brief
from peaslab.common.checks import require_counts
from peaslab.logic.propositional.clauses import ExactEncoder
from peaslab.logic.propositional.parsing import parse, sentences_in

Literal = tuple[str, bool]
Clause = frozenset[Literal]
Model = dict[str, bool]


class Assigned(NamedTuple):
    """One line of a trace: a symbol was given a value, under `depth` guesses."""

    symbol: str
    value: bool
    reason: str
    depth: int = 0

    def __str__(self) -> str:
        return f"{'  ' * self.depth}{self.symbol} = {str(self.value).lower()}  ({self.reason})"


@dataclass(frozen=True, repr=False)
class ModelSearch:
    """True if a model was found. `steps` is the trace, if one was asked for."""

    model: Model | None
    steps: tuple[Assigned, ...]

    def __bool__(self) -> bool:
        return self.model is not None

    def __repr__(self) -> str:
        verdict = f"Model: {self.model}" if self else "There is no model."
        return "\n".join([*map(str, self.steps), verdict])


def dpll(sentences: Any, *, trace: bool = False, max_steps: int = 100_000) -> ModelSearch:
    """Find a model of the sentences, or show that there is none, by backtracking.

    `trace` keeps every assignment with its reason, and `max_steps` limits how many are made.

    >>> dpll(["P | Q", "~P | Q", "P | ~Q"], trace=True)
    P = true  (guess)
      Q = true  (pure symbol)
    Model: {'P': True, 'Q': True}
    """
    require_counts(max_steps=max_steps)
    symbols, given = _clauses_of(sentences)
    steps: list[Assigned] = []
    # The textbook's two recursive calls wait on a stack, since Python limits recursion.
    branches: list[tuple[set[Clause], Model, Assigned | None]] = [(set(given), {}, None)]
    while branches:
        clauses, model, step = branches.pop()
        depth = 0
        if step:
            clauses = _assign(clauses, step.symbol, step.value)
            model = {**model, step.symbol: step.value}
            depth = step.depth + step.reason.endswith("guess")
            steps.append(step)
            if len(steps) > max_steps:
                raise BudgetError("DPLL", max_steps, "assignments", "max_steps", "use Cnf.solve()")
        if not clauses:  # every clause is true, whatever the other symbols are
            model = {symbol: model.get(symbol, False) for symbol in symbols}
            return ModelSearch(model, tuple(steps) if trace else ())
        if frozenset() in clauses:  # some clause is false
            if step:
                steps[-1] = step._replace(reason=f"{step.reason}; a clause is now false")
            continue
        literals = {literal for clause in clauses for literal in clause}
        if pure := [
            (symbol, value) for symbol, value in literals if (symbol, not value) not in literals
        ]:
            branches.append((clauses, model, Assigned(*min(pure), "pure symbol", depth)))
        elif units := [literal for clause in clauses if len(clause) == 1 for literal in clause]:
            branches.append((clauses, model, Assigned(*min(units), "unit clause", depth)))
        else:
            symbol = _most_frequent(clauses)
            branches.append((clauses, model, Assigned(symbol, False, "second guess", depth)))
            branches.append((clauses, model, Assigned(symbol, True, "guess", depth)))
    return ModelSearch(None, tuple(steps) if trace else ())


def _assign(clauses: set[Clause], symbol: str, value: bool) -> set[Clause]:
    """What is left to satisfy: true clauses go, and the others lose their false literal."""
    return {clause - {(symbol, not value)} for clause in clauses if (symbol, value) not in clause}


def _most_frequent(clauses: set[Clause]) -> str:
    """The symbol that occurs most in the shortest clauses. A guess at it settles the most."""
    shortest = min(map(len, clauses))
    counts = Counter(
        symbol for clause in clauses if len(clause) == shortest for symbol, _ in clause
    )
    return max(sorted(counts), key=lambda symbol: counts[symbol])


def walksat(
    sentences: Any, *, p: float = 0.5, seed: int = 0, trace: bool = False, max_flips: int = 100_000
) -> ModelSearch:
    """Look for a model by flipping, again and again, one symbol of a false clause.

    `sentences` holds the formulas that the model must make true.

    With probability `p` the symbol is random, and otherwise it is the one that leaves the fewest
    clauses false. `seed` fixes the random choices, and `trace` keeps the flips. WalkSAT can never
    show that there is no model, so after `max_flips` it raises BudgetError.

    >>> walksat(["P | Q", "~P | Q", "P | ~Q"]).model
    {'P': True, 'Q': True}
    """
    require_counts(max_flips=max_flips)
    if not isinstance(p, Real) or not 0 <= p <= 1:
        raise InputError(f"p must be a probability from 0 to 1, not {brief(p)}.")
    symbols, clauses = _clauses_of(sentences)
    if frozenset() in clauses:
        return ModelSearch(None, ())
    rng, steps = random.Random(seed), list[Assigned]()
    model = {symbol: rng.random() < 0.5 for symbol in symbols}
    mentions = _mentions(clauses)

    def false_among(places: Any) -> set[int]:
        return {place for place in places if model.items().isdisjoint(clauses[place])}

    def harm(symbol: str) -> int:
        """How many more clauses would be false after a flip."""
        before = len(false_among(mentions[symbol]))
        model[symbol] = not model[symbol]
        after = len(false_among(mentions[symbol]))
        model[symbol] = not model[symbol]
        return after - before

    false = false_among(range(len(clauses)))
    while false:
        if len(steps) == max_flips:
            raise BudgetError("WalkSAT", max_flips, "flips", "max_flips", "use dpll()")
        choices = sorted(symbol for symbol, _ in clauses[rng.choice(list(false))])
        rng.shuffle(choices)
        at_random = rng.random() < p
        symbol = choices[0] if at_random else min(choices, key=harm)
        model[symbol] = not model[symbol]
        false.difference_update(mentions[symbol])
        false |= false_among(mentions[symbol])
        reason = f"{'random' if at_random else 'best'} flip; false clauses: {len(false)}"
        steps.append(Assigned(symbol, model[symbol], reason))
    return ModelSearch(model, tuple(steps) if trace else ())


@dataclass(frozen=True, repr=False)
class ChainingResult:
    """True if the query follows. `steps` has the symbols that were inferred, in order."""

    holds: bool
    steps: tuple[Assigned, ...]

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        failure = [] if self else ["Nothing more can be inferred, so the query does not follow."]
        return "\n".join([*map(str, self.steps), *failure])


def forward_chain(sentences: Any, query: Any) -> ChainingResult:
    """Whether a symbol, `query`, follows from facts and rules such as `P & Q => R`.

    `sentences` holds the facts and the rules.

    >>> forward_chain(["A & B => C", "C => D", "A", "B"], "D")
    A = true  (fact)
    B = true  (fact)
    C = true  (from A & B)
    D = true  (from C)
    """
    goal = parse(query)
    if goal.op != "symbol":
        raise InputError(f"Forward chaining proves one symbol, not {goal}; use entails().")
    rules = [_as_rule(clause) for clause in _clauses_of(sentences)[1]]
    count = [len(premises) for premises, _ in rules]  # each rule's premises not yet inferred
    needed_by = defaultdict(list)
    for place, (premises, _) in enumerate(rules):
        for symbol in premises:
            needed_by[symbol].append(place)
    agenda = deque(rule for rule in rules if not rule[0])
    inferred: dict[str, Assigned] = {}
    while agenda and goal.name not in inferred:
        premises, symbol = agenda.popleft()
        if symbol not in inferred:
            reason = f"from {' & '.join(premises)}" if premises else "fact"
            inferred[symbol] = Assigned(symbol, True, reason)
            for place in needed_by[symbol]:
                count[place] -= 1
                if count[place] == 0:
                    agenda.append(rules[place])
    return ChainingResult(goal.name in inferred, tuple(inferred.values()))


def _as_rule(clause: Clause) -> tuple[list[str], str]:
    """The premises and the conclusion of a definite clause."""
    conclusions = [symbol for symbol, value in clause if value]
    if len(conclusions) != 1:
        text = " | ".join("~" * (not value) + symbol for symbol, value in sorted(clause)) or "false"
        raise InputError(
            f"Forward chaining needs clauses with exactly one positive literal, unlike {text}; "
            "use entails() or resolution()."
        )
    return sorted(symbol for symbol, value in clause if not value), conclusions[0]


def _clauses_of(sentences: Any) -> tuple[list[str], list[Clause]]:
    """The symbols of some sentences, and their clauses."""
    formulas, encoder = list(map(parse, sentences_in(sentences))), ExactEncoder()
    symbols = list(dict.fromkeys(name for formula in formulas for name in formula.symbols()))
    return symbols, [
        frozenset((encoder.names[abs(number)], number > 0) for number in clause)
        for formula in formulas
        for clause in encoder.encode(formula)
    ]


def _mentions(clauses: list[Clause]) -> dict[str, list[int]]:
    """For each symbol, the places of the clauses that have it."""
    mentions = defaultdict(list)
    for place, clause in enumerate(clauses):
        for symbol, _ in clause:
            mentions[symbol].append(place)
    return mentions
