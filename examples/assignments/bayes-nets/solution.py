"""Enumeration and variable elimination. A factor is its variables, and a table of numbers."""

from itertools import product
from math import prod


def assignments(net, names, evidence):
    """Each way to give these variables states that agree with the evidence."""
    choices = [[evidence[x]] if x in evidence else next(iter(net[x][1].values())) for x in names]
    return [dict(zip(names, states, strict=True)) for states in product(*choices)]


def factors_of(net):
    return [
        ((*parents, name), {(*key, state): p for key in table for state, p in table[key].items()})
        for name, (parents, table) in net.items()
    ]


def summed(net, factors, kept, evidence):
    """The product of the factors, with all but the `kept` variables summed out."""
    names, table = list({x for variables, _ in factors for x in variables}), {}
    for world in assignments(net, names, evidence):
        weight = prod(rows[tuple(world[x] for x in variables)] for variables, rows in factors)
        key = tuple(world[x] for x in kept)
        table[key] = table.get(key, 0) + weight
    return kept, table


def normalised(factor):
    _, table = factor
    return {state: weight / sum(table.values()) for (state,), weight in table.items()}


def enumeration(net, variable, evidence):
    return normalised(summed(net, factors_of(net), [variable], evidence))


def elimination(net, variable, evidence):
    factors = factors_of(net)
    for name in net:
        if name != variable:
            using = [factor for factor in factors if name in factor[0]]
            kept = list({x for variables, _ in using for x in variables} - {name})
            factors = [factor for factor in factors if name not in factor[0]]
            factors.append(summed(net, using, kept, evidence))
    return normalised(summed(net, factors, [variable], evidence))
