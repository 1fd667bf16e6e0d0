"""Inference in a Bayes net as Russell and Norvig give it, on plain dicts.

An *event* is a dict from variables to states. Every function takes a `BayesNet`, the variable that
is asked about, and the event that is `given`. `net.query` and `net.estimate` are far quicker.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from peaslab.common import InputError, brief
from peaslab.common.checks import require_counts
from peaslab.common.text import table
from peaslab.common.traces import Rounds
from peaslab.probability.bayes.network import BayesNet, Given
from peaslab.probability.bayes.nodes import (
    Node,
    Posterior,
    as_evidence,
    children_of,
    node_named,
    nodes_named,
    with_ancestors,
)
from peaslab.probability.streams import Stream, episode_key

MAX_TERMS = 1_000_000  # in an enumeration, or in one factor
MAX_DEPTH = 300  # variables in an enumeration, which is recursive

Event = dict[str, Any]


class Inferred(NamedTuple):
    """The answer, and with `trace=True` the working, which prints as tables."""

    distribution: Posterior
    trace: Any


def p(node: Node, event: Event, net: BayesNet) -> float:
    """P(the node's state | its parents' states), as the event has them."""
    return float(node.table[tuple(net.nodes[n].states.index(event[n]) for n in node.family)])


def enumeration(net: BayesNet, variable: str, given: Given = None, trace: bool = False) -> Inferred:
    """Sum the joint distribution over the hidden variables. The trace has a row for each term."""
    asked, evidence = _question(net, variable, given)
    nodes, terms = list(with_ancestors(net.nodes, [asked.name, *evidence]).values()), Rounds()
    hidden = [node for node in nodes if node.name not in evidence]
    _require_small(
        prod(len(node.states) for node in hidden) <= MAX_TERMS and len(nodes) <= MAX_DEPTH
    )

    def enumerate_all(rest: list[Node], event: Event) -> float:
        if not rest:
            if trace:
                row = {node.name: str(event[node.name]) for node in hidden}
                joint = prod(p(node, event, net) for node in nodes)
                terms.append((f"term {len(terms) + 1}", row | {"P(all)": joint}))
            return 1.0
        first = rest[0]
        if first.name in event:
            return p(first, event, net) * enumerate_all(rest[1:], event)
        events = [event | {first.name: state} for state in first.states]
        return sum(p(first, each, net) * enumerate_all(rest[1:], each) for each in events)

    totals = {state: enumerate_all(nodes, evidence | {asked.name: state}) for state in asked.states}
    return Inferred(_normalised(net, asked, totals, evidence), terms)


@dataclass(frozen=True)
class Factor:
    """A number for each tuple of states of some variables."""

    variables: tuple[str, ...]
    values: dict[tuple[Any, ...], float]

    def __getitem__(self, event: Event) -> float:
        return self.values[tuple(event[name] for name in self.variables)]

    def __str__(self) -> str:
        rows = [(*map(str, states), value) for states, value in self.values.items()]
        return table((*self.variables, "value"), rows)


class Factors(list[tuple[str, Factor]]):
    """The factors in the order that they were made, each with how it was made."""

    def __str__(self) -> str:
        return "\n\n".join(f"{label}\n{factor}" for label, factor in self)


def elimination(
    net: BayesNet,
    variable: str,
    given: Given = None,
    order: Sequence[str] | None = None,
    trace: bool = False,
) -> Inferred:
    """Sum out one hidden variable at a time, from the product of just the factors that have it.

    `order` lists the variables to sum out first. After those, it takes whichever makes the smallest
    factor. The trace has every factor that is made.
    """
    asked, evidence = _question(net, variable, given)
    nodes, made = with_ancestors(net.nodes, [asked.name, *evidence]), Factors()
    hidden = [name for name in nodes if name not in evidence and name != asked.name]
    chosen = [n.name for n in nodes_named(net.nodes, order) if n.name in hidden] if order else []
    factors: dict[str, Factor] = {}  # by name, so that two with equal values both count

    def add(factor: Factor, source: str) -> None:
        name = f"f{len(made) + 1}"
        factors[name] = factor
        made.append((f"{name}({', '.join(factor.variables)}) = {source}", factor))

    def size_without(name: str) -> int:
        near = {v for f in factors.values() if name in f.variables for v in f.variables} - {name}
        return prod(len(nodes[other].states) for other in near)

    for node in nodes.values():
        name, *parents = (
            f"{n}={evidence[n]}" if n in evidence else n for n in (node.name, *node.parents)
        )
        source = f"P({name} | {', '.join(parents)})" if parents else f"P({name})"
        add(make_factor(node, evidence, net), source)
    while hidden:
        hidden.remove(name := chosen.pop(0) if chosen else min(hidden, key=size_without))
        used = [key for key, factor in factors.items() if name in factor.variables]
        joined = pointwise_product([factors.pop(key) for key in used], net)
        add(sum_out(name, joined), f"sum over {name} of {' × '.join(used)}")
    add(last := pointwise_product(list(factors.values()), net), " × ".join(factors))
    totals = {state: last[{asked.name: state}] for state in asked.states}
    return Inferred(_normalised(net, asked, totals, evidence), made if trace else Factors())


def make_factor(node: Node, evidence: Event, net: BayesNet) -> Factor:
    """A node's table, with the observed variables fixed."""
    names = tuple(name for name in node.family if name not in evidence)
    events = _events(names, net)
    return Factor(names, {tuple(e.values()): p(node, evidence | e, net) for e in events})


