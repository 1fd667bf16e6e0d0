"""A junction tree: variable elimination that keeps its tables, and so serves every variable.

A clique's table has a row for each setting of its own variables, and a column for each setting of
those that it shares with its parent. *Collecting* goes from the leaves to the root. It sends the
sums of the columns to the parent, and leaves P(own | shared, the evidence below). *Distributing*
goes back, and multiplies that by P(shared | all the evidence), which the parent now knows.

The tree collects once with no evidence. A question then collects only from the cliques that its
evidence touches. Collecting is done in logarithms, so no amount of evidence can underflow.
"""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from peaslab.probability.bayes.nodes import Evidence, Floats
from peaslab.probability.bayes.tuned.cliques import Clique, Sizes

LOWEST = -1e300  # stands for the largest of some logarithms that are all -inf
INDEXED = 500_000  # entries; above this an index costs too much memory

ArrayFactor = tuple[Sequence[str], Floats]  # the variables, and an array with an axis for each


class Part:
    """Some of a clique's variables, in its order: moves numbers between their table and its."""

    def __init__(self, whole: Sequence[str], part: Iterable[str], sizes: Sizes) -> None:
        kept = set(part)
        self.whole = [sizes[name] for name in whole]
        self.shape = [sizes[name] if name in kept else 1 for name in whole]
        self.axes = [axis for axis, name in enumerate(whole) if name in kept]
        self.index = None
        # NumPy is slow over many short axes, so list the place in the part of each of the entries.
        if prod(self.whole) <= INDEXED:
            index = np.empty(self.whole, np.intp)
            index[...] = np.arange(prod(self.shape)).reshape(self.shape)
            self.index = index.ravel()

    def sums(self, table: Floats) -> Floats:
        """Sum the other variables out."""
        if self.index is not None:
            return np.bincount(self.index, table.ravel()).astype(float, copy=False)
        return _summed(table.reshape(self.whole), self.axes).ravel()

    def added(self, table: Floats, amounts: Floats) -> Floats:
        """The table, with the amount for its setting of these variables added to each entry."""
        if self.index is not None:
            return table + amounts[self.index].reshape(table.shape)
        return (table.reshape(self.whole) + amounts.reshape(self.shape)).reshape(table.shape)


def _summed(table: Any, kept: Any) -> Floats:
    """The sums over all the axes but some, which come in the order that is given."""
    every: Any = range(table.ndim)
    return np.asarray(np.einsum(table, every, kept))


class Collected(NamedTuple):
    log_probability: float  # of the evidence
    tables: list[Floats]  # P(own | shared, the evidence below)


