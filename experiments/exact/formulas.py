"""Scores as formulas, for worlds in which a probability, a reward or the discount is a symbol.

A formula holds wherever every listed outcome has a probability above 0, and the discount is below 1
if it is a symbol.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from peaslab.agents.mdp.tuned.elimination import eliminate
from peaslab.agents.mdp.tuned.graphs import ways_to
from peaslab.agents.mdp.tuned.linear import PrecisionError
from peaslab.common import InputError, NotExactError
from peaslab.common.checks import is_formula
from peaslab.environments.core.contract import Environment
from peaslab.experiments.exact.chains import Chain, closed_loop

MAX_STATES = 20_000
MAX_TERMS = 3_000_000  # handled in working out one formula over a number of steps
MAX_ELIMINATION = 5_000  # products of formulas, with no step limit


def break_even(
    world: Environment, agent: Any, other: Any, steps: int | None = None, *, start: Any = None
) -> list[float]:
    """The values of the world's one symbol at which two agents score the same, lowest first.

    Values that would put a probability or the discount outside 0 to 1 are left out.

    The two are `agent` and `other`. `steps` and `start` are as in `evaluate`.
    """
    import sympy

    chains = [
        closed_loop(world, a, steps, start=start, max_states=MAX_STATES) for a in (agent, other)
    ]
    scores = [total(chain, chain.edges[1], world.discount, steps) for chain in chains]
    gap = sympy.numer(sympy.cancel(scores[0] - scores[1]))
    symbols = scores[0].free_symbols | scores[1].free_symbols
    if len(symbols) != 1:
        raise InputError(
            f"The scores depend on {len(symbols)} symbols, and break_even needs one; give a "
            "sympy.Symbol for just one probability or reward that these agents meet."
        )
    if gap == 0:
        raise InputError("The two agents score the same at every value; compare two that differ.")
    (symbol,) = symbols
    roots = sympy.real_roots(gap) if gap.is_polynomial() and gap.free_symbols else sympy.solve(gap)
    columns = [(c.action_probability, c.probability, c.percept_probability) for c in chains]
    chances = {p for three in columns for column in three for p in column} | {world.discount}
    poles = sympy.denom(scores[0]) * sympy.denom(scores[1])

    def possible(root: Any) -> bool:
        near = root.evalf(30)
        inside = (-1e-20 <= p.subs(symbol, near) <= 1 + 1e-12 for p in chances if is_formula(p))
        return bool(near.is_real and all(inside) and poles.subs(symbol, root) != 0)

    return sorted(float(root) for root in set(roots) if possible(root))


def total(
    chain: Chain, amounts: Iterable[Any], discount: Any, steps: int | None, at_start: bool = False
) -> Any:
    """The expected discounted sum of an amount for each edge, with those of the start if asked."""
    import sympy

    amounts = list(amounts)
    stages = chain.action_probability, chain.probability, chain.percept_probability
    given = list({discount, *amounts, *(p for stage in stages for p in stage)})
    # Sums and products of polynomials are far quicker than those of general expressions.
    make = sympy.sfield if steps is None else sympy.sring
    domain, made = make([_exact(number) for number in given], domain=sympy.QQ)
    exact = dict(zip(given, made, strict=True))
    chances = chain.edge_probability(*(_objects(exact[p] for p in stage) for stage in stages))

    bounds, after = chain.bounds.tolist(), chain.next_node.tolist()
    moves, rewards = {}, {}
    for node in np.flatnonzero(chain.process.live).tolist():
        edges = range(bounds[node], bounds[node + 1])
        moves[node] = [(after[edge], chances[edge]) for edge in edges]
        rewards[node] = sum(chances[edge] * exact[amounts[edge]] for edge in edges)
    first = [(after[edge], chances[edge]) for edge in range(bounds[0])]
    if steps is None:
        values = _endless(chain, moves, rewards, exact[discount])
        result = sum((p * values.get(node, 0) for node, p in first), domain.zero)
    else:
        result = _limited(first, moves, rewards, exact[discount], steps) + domain.zero
    if at_start:
        result += sum(chances[edge] * exact[amounts[edge]] for edge in range(bounds[0]))
    return result.as_expr()


def _endless(chain: Chain, moves: Any, rewards: Any, discount: Any) -> dict[int, Any]:
    paid = np.zeros(len(chain.states), bool)
    paid[[node for node, reward in rewards.items() if reward]] = True
    earning = ways_to(chain.process, paid).reaches
    if discount == 1 and not ways_to(chain.process, ~earning).reaches.all():
        raise NotExactError(
            f"{chain.mind.name} may go on gaining or losing for ever, so its score has no formula; "
            "give a step limit or a discount below 1."
        )
    try:
        moves = {node: move for node, move in moves.items() if earning[node]}
        return eliminate(moves, rewards, discount, MAX_ELIMINATION)
    except PrecisionError:
        raise _too_long() from None


def _limited(first: Any, moves: Any, rewards: Any, discount: Any, steps: int) -> Any:
    """Carry the probability of being at each node forward, a step at a time."""
    score, arrivals, terms = 0, first, 0
    for _ in range(steps):
        where: dict[int, Any] = {}
        for node, p in arrivals:
            if node in moves:
                where[node] = where.get(node, 0) + p
        if not where:
            break
        score += sum(p * rewards[node] for node, p in where.items())
        if (
            terms := terms + sum(len(p) * len(moves[n]) + 10 for n, p in where.items())
        ) > MAX_TERMS:
            raise _too_long()
        arrivals = [(after, discount * q * p) for n, p in where.items() for after, q in moves[n]]
    return score


def _exact(number: Any) -> Any:
    """A number or formula with each float made the fraction that was meant: 0.1 is 1/10."""
    import sympy

    def fraction(value: float) -> Any:
        simple = Fraction(value).limit_denominator(10**9)
        return sympy.Rational(simple if abs(simple - value) <= 1e-14 * abs(value) else repr(value))

    formula = sympy.sympify(number, strict=True)
    return formula.xreplace({f: fraction(float(f)) for f in formula.atoms(sympy.Float)})


def _objects(items: Iterable[Any]) -> Any:
    return np.fromiter(items, object)


def _too_long() -> NotExactError:
    return NotExactError(
        "The formula is too long to work out; use a smaller world or fewer steps, "
        "or evaluate at some numbers instead."
    )