def pointwise_product(factors: Sequence[Factor], net: BayesNet) -> Factor:
    names = tuple(dict.fromkeys(name for factor in factors for name in factor.variables))
    events = _events(names, net)
    return Factor(names, {tuple(e.values()): prod(f[e] for f in factors) for e in events})


def sum_out(name: str, factor: Factor) -> Factor:
    place = factor.variables.index(name)
    totals: dict[tuple[Any, ...], float] = {}
    for states, value in factor.values.items():
        rest = states[:place] + states[place + 1 :]
        totals[rest] = totals.get(rest, 0.0) + value
    return Factor(factor.variables[:place] + factor.variables[place + 1 :], totals)


def weighted_sample(net: BayesNet, evidence: Event, random: Stream) -> tuple[Event, float]:
    """Draw each variable that is not observed, parents first. Weigh by those that are."""
    event, weight = dict(evidence), 1.0
    for name, node in net.nodes.items():
        if name in evidence:
            weight *= p(node, event, net)
        else:
            chances = [p(node, event | {name: state}, net) for state in node.states]
            event[name] = random.choices(node.states, chances)[0]
    return event, weight


def rejection_sampling(
    net: BayesNet, variable: str, given: Given = None, samples: int = 1000, seed: int = 0
) -> Posterior:
    """Draw `samples` events from the prior, and count those that agree with the evidence."""
    asked, evidence = _question(net, variable, given, samples)
    random = Stream(episode_key(seed))
    events = (weighted_sample(net, {}, random)[0] for _ in range(samples))
    counts = Counter(event[asked.name] for event in events if evidence.items() <= event.items())
    return _normalised(net, asked, counts, evidence)


def likelihood_weighting(
    net: BayesNet, variable: str, given: Given = None, samples: int = 1000, seed: int = 0
) -> Posterior:
    """Draw `samples` events that agree with the evidence, and count each by its weight."""
    asked, evidence = _question(net, variable, given, samples)
    random, totals = Stream(episode_key(seed)), dict.fromkeys(asked.states, 0.0)
    for _ in range(samples):
        event, weight = weighted_sample(net, evidence, random)
        totals[event[asked.name]] += weight
    return _normalised(net, asked, totals, evidence)


def gibbs_sampling(
    net: BayesNet, variable: str, given: Given = None, samples: int = 1000, seed: int = 0
) -> Posterior:
    """Redraw each hidden variable given its Markov blanket, `samples` times over, and count."""
    asked, evidence = _question(net, variable, given, samples)
    if zeros := [name for name, node in net.nodes.items() if not node.table.all()]:
        raise InputError(
            f"The zeros in the table of {zeros[0]} may trap Gibbs sampling; use weighting."
        )
    random, children, counts = Stream(episode_key(seed)), children_of(net.nodes), Counter[Any]()
    event, _ = weighted_sample(net, evidence, random)
    for _ in range(samples):
        for name, node in net.nodes.items():
            if name not in evidence:
                events = [event | {name: state} for state in node.states]
                chances = [prod(p(n, e, net) for n in (node, *children[name])) for e in events]
                event = random.choices(events, chances)[0]
        counts[event[asked.name]] += 1
    return _normalised(net, asked, counts, evidence)


def _question(net: BayesNet, variable: str, given: Given, samples: int = 1) -> tuple[Node, Event]:
    require_counts(samples=samples)
    if not isinstance(net, BayesNet):
        raise InputError(f"{brief(net)} is not a Bayes net; make one with BayesNet({{...}}).")
    asked, evidence = node_named(net.nodes, variable), as_evidence(net.nodes, given)
    if asked.name in evidence:
        raise InputError(f"{asked.name} is given, so there is nothing to work out about it.")
    return asked, {name: net.nodes[name].states[state] for name, state in evidence.items()}


def _events(names: Sequence[str], net: BayesNet) -> Iterable[Event]:
    states = [net.nodes[name].states for name in names]
    _require_small(prod(map(len, states)) <= MAX_TERMS)
    return (dict(zip(names, each, strict=True)) for each in product(*states))


def _require_small(small: bool) -> None:
    if not small:
        raise InputError(
            f"The textbook's methods take at most {MAX_TERMS:,} terms, and enumeration at most "
            f"{MAX_DEPTH} variables; use net.query, or sample with net.estimate."
        )


def _normalised(net: BayesNet, node: Node, totals: Mapping[Any, float], given: Event) -> Posterior:
    if (total := sum(totals.values())) < 1e-290:
        net.query(node.name, given)  # which names the clash, if the evidence is impossible
        raise InputError("The evidence is too unlikely for this method; use net.query.")
    return Posterior([node], np.array([totals[state] / total for state in node.states]))