class JunctionTree:
    """The product of some factors, over cliques that `cliques_for` made for them."""

    def __init__(self, factors: Iterable[ArrayFactor], cliques: list[Clique], sizes: Sizes) -> None:
        self.cliques, self.sizes = cliques, sizes
        self.links = [Part(cliques[c.parent].variables, c.shared, sizes) for c in cliques]
        self.home = {name: place for place, clique in enumerate(cliques) for name in clique.own}
        # A variable's probabilities are cheapest to read in the smallest clique that has it.
        largest_first = sorted(enumerate(cliques), key=lambda pair: -pair[1].entries)
        smallest = {name: place for place, clique in largest_first for name in clique.variables}
        self.alone = {
            name: (place, Part(cliques[place].variables, [name], sizes))
            for name, place in smallest.items()
        }
        self.logs = self._multiplied(factors)
        self.prior = Collected(0.0, [np.empty(0)] * len(cliques))
        self.prior = self._collect(dict(enumerate(self.logs)), keep=True)

    def collect(self, evidence: Evidence) -> Collected:
        return self._collect(self._observed(evidence))

    def distribute(self, collected: Collected) -> list[Floats]:
        """Each clique's joint probabilities, given the evidence."""
        joints = collected.tables[:1]
        for place in range(1, len(self.cliques)):
            shared = self.links[place].sums(joints[self.cliques[place].parent])
            joints.append(collected.tables[place] * shared)
        return joints

    def marginal(self, joints: list[Floats], name: str) -> Floats:
        place, part = self.alone[name]
        return part.sums(joints[place])

    def joint(self, joints: list[Floats], names: Sequence[str]) -> Floats:
        """The probabilities of variables that share a factor, with an axis for each."""
        place = self._place_for(names)
        whole = self.cliques[place].variables
        table = joints[place].reshape([self.sizes[name] for name in whole])
        return _summed(table, list(map(whole.index, names)))

    def likeliest(self, evidence: Evidence) -> tuple[Evidence, float]:
        """The likeliest setting of all the variables, and its log probability.

        This collects maxima in place of sums, and then chooses from the root down.
        """
        logs = list((dict(enumerate(self.logs)) | self._observed(evidence)).values())
        for place in range(len(logs) - 1, 0, -1):
            parent = self.cliques[place].parent
            logs[parent] = self.links[place].added(logs[parent], logs[place].max(axis=0))
        chosen: Evidence = {}
        for clique, table in zip(self.cliques[1:], logs[1:], strict=True):
            table = table.reshape([self.sizes[name] for name in clique.variables])
            index: Any = (..., *(chosen[name] for name in clique.shared))
            column = table[index]
            best = np.unravel_index(column.argmax(), column.shape)
            chosen.update(zip(clique.own, map(int, best), strict=True))
        return chosen, logs[0].item() + self.prior.log_probability

    def _place_for(self, names: Iterable[str]) -> int:
        """A clique with all of a factor's variables: the one that brought in the last of them."""
        return max((self.home[name] for name in names), default=0)

    @np.errstate(divide="ignore")
    def _multiplied(self, factors: Iterable[ArrayFactor]) -> list[Floats]:
        """The logarithm of the product of the factors that each clique is given."""
        logs = [np.zeros([self.sizes[name] for name in c.variables]) for c in self.cliques]
        for names, table in factors:
            whole = self.cliques[place := self._place_for(names)].variables
            in_order = table.transpose([names.index(name) for name in whole if name in names])
            shape = [self.sizes[name] if name in names else 1 for name in whole]
            logs[place] += np.log(in_order).reshape(shape)
        rows = [prod(self.sizes[name] for name in clique.own) for clique in self.cliques]
        return [table.reshape(count, -1) for table, count in zip(logs, rows, strict=True)]

    def _observed(self, evidence: Evidence) -> dict[int, Floats]:
        """The tables that evidence changes, with what it rules out at log 0."""
        changed: dict[int, Floats] = {}
        for name, state in evidence.items():
            if name in self.alone:
                place, part = self.alone[name]
                allowed = np.full(self.sizes[name], -np.inf)
                allowed[state] = 0.0
                changed[place] = part.added(changed.get(place, self.logs[place]), allowed)
        return changed

    @np.errstate(divide="ignore", under="ignore")
    def _collect(self, changed: dict[int, Floats], keep: bool = False) -> Collected:
        tables, message = list(self.prior.tables), np.zeros(1)
        for place in range(len(tables) - 1, -1, -1):
            if place in changed:
                logs = changed.pop(place)
                top = np.maximum.reduce(logs, axis=0, initial=LOWEST)
                table = np.exp(logs - top)
                total = np.add.reduce(table, axis=0)  # at least 1, or 0 for an impossible column
                message = np.log(total) + top
                table /= np.maximum(total, 1.0)
                tables[place] = table
                if keep:
                    self.logs[place] = logs - np.maximum(message, LOWEST)
                if place:
                    parent = self.cliques[place].parent
                    before = changed.get(parent, self.logs[parent])
                    changed[parent] = self.links[place].added(before, message)
        return Collected(self.prior.log_probability + message.item(), tables)
