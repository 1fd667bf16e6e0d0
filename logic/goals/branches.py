"""The live branches of a search, as the leaves of a tree that shares out turns.

Each fork gives its two sides turns alternately. So a branch with few open choices above it gets
many turns, and one that fails leaves its turns to its neighbour.

A branch that has answered a call moves up, beside all that still look for other answers to that
call. miniKanren's `bind` does the same to its streams, and gives the branch half of the turns.
Here it gets three in four, which finds quines and twines in a third of the calls or fewer.
"""

from typing import Any

from peaslab.logic.goals.state import State

EVEN, FAVOURING = 2, 4  # the second side of a fork gets one turn in this many
FEW_CLAUSES = 6


class TurnNode:
    __slots__ = ("parent",)
    parent: Any

    def give_place_to(self, other: "TurnNode") -> None:
        parent = other.parent = self.parent
        if parent.first is self:
            parent.first = other
        else:
            parent.second = other


class Fork(TurnNode):
    """Two sides. `depth` is that of the call whose answers they look for, or -1 if there is none.

    The root has only one side. So has a condition, whose `otherwise` runs if that side fails.
    """

    __slots__ = ("depth", "first", "otherwise", "period", "second", "visits")

    def __init__(
        self, place: TurnNode | None, first: TurnNode, second: TurnNode | None, depth: int
    ) -> None:
        self.parent = None
        if place is not None:
            place.give_place_to(self)
        self.first: Any = first
        self.second: Any = second
        self.depth, self.period, self.visits = depth, EVEN, 0
        self.otherwise: SearchBranch | None = None
        first.parent = self
        if second is not None:
            second.parent = self

    def next_branch(self) -> tuple["SearchBranch", int]:
        """The branch whose turn it is, and how many forks are above it."""
        node: Any = self
        forks = 0
        while type(node) is Fork:
            node.visits += 1
            node = node.first if node.visits % node.period else node.second or node.first
            forks += 1
        return node, forks

    def keep_only(self, survivor: "SearchBranch") -> None:
        """End every other branch under this fork."""
        nodes: list[Any] = [self]
        while nodes:
            node = nodes.pop()
            if type(node) is Fork:
                nodes += node.first, node.second, node.otherwise
            elif node is not None and node is not survivor:
                node.state = None
        self.give_place_to(survivor)


class SearchBranch(TurnNode):
    """A leaf. Its state is None once it has ended."""

    __slots__ = ("credit", "neglect", "state", "successor")

    def __init__(self, state: State, after: "SearchBranch | None" = None) -> None:
        self.parent = None
        self.state: Any = state
        self.credit = 0  # steps taken since it last paid for a copy of itself
        self.neglect = 0  # steps since it last came back to its oldest choice
        self.successor: SearchBranch | None = None  # the one that depth-first search would try next
        if after is not None:
            self.successor, after.successor = after.successor, self

    def leave(self) -> None:
        """Come out of the tree."""
        node: TurnNode = self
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
        top: Any = self
        while top.parent.depth >= depth:
            top = top.parent
        if top is self:
            return
        if top is self.parent:  # this fork goes when the branch leaves it
            top = self.parent.second if self.parent.first is self else self.parent.first
        self.leave()
        Fork(top, self, top, depth - 1).period = FAVOURING


def share(branches: list[SearchBranch], depth: int) -> None:
    """Share the turns of the first branch with the others, which are new.

    As in miniKanren, the first keeps a half, the second gets a quarter, and so on, for
    programmers put their likeliest clauses first. A long row is shared evenly instead.
    """
    if len(branches) > 1:
        middle = 1 if len(branches) <= FEW_CLAUSES else len(branches) // 2
        Fork(branches[0], branches[0], branches[middle], depth)
        share(branches[:middle], depth)
        share(branches[middle:], depth)
