"""A* through the environment contract, beside networkx and a bare loop."""

import heapq
import math
import os
import random
import tempfile
from operator import getitem
from pathlib import Path

from benchmarks.harness import race
from peaslab.agents.search import search
from peaslab.environments import GridWorld, SlidingPuzzle

SIDE, ROOM, PATHS = 512, 8, 100


def rooms(rng):
    """A MovingAI map of small rooms, with a door in most walls."""
    grid = [["." if x % ROOM and y % ROOM else "@" for x in range(SIDE)] for y in range(SIDE)]
    for top in range(0, SIDE, ROOM):
        for left in range(0, SIDE, ROOM):
            # One door of each room is certain, so that every room can be reached.
            sure = "west" if top == 0 else "north" if left == 0 else rng.choice(["west", "north"])
            if top and (sure == "north" or rng.random() < 0.6):
                grid[top][left + rng.randrange(1, ROOM)] = "."
            if left and (sure == "west" or rng.random() < 0.6):
                grid[top + rng.randrange(1, ROOM)][left] = "."
    return f"type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n" + "\n".join(map("".join, grid))


def free_squares(path):
    rows = path.read_text().splitlines()[4:]
    return [(x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph == "."]


def our_paths(path, pairs):
    world = GridWorld.from_movingai(path)
    return [search(world.between(start, goal)).cost for start, goal in pairs]


def networkx_paths(path, pairs):
    import networkx as nx

    free, graph = set(free_squares(path)), nx.Graph()
    graph.add_weighted_edges_from(
        ((x, y), (x + dx, y + dy), math.hypot(dx, dy))
        for x, y in free
        for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
        if {(x + dx, y + dy), (x + dx, y), (x, y + dy)} <= free
    )

    def octile(a, b):
        across, up = abs(a[0] - b[0]), abs(a[1] - b[1])
        return across + up - (2 - 2**0.5) * min(across, up)

    return [nx.astar_path_length(graph, start, goal, octile) for start, goal in pairs]


def bare_astar(start):
    goal = (1, 2, 3, 4, 5, 6, 7, 8, 0)

    def apart(a, b):
        return abs(a // 3 - b // 3) + abs(a % 3 - b % 3)

    distance = [[0] + [apart(place, tile - 1) for tile in range(1, 9)] for place in range(9)]
    beside = [[other for other in range(9) if apart(place, other) == 1] for place in range(9)]
    frontier, best, parent = [(0, 0, 0, start)], {start: 0}, {}
    while frontier:
        _, _, cost, state = heapq.heappop(frontier)
        if state == goal:
            return cost
        if cost > best[state]:
            continue
        gap = state.index(0)
        for other in beside[gap]:
            tiles = list(state)
            tiles[gap], tiles[other] = tiles[other], 0
            child = tuple(tiles)
            if cost + 1 < best.get(child, 99):
                best[child], parent[child] = cost + 1, state
                guess = sum(map(getitem, distance, child))
                heapq.heappush(frontier, (cost + 1 + guess, guess, cost + 1, child))
    return None


def rows():
    yield race(
        "A* on the 31-move 8-puzzle",
        "a bare heapq loop",
        lambda: search(SlidingPuzzle("867254301")).cost,
        lambda: bare_astar((8, 6, 7, 2, 5, 4, 3, 0, 1)),
        1 / 2,
        repeat=10,
    )
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rooms.map")
        path.write_text(rooms(rng))
        if real := os.environ.get("PEASLAB_BENCH_DATA"):
            path = min(Path(real, "maps").glob("*.map"))
        free = free_squares(path)
        pairs = [rng.sample(free, 2) for _ in range(PATHS)]
        yield race(
            f"{PATHS} shortest paths on a {SIDE}×{SIDE} map, with set-up",
            "networkx A*",
            lambda: our_paths(path, pairs),
            lambda: networkx_paths(path, pairs),
            2,
            same=lambda ours, theirs: all(map(math.isclose, ours, theirs)),
            repeat=1,
        )
