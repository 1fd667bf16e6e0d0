"""The shape of a junction tree, which is worked out before any table is made.

Two variables are neighbours if a factor has both. Summing a variable out makes a table over it and
its neighbours, a *clique*, and those neighbours become each other's. The order decides how large
the cliques are. The best order is NP-hard to find, so it is chosen greedily.
"""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod

WIDEST = 50  # no table with more axes could be held
WORTH_ANOTHER_TRY = 1_000_000  # entries

Graph = dict[str, set[str]]
Sizes = Mapping[str, int]  # how many states each variable has, which is at least 2
Cost = Callable[[str, Graph, Sizes], int]


@dataclass
class Clique:
    own: list[str]  # the variables that no earlier clique has
    shared: list[str]  # those that its parent has too, in the parent's order
    parent: int  # the parent's place in the list of cliques
    entries: int

    @property
    def variables(self) -> list[str]:
        return self.own + self.shared


def cliques_for(scopes: Sequence[Sequence[str]], sizes: Sizes, most: int) -> list[Clique] | None:
    """A tree of cliques, parents first, or None if it would have more than `most` entries.

    Each scope lies within one clique. The first clique is the root, and has no variables.
    """
    best = None
    for cost in (_new_links, _weight_of_new_links, _entries):
        if (order := _eliminate(scopes, sizes, cost, 4 * most)) is not None:
            tree = _join(order, sizes)
            if (total := entries_in(tree)) <= most:
                best, most = tree, total
                if total < WORTH_ANOTHER_TRY:
                    break
    return best


def entries_in(tree: Iterable[Clique]) -> int:
    return sum(clique.entries for clique in tree)


def _new_links(name: str, graph: Graph, sizes: Sizes) -> int:
    near = graph[name]
    return sum([len(near - graph[other]) - 1 for other in near])


def _weight_of_new_links(name: str, graph: Graph, sizes: Sizes) -> int:
    near = graph[name]
    return sum([sizes[a] * sizes[b] for a in near for b in near - graph[a] if a != b])


def _entries(name: str, graph: Graph, sizes: Sizes) -> int:
    return sizes[name] * prod([sizes[other] for other in graph[name]])


def _eliminate(
    scopes: Sequence[Sequence[str]], sizes: Sizes, cost: Cost, most: int
) -> list[tuple[str, set[str]]] | None:
    """Take the cheapest variable again and again. Give each with the neighbours that it had."""
    graph: Graph = {name: set() for scope in scopes for name in scope}
    for scope in scopes:
        for name in scope:
            graph[name].update(other for other in scope if other != name)
    queue: list[tuple[int, int, str]] = []
    latest: dict[str, tuple[int, int, str]] = {}  # any other item in the queue is out of date
    order, total, changed = [], 0, set(graph)
    while graph:
        for name in changed:
            latest.pop(name, None)
            if len(graph[name]) < WIDEST and (entries := _entries(name, graph, sizes)) <= most:
                latest[name] = cost(name, graph, sizes), entries, name
                heapq.heappush(queue, latest[name])
        while queue and latest.get(queue[0][2]) != queue[0]:
            heapq.heappop(queue)
        if not queue or total > most:
            return None
        _, entries, name = latest.pop(queue[0][2])
        near = graph.pop(name)
        order.append((name, near))
        total, changed = total + entries, set(near)
        for one in near:
            graph[one].remove(name)
            for other in near - graph[one] - {one}:
                changed |= graph[one] & graph[other]  # they have one link fewer to make
                graph[one].add(other)
                graph[other].add(one)
    return order


def _join(order: list[tuple[str, set[str]]], sizes: Sizes) -> list[Clique]:
    """Put the variables back, last first, each below the smallest clique with its neighbours."""
    tree = [Clique([], [], 0, 1)]
    holding: dict[str, set[int]] = {}  # the cliques that each variable is in
    made_for: dict[frozenset[str], int] = {frozenset(): 0}  # saves searching many times for a hub
    for name, near in reversed(order):
        if (place := made_for.get(frozenset(near))) is None:
            hosts = set.intersection(*sorted((holding[other] for other in near), key=len))
            place = min(hosts, key=lambda place: (tree[place].entries, place))
            made_for[frozenset(near)] = place
        host = tree[place]
        if near and len(near) == len(host.variables):  # the new clique would hold the whole host
            host.own.insert(0, name)
            host.entries *= sizes[name]
            del made_for[frozenset(near)]
        else:
            shared = [other for other in host.variables if other in near]
            tree.append(Clique([name], shared, place, prod(sizes[v] for v in (name, *near))))
            place = len(tree) - 1
            for other in near:
                holding[other].add(place)
        holding[name] = {place}
    return tree
