"""The live branches of a search, as the leaves of a tree that shares out turns as miniKanren does.

Each fork gives its two sides turns alternately. So a branch with few open choices above it gets
many turns, and one that fails leaves its turns to its neighbour.

A branch that has answered a call moves up, beside all that still look for other answers to that
call, and so gets as many turns as they do together. This is what `bind` does to miniKanren's
streams. Without it, a first quine takes ten times as long.
"""

from typing import Any

from peaslab.logic.goals.state import State


class Node:
    __slots__ = ("parent",)
    parent: Any

    def give_place_to(self, other: "Node") -> None:
        parent = other.parent = self.parent
        if parent.first is self:
            parent.first = other
        else:
            parent.second = other


class Fork(Node):
    """Two sides. `depth` is that of the call whose answers they look for, or -1 if there is none.

    The root has only one side. So has a condition, whose `otherwise` runs if that side fails.
    """

    __slots__ = ("depth", "first", "otherwise", "second")

    def __init__(self, place: Node | None, first: Node, second: Node | None, depth: int) -> None:
        self.parent = None
        if place is not None:
            place.give_place_to(self)
        self.first: Any = first
        self.second: Any = second
        self.depth = depth
        self.otherwise: Branch | None = None
        first.parent = self
        if second is not None:
            second.parent = self

    def next_branch(self) -> tuple["Branch", int]:
        """The branch whose turn it is, and how many forks are above it."""
        node: Any = self
        forks = 0
        while type(node) is Fork:
            side = node.first
            if node.second is not None:
                node.first, node.second = node.second, side
            node, forks = side, forks + 1
        return node, forks

    def keep_only(self, survivor: "Branch") -> None:
        """End every other branch under this fork."""
        nodes: list[Any] = [self]
        while nodes:
            node = nodes.pop()
            if type(node) is Fork:
                nodes += node.first, node.second, node.otherwise
            elif node is not None and node is not survivor:
                node.state = None
        self.give_place_to(survivor)


class Branch(Node):
    """A leaf. Its state is None once it has ended."""

    __slots__ = ("credit", "neglect", "state", "successor")

    def __init__(self, state: State, after: "Branch | None" = None) -> None:
        self.state: Any = state
        self.credit = 0  # steps taken since it last paid for a copy of itself
        self.neglect = 0  # steps since it last came back to its oldest choice
        self.successor: Branch | None = None  # the one that depth-first search would try next
        if after is not None:
            self.successor, after.successor = after.successor, self

    def leave(self) -> None:
        """Come out of the tree."""
        node: Node = self
        while (fork := node.parent).second is None and fork.parent and not fork.otherwise:
            node = fork
        if fork.parent is None:
            fork.first = None
        else:
            fork.give_place_to(
                fork.otherwise or (fork.second if fork.first is node else fork.first)
            )

    def rise(self, depth: int) -> None:
        """It is about to make a call at this depth, so it has answered any call as deep."""
        top = self.parent
        if top.depth >= depth and top.parent.depth >= depth:
            while top.parent.depth >= depth:
                top = top.parent
            self.leave()
            Fork(top, top, self, depth - 1)
        elif top.depth >= depth:
            top.depth = depth - 1
