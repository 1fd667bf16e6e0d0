"""Floor plans for the vacuum world, and sets of squares that stay quick on a large floor."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import Any

from peaslab.common import InputError, brief
from peaslab.common.text import listing
from peaslab.environments.builtin.layouts import read_layout, require_size
from peaslab.environments.core.pictures import Cells, Network, Picture
from peaslab.probability.streams import Stream

SYMBOLS = {".": "floor", "#": "obstacle", "*": "start", "d": "dirt", "D": "dirt"}
_STEPS = {"Left": (0, -1), "Right": (0, 1), "Up": (-1, 0), "Down": (1, 0)}
_CHUNK = 256


class Floor:
    """The squares, and where each move leads: from two squares, a size, a drawing or a graph."""

    __shared__ = True

    def __init__(self, plan: Any = None, obstacles: Iterable[Any] = ()) -> None:
        self.grid: list[list[Any]] | None = None  # the squares as they are drawn
        self.marked_start, self.marked_dirt = None, None
        self._doors: dict[Any, dict[Any, Any]] | None = None
        self.moves: tuple[Any, ...]
        walls = []
        if plan is None:
            self.grid, self.moves = [["A", "B"]], ("Left", "Right")
            self._doors = {"A": {"Right": "B"}, "B": {"Left": "A"}}
            self._convention = "the squares are 'A' and 'B'"
        elif hasattr(plan, "adj"):
            self._doors = {room: {door: door for door in plan.adj[room]} for room in plan}
            self.moves = tuple(plan)
            self._convention = f"the rooms are {listing(self.moves)}"
        else:
            if isinstance(plan, tuple | list) and len(plan) == 2 and isinstance(plan[0], int):
                rows, columns = plan
                require_size(rows, columns)
            else:
                layout = read_layout(plan, SYMBOLS)
                rows, columns, walls = len(layout.rows), len(layout.rows[0]), layout.find("#")
                self.marked_start = layout.only("*", "start") if layout.find("*") else None
                self.marked_dirt = layout.find("dD") or None
            self.grid = [[(row, column) for column in range(columns)] for row in range(rows)]
            self.moves = tuple(_STEPS)
            self._convention = (
                "a square is (row, column), from (0, 0) at the top left "
                f"to ({rows - 1}, {columns - 1})"
            )
        every = [square for row in self.grid for square in row] if self.grid else list(plan)
        self.number = dict.fromkeys(every, 0)
        blocked = {*walls, *map(self.square, obstacles)}
        self.squares = tuple(square for square in every if square not in blocked)
        self.number = {square: number for number, square in enumerate(self.squares)}
        if not self.squares:
            raise InputError("The floor has no free square; leave at least one.")

    def square(self, given: Any) -> Any:
        """The square that a user means, checked."""
        square = tuple(given) if isinstance(given, list) else given
        if square not in self.number:
            raise InputError(f"{brief(given)} is not a free square; {self._convention}.")
        return square

    def exits(self, square: Any) -> Mapping[Any, Any]:
        """The moves that lead somewhere from a square, and where."""
        if square not in self._exits:  # worked out when first needed
            if self._doors is None:
                row, column = square
                ways = {move: (row + r, column + c) for move, (r, c) in _STEPS.items()}
            else:
                ways = self._doors[square]
            self._exits[square] = {move: to for move, to in ways.items() if to in self.number}
        return self._exits[square]

    @cached_property
    def _exits(self) -> dict[Any, dict[Any, Any]]:
        return {}

    def route(self, start: Any, wanted: Callable[[Any], bool]) -> tuple[Any, ...] | None:
        """The moves to the nearest wanted square, or None if none can be reached."""
        routes: dict[Any, tuple[Any, ...]] = {start: ()}
        frontier = [start]
        for square in frontier:
            if wanted(square):
                return routes[square]
            for move, onward in self.exits(square).items():
                if onward not in routes:
                    routes[onward] = (*routes[square], move)
                    frontier.append(onward)
        return None

    def set_of(self, squares: Iterable[Any] = ()) -> Set[Any]:
        """An immutable set of squares that changes by `|` and `-` at little cost."""
        if len(self.squares) <= _CHUNK:
            return frozenset(map(self.square, squares))
        flags = bytearray(len(self.squares))
        for square in squares:
            flags[self.number[self.square(square)]] = 1
        return self.flagged(bytes(flags))

    def flagged(self, flags: bytes) -> Set[Any]:
        """The set of the squares whose byte is 1."""
        if len(flags) <= _CHUNK:
            return frozenset(
                square for square, flag in zip(self.squares, flags, strict=True) if flag
            )
        chunks = tuple(flags[i : i + _CHUNK] for i in range(0, len(flags), _CHUNK))
        return Squares(self, chunks, flags.count(1))

    def draw(
        self, glyphs: Mapping[Any, str], legend: Mapping[str, str], caption: str, at: Any
    ) -> Picture:
        if self.grid is None:
            doors = [(room, door) for room in self.squares for door in self.exits(room).values()]
            rooms = {room: glyphs.get(room, "") for room in self.squares}
            return Network(rooms, doors, legend, caption, at)
        rows: list[Sequence[str]] = [
            [glyphs.get(square, ".") if square in self.number else "#" for square in row]
            for row in self.grid
        ]
        if all(len(glyph) == 1 for glyph in legend):
            rows = ["".join(row) for row in rows]
        cells = Cells(rows, {**legend, "#": "wall", ".": "empty"}, caption, self.place(at))
        if self._doors is None:
            return cells.by_row_and_column()
        return replace(cells, column_labels=self.grid[0])

    def place(self, square: Any) -> Any:
        """Where a square is in the picture."""
        return (0, self.grid[0].index(square)) if self.grid and self._doors else square


def random_obstacles(floor: Floor, count: int, keep: Sequence[Any], rng: Stream) -> list[Any]:
    """Up to `count` squares, none of them in `keep`, whose loss leaves the rest in one piece.

    They are leaves, plucked one by one from a random tree that joins all the squares.
    """

    def take(items: list[Any]) -> Any:
        place = rng.randrange(len(items))
        items[place], items[-1] = items[-1], items[place]
        return items.pop()

    parent, branches, frontier = {}, Counter(keep), [(keep[0], keep[0])]
    while frontier:
        square, origin = take(frontier)
        if square not in parent:
            parent[square] = origin
            branches[origin] += 1
            frontier += [(onward, square) for onward in floor.exits(square).values()]
    leaves, obstacles = [square for square in parent if not branches[square]], list[Any]()
    while leaves and len(obstacles) < count:
        obstacles.append(leaf := take(leaves))
        branches[parent[leaf]] -= 1
        if not branches[parent[leaf]]:
            leaves.append(parent[leaf])
    return obstacles


class Squares(Set[Any]):
    """A set of a large floor's squares, as a byte a square in chunks.

    Cleaning one square of a frozenset would copy every other; this copies one chunk.
    """

    __slots__ = ("_chunks", "_floor", "_hashed", "_size")

    def __init__(self, floor: Floor, chunks: tuple[bytes, ...], size: int) -> None:
        self._floor, self._chunks, self._size, self._hashed = floor, chunks, size, 0

    def __contains__(self, square: object) -> bool:
        number = self._floor.number.get(square)
        return number is not None and self._chunks[number // _CHUNK][number % _CHUNK] == 1

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        return itertools.compress(self._floor.squares, b"".join(self._chunks))

    def __or__(self, squares: Iterable[Any]) -> "Squares":
        return self._with(squares, 1)

    def __sub__(self, squares: Iterable[Any]) -> "Squares":
        return self._with(squares, 0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Squares) and self._chunks == other._chunks

    def __hash__(self) -> int:
        self._hashed = self._hashed or hash(self._chunks)
        return self._hashed

    def __order__(self) -> tuple[bytes, ...]:
        return self._chunks

    def __reduce__(self) -> tuple[Any, ...]:
        return Squares, (self._floor, self._chunks, self._size)

    def __repr__(self) -> str:
        return f"<{self._size:,} squares>"

    @classmethod
    def _from_iterable(cls, squares: Iterable[Any]) -> frozenset[Any]:
        return frozenset(squares)

    def _with(self, squares: Iterable[Any], flag: int) -> "Squares":
        chunks, size = list(self._chunks), self._size
        for square in squares:
            which, offset = divmod(self._floor.number[square], _CHUNK)
            chunk = bytearray(chunks[which])
            size += flag - chunk[offset]
            chunk[offset] = flag
            chunks[which] = bytes(chunk)
        return Squares(self._floor, tuple(chunks), size)
