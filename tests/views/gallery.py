"""One replay of every kind, by name. Each is made when it is first asked for."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx

from peaslab.agents import GoalBasedAgent, MCTSAgent, RandomAgent, UtilityBasedAgent
from peaslab.agents.search import search
from peaslab.environments import (
    CarPark,
    ConnectFour,
    DecisionWorld,
    GridWorld,
    KuhnPoker,
    LeducPoker,
    MatrixGame,
    ParkingLot,
    RouteWorld,
    TableWorld,
)
from peaslab.experiments import catalog, equilibrium, simulate
from peaslab.logic import KnowledgeBase
from peaslab.logic.puzzles import colouring, generate_sudoku, queens, sudoku
from peaslab.probability import DecisionNetwork
from peaslab.views import replay, replay_query, replay_search, replay_trace

LOT = "..!#!#..\n*......@\n..#!#!..\n........\n........"
AUSTRALIA = {"SA": ["WA", "NT", "Q", "NSW", "V"], "NT": ["WA", "Q"], "NSW": ["Q", "V"]}
FAMILY = "parent(a, b). parent(b, c). up(X, Y) :- parent(X, Y). up(X, Z) :- parent(X, Y), up(Y, Z)."
TIGER = """discount: 0.95
values: reward
states: left right
actions: listen open-left open-right
observations: hear-left hear-right
T: listen identity
T: open-left uniform
T: open-right uniform
O: * uniform
O: listen 0.85 0.15 0.15 0.85
R: * : * : * : * 10
R: listen : * : * : * -1
R: open-left : left : * : * -100
R: open-right : right : * : * -100
"""


def run(world, agent, *settings, steps="auto", seed=0):
    world, agents = catalog.make_all(world, [agent], list(settings))
    return simulate(world, agents[agent], steps, seed)


def lot(count):
    world = ParkingLot.from_text(LOT, slip=0.15, discount=0.9 if count == 3 else None)
    agents = [GoalBasedAgent(), UtilityBasedAgent(), RandomAgent(), GoalBasedAgent(search="bfs")]
    return replay([simulate(world, agent, 20, seed=2) for agent in (agents * 2)[:count]])


def race(world, *methods):
    return replay_search(world, *(search(world, method, trace=True) for method in methods))


def trace(solutions, **options):
    next(solutions, None)
    return replay_trace(solutions, **options)


def ring_road():
    site = nx.cycle_graph(["gate", "north", "east", "shop", "south"], nx.DiGraph)
    site.graph.update(entrance="gate", exit="gate", door="shop")
    nx.set_node_attributes(site, {"north": 12, "east": 3, "south": 20}, "bays")
    return replay(simulate(CarPark(site), RandomAgent(), 20))


def backjumping():
    """E touches only A and C, so B and D are jumped over."""
    graph = nx.empty_graph("ABCDE")
    graph.add_edges_from(["AE", "CE", "AC"])
    return colouring(
        graph, ["red", "green"], strategy="backtracking", backjump=True, mrv=False, trace=True
    )


def solved(game):
    return replay(simulate(game, equilibrium(game).agents, seed=1))


def tiger():
    with TemporaryDirectory() as folder:
        (path := Path(folder, "tiger.pomdp")).write_text(TIGER, encoding="utf-8")
        return replay(simulate(TableWorld.from_file(path), UtilityBasedAgent(), 6))


def umbrella():
    happy = {("leave", False): 100, ("leave", True): 0, ("take", False): 20, ("take", True): 70}
    network = DecisionNetwork(
        {"Rain": 0.3, "Forecast": (["Rain"], {True: 0.8, False: 0.1})},
        decision="Umbrella",
        actions=["leave", "take"],
        utility=(["Umbrella", "Rain"], happy),
    )
    return replay(simulate(DecisionWorld(network, tests={"Forecast": 5}), UtilityBasedAgent()))


KINDS = {
    "kuhn": lambda: solved(KuhnPoker()),
    "leduc": lambda: replay(simulate(LeducPoker(), RandomAgent(), seed=2)),
    "matrix": lambda: solved(MatrixGame([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])),
    "tiger": tiger,
    "umbrella": umbrella,
    "crash": lambda: replay(
        run("vacuum", "reflex", steps=1),
        ending={"End": "It crashed.", "Percept": ("A", True)},
        start=1,
    ),
    **{f"lot-{count}": lambda count=count: lot(count) for count in range(1, 6)},
    "wumpus": lambda: replay(run("wumpus", "logic")),
    "wumpus-first-order": lambda: replay(run("wumpus", "first-order")),
    "wumpus-4": lambda: replay(
        [run("wumpus", agent) for agent in ("logic", "odds", "first-order", "random")]
    ),
    "wumpus-pair": lambda: replay(run("wumpus", "odds"), run("wumpus", "random", seed=1)),
    "minesweeper": lambda: replay(run("minesweeper", "logic", steps=8)),
    "vacuum": lambda: replay(run("vacuum", "utility", steps=4)),
    "team": lambda: replay(run("vacuum-team", "team", "robots=3", steps=8)),
    "carpark": lambda: replay(run("carpark", "guided", steps=150)),
    "ring-road": ring_road,
    "localisation": lambda: replay(run("localisation", "utility", steps=4)),
    "blocks": lambda: replay(run("blocks", "goal")),
    "air-cargo": lambda: replay(run("air-cargo", "goal")),
    "parking-valet": lambda: replay(run("parking-valet", "goal")),
    "connect4": lambda: replay(simulate(ConnectFour(), [MCTSAgent(200), RandomAgent()])),
    "pig": lambda: replay(run("pig", "random", steps=12)),
    "dilemma": lambda: replay(run("dilemma", "pavlov", steps=4)),
    "romania": lambda: race(RouteWorld(), "bfs", "astar"),
    "search-4": lambda: race(ParkingLot(), "bfs", "ucs", "greedy", "astar"),
    "search-grid": lambda: race(GridWorld(slip=0), "ida-star"),
    "queens": lambda: trace(queens(6, strategy="forward", trace=True)),
    "backjump": lambda: trace(backjumping()),
    "sudoku": lambda: trace(sudoku(generate_sudoku(4), strategy="forward", trace=True)),
    "map": lambda: trace(
        colouring(AUSTRALIA, ["red", "green", "blue"], strategy="forward", trace=True),
        graph=AUSTRALIA,
    ),
    "domains": lambda: trace(
        colouring(AUSTRALIA, ["red", "green"], strategy="forward", trace=True)
    ),
    "prolog": lambda: replay_query(KnowledgeBase.from_text(FAMILY).search_tree("up(a, Who)")),
}


@cache
def page(kind):
    return KINDS[kind]().html()
