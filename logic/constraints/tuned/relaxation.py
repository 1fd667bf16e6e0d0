"""Lagrangian relaxation: one sum that says what several sums imply together.

In a knapsack, neither "weight <= 50" nor "value >= 200" rules out much alone. Put the right price
on weight and subtract, and their difference rules out every item that is poor value. Any prices
give a true inequality, so how well they are chosen affects only the speed.
"""

from collections.abc import Sequence

from peaslab.logic.constraints.tuned.network import Network
from peaslab.logic.constraints.tuned.propagators import Avoid, Linear

Row = tuple[dict[int, int], int]  # weights by variable, and a number that their sum may not pass
Ends = dict[int, tuple[int, int]]

LONG = 8  # terms in a sum, from which it is worth relaxing
SWEEPS = 6
SCALE = 1 << 16  # prices are whole numbers of these parts, so that the arithmetic is exact


def relaxation(network: Network, domains: Sequence[int]) -> Linear | None:
    """The longest inequality, which is usually the objective, plus the others at a price."""
    sums = [rule for rule, _ in network.propagators if isinstance(rule, Linear)]
    sums = [rule for rule in sums if not isinstance(rule, Avoid)]
    if len(sums) < 2 or max(len(rule.scope) for rule in sums) < LONG:
        return None
    ends = {x: network.universe.ends(domains[x]) for rule in sums for x in rule.scope}
    sides = [_rows(rule, ends) for rule in sums]
    one_sided = [pair[0] for pair in reversed(sides) if len(pair) == 1]
    goal = max(one_sided, key=lambda row: len(row[0]), default=None)
    if goal is None or len(goal[0]) < LONG:
        return None
    rows = [row for pair in sides for row in pair if row is not goal]
    weights = {x: SCALE * goal[0].get(x, 0) for x in ends}
    prices = [0] * len(rows)
    for _ in range(SWEEPS):  # each price in turn is made the best that it can be, given the rest
        for i, row in enumerate(rows):
            for x, weight in row[0].items():
                weights[x] -= prices[i] * weight
            prices[i] = _best_price(row, weights, ends)
            for x, weight in row[0].items():
                weights[x] += prices[i] * weight
    if not any(prices):
        return None
    # If every weight cancels, what is left may still be the useful news that 0 <= -1.
    terms = {x: weight for x, weight in weights.items() if weight} or weights
    limit = SCALE * goal[1] + sum(price * row[1] for price, row in zip(prices, rows, strict=True))
    return Linear(terms, min(limit, -_most(_negated(terms), ends)), limit, network.universe)


def _rows(rule: Linear, ends: Ends) -> list[Row]:
    """Each limit of a sum that could yet be passed."""
    terms = dict(zip(rule.scope, rule.weights, strict=True))
    both = (terms, rule.high), (_negated(terms), -rule.low)
    return [(terms, limit) for terms, limit in both if _most(terms, ends) > limit]


def _best_price(row: Row, weights: dict[int, int], ends: Ends) -> int:
    """The least price at which the row is met when each variable takes its cheaper end."""
    terms, limit = row
    excess, turns = -limit, []
    for x, weight in terms.items():
        least, most = sorted((weight * ends[x][0], weight * ends[x][1]))
        if weights[x] * weight < 0:  # it strains the row until the price turns it to its other end
            excess += most
            turns.append((-weights[x] // weight, most - least))
        else:
            excess += least
    price = 0
    for turn, relief in sorted(turns):
        if excess > 0:
            price, excess = turn, excess - relief
    return price


def _most(terms: dict[int, int], ends: Ends) -> int:
    return sum(weight * ends[x][weight > 0] for x, weight in terms.items())


def _negated(terms: dict[int, int]) -> dict[int, int]:
    return {x: -weight for x, weight in terms.items()}
