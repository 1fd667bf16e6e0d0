"""At every step, a picture shows what the agent or the algorithm holds."""

import re
import sys
from collections import deque
from itertools import groupby, pairwise, product

import networkx as nx
import pytest

from peaslab.agents import AlphaBetaAgent, GoalBasedAgent, MCTSAgent, RandomAgent, because
from peaslab.agents.builtin.wumpus import WumpusAgent
from peaslab.agents.search import search
from peaslab.environments import (
    CarPark,
    Cells,
    ConnectFour,
    GridWorld,
    ParkingLot,
    RouteWorld,
    WumpusWorld,
    weighted,
)
from peaslab.environments.core.pictures import meaning_at
from peaslab.experiments import catalog, simulate
from peaslab.logic.constraints.effort import Effort
from peaslab.logic.puzzles import queens
from peaslab.views import replay, replay_search, replay_trace
from peaslab.views.drawing.painting import marks_of
from peaslab.views.drawing.theme import looks
from peaslab.views.notes import note
from peaslab.views.terminal import steps_table
from tests.views import gallery


def frames(shown):
    return [shown.tracks[0].frame(t) for t in range(shown.tracks[0].length)]


def places(picture, word):
    """Where a meaning is shown, alone or with others."""
    if isinstance(picture, Cells):
        every = [(r, c) for r, row in enumerate(picture.rows) for c in range(len(row))]
    else:
        every = picture.nodes
    return {at for at in every if word in re.split(" on | and ", meaning_at(picture, at))}


def named(picture, word):
    """The same, by the names that a reader would take from the labels."""
    pairs = [(picture.row_labels[r], picture.column_labels[c]) for r, c in places(picture, word)]
    return {pair[::-1] if picture.naming == "(x, y)" else pair for pair in pairs}


def local(name):
    """The variables of the nearest caller that has one of this name."""
    frame = sys._getframe(2)
    while name not in frame.f_locals:
        frame = frame.f_back
    return frame.f_locals


@pytest.mark.parametrize("seed", range(12))
def test_the_wumpus_map_is_what_the_knowledge_base_entails(seed, monkeypatch):
    world, held, act = WumpusWorld.generate(seed) if seed else WumpusWorld(), [], WumpusAgent.act
    squares = list(product(range(1, 5), repeat=2))

    def watched(agent, percept):
        action = act(agent, percept)
        claims = {
            "safe": "~Pit[{0},{1}] & (~Wumpus[{0},{1}] | Scream)",
            "pit": "Pit[{0},{1}]",
            "wumpus": "Wumpus[{0},{1}] & ~Scream" if not agent.wumpus_alive else "Wumpus[{0},{1}]",
        }
        fresh = [square for square in squares if square not in agent.visited]
        proved = {
            k: {s for s in fresh if agent.kb.entails(c.format(*s))} for k, c in claims.items()
        }
        held.append(proved | {"visited": set(agent.visited)})
        return action

    monkeypatch.setattr(WumpusAgent, "act", watched)
    episode = simulate(world, WumpusAgent())
    shown = frames(replay(episode))
    for step, frame, truth in zip(episode.steps, shown, held, strict=False):
        belief = frame.parts["Belief"]
        assert {word: named(belief, word) for word in truth} == truth
        assert named(frame.parts["World"], "agent") == {step.state.square}
        if step.reason.proof:
            (target,) = named(belief, "target")
            assert str(target) in step.reason.aim and target not in named(belief, "unknown")
    assert shown[-1].parts["Belief"].rows == shown[-2].parts["Belief"].rows


@pytest.mark.parametrize("seed", [0, 3, 7])
def test_both_logics_draw_the_same_map(seed):
    runs = [gallery.run("wumpus-random", agent, seed=seed) for agent in ("logic", "first-order")]
    one, other = ([frame.parts["Belief"] for frame in frames(replay(run))] for run in runs)
    assert one == other


def test_minesweeper_marks_the_square_that_it_calls_safe():
    episode = gallery.run("minesweeper", "logic")
    for step, frame in zip(episode.steps, frames(replay(episode)), strict=False):
        belief = frame.parts["Belief"]
        assert named(belief, "target") == {step.action}
        assert (step.action in named(belief, "safe")) == ("is safe" in step.reason.aim)
        assert named(belief, "danger") <= step.next_state.mines


@pytest.mark.parametrize("strategy", ["backtracking", "forward", "arc"])
@pytest.mark.parametrize("backjump", [False, True])
def test_the_crowns_are_the_solvers_assignment(strategy, backjump, monkeypatch):
    held, record = [], Effort.note

    def watched(effort, kind, x=None, values=(), why=""):
        assignment = {str(y): value for y, value in local("self")["self"].assignment.items()}
        held.append(assignment | ({str(x): values[0]} if kind == "assign" else {}))
        record(effort, kind, x, values, why)

    monkeypatch.setattr(Effort, "note", watched)
    solutions = queens(6, strategy=strategy, backjump=backjump, trace=True)
    next(solutions)
    steps, shown = solutions.trace.steps, frames(replay_trace(solutions))[1:]
    for step, frame, truth in zip(steps, shown, held, strict=True):
        board = frame.parts["Board"]
        assert named(board, "queen") == set(truth.items())
        assert frame.parts["So far"]["depth"] == len(truth)
        for kind, word in (("undo", "taken back"), ("prune", "ruled out")):
            lost = {(step.variable, value) for value in step.values if step.kind == kind}
            assert named(board, word) == lost
        if step.reason.startswith("no value is left"):
            assert {row for row, _ in named(board, "no value left")} == {step.variable}


def test_forward_checking_leaves_the_squares_that_no_queen_attacks():
    solutions = queens(6, strategy="forward", trace=True)
    next(solutions)
    for step, frame in zip(solutions.trace.steps, frames(replay_trace(solutions)), strict=False):
        if step.kind == "assign":  # the frame is the one before it, where the pruning is done
            board = frame.parts["Board"]
            placed, left = places(board, "queen"), places(board, "candidate")
            free = {
                (r, c)
                for r, c in product(range(6), repeat=2)
                if all(r != y and c != x and abs(r - y) != abs(c - x) for y, x in placed)
            }
            assert left | places(board, "last candidate") | places(board, "taken back") == free


def test_a_backjump_marks_the_variable_that_it_passes_over():
    solutions = gallery.backjumping()
    shown, steps = frames(gallery.trace(solutions))[1:], solutions.trace.steps
    assert {step.variable for step in steps if step.kind == "jump"} == {"B", "D"}
    for step, frame in zip(steps, shown, strict=True):
        rows = {row for row, _ in named(frame.parts["Board"], "jumped over")}
        assert rows == ({step.variable} if step.kind == "jump" else set())


@pytest.mark.parametrize("options", [{}, {"strategy": "min-conflicts"}])
def test_the_other_strategies_end_with_every_queen_placed(options):
    solutions = queens(8, trace=True, **options)
    answer = next(solutions)
    assert places(frames(replay_trace(solutions))[-1].parts["Board"], "queen") == {
        *enumerate(answer)
    }


@pytest.mark.parametrize(
    "method", ["bfs", "dfs", "ucs", "greedy", "astar", "weighted-astar", "weighted-astar:1.5"]
)
@pytest.mark.parametrize("world", [RouteWorld(), ParkingLot(), ParkingLot.generate(3)])
def test_the_frontier_is_the_algorithms_own_and_in_its_order(world, method, monkeypatch):
    held, legal = [], type(world).legal

    def watched(self, state):  # called as a state is expanded, just after it left the frontier
        variables = local("frontier")
        frontier, node = variables["frontier"], variables["node"]
        if isinstance(frontier, deque):
            nodes = list(frontier)[:: 1 if method == "bfs" else -1]
        else:
            nodes = [e[-1] for e in sorted(frontier) if e[-1][1] <= variables["reached"][e[-1][0]]]
        held.append([(each[0], each[1]) for each in (node, *nodes)])
        return legal(self, state)

    with monkeypatch.context() as patch:
        patch.setattr(type(world), "legal", watched)
        plan = search(world, method, trace=True)
    shown = frames(replay_search(world, plan))
    assert len(held) == plan.expanded
    for t, truth in enumerate(held):
        table, picture = shown[t].parts["Frontier"], shown[t].parts["World"]
        assert [row[:2] for row in table.rows] == truth[:8] and table.more == len(truth[8:])
        assert places(picture, "frontier") == {state for state, _ in truth}
        done = {state for state, _ in plan.trace[:t]}  # a cheaper path may reopen one
        assert places(picture, "expanded") == done - places(picture, "frontier")
        assert places(picture, "start") == {plan.states[0]}
        if method == "astar":
            assert all((h, f) == (world.heuristic(s), g + h) for s, g, h, f in table.rows)
    assert tuple(shown[-1].parts["World"].path) == plan.states


@pytest.mark.parametrize("method", ["bidirectional", "beam:2", "rbfs", "depth-limited:5"])
def test_other_searches_claim_only_what_was_reached_and_expanded(method):
    plan = search(RouteWorld(), method, trace=True)
    for t, frame in enumerate(frames(replay_search(RouteWorld(), plan))[:-1]):
        expanded = {state for state, _ in plan.trace[:t]}
        reached = {"Arad"}.union(*(children for _, children in plan.trace[:t])) - expanded
        assert places(frame.parts["World"], "expanded") == expanded
        assert places(frame.parts["World"], "reached") == reached
        assert {state for (state,) in frame.parts["Reached"].rows} <= reached


@pytest.mark.parametrize("agent", [MCTSAgent(30), AlphaBetaAgent(2)])
def test_the_move_played_is_marked_and_the_end_shows_the_line(agent):
    episode = simulate(ConnectFour(), [agent, RandomAgent()])
    shown = frames(replay(episode))
    for t, step in enumerate(episode.steps):
        if step.player == "X" and step.reason.values:
            bars = note(shown[t].parts["Why"])[1]["bars"]
            assert [name for name, *_, marked in bars if marked] == [str(step.action)]
            assert [bar[0] for bar in bars] == sorted(bar[0] for bar in bars)
        (last,) = places(shown[t + 1].parts["World"], "last move")
        assert last[1] + 1 == step.action
        assert set(shown[t].parts["Scores"].values()) == {0}  # nobody has lost yet
    end = shown[-1].parts
    assert end["End"] == f"X ({type(agent).__name__}) wins."
    line = places(end["World"], "winning line")
    assert last in line and len(line) >= 4 and line <= places(end["World"], "player X")


def test_the_action_drawn_from_a_mixed_strategy_is_the_one_marked():
    mixed = {"north": 0.7, "south": 0.3}
    episode = simulate(ParkingLot(), lambda percept: because(weighted(mixed), mixed), 20)
    assert {step.action for step in episode.steps} == set(mixed)
    for step, frame in zip(episode.steps, frames(replay(episode)), strict=False):
        assert [bar[0] for bar in note(frame.parts["Why"])["bars"] if bar[3]] == [step.action]


def test_a_slip_is_told_with_its_chance_and_the_pedestrian_stays():
    before, after = frames(gallery.lot(1))[4:6]
    assert before.parts["Outcome"] == (
        "slipped north and hit a pedestrian, which was 7.5% likely, against 85% for the likeliest"
    )
    assert named(after.parts["World"], "pedestrian") == named(before.parts["World"], "pedestrian")
    assert named(after.parts["World"], "agent") == {(0, 4)}


def test_noise_and_a_discount_are_shown_and_the_score_adds_up():
    shown = gallery.tiger()
    assert "discount 0.95" in shown.subtitle
    steps = frames(shown)
    for now, later in pairwise(steps):
        gain = float(now.parts["Reward"].split(" = ")[1])
        assert later.score == pytest.approx(now.score + gain, abs=1e-4)
        if now.parts["Action"].value == "listen" and "Percept" in later.parts:
            right = later.parts["Percept"] == f"hear-{later.parts['State']}"
            assert later.parts["Noise"].startswith(f"this percept was {85 if right else 15}%")
    assert "Outcome" not in frames(replay(simulate(GridWorld(slip=0), GoalBasedAgent())))[0].parts


def test_each_robot_keeps_its_number_and_its_messages():
    episode = gallery.run("vacuum-team", "team", "robots=3", steps=8)
    shown = frames(replay(episode))
    for frame, (_, turns) in zip(
        shown, groupby(episode.steps, lambda turn: turn.time), strict=False
    ):
        picture, turns = frame.parts["World"], list(turns)
        drawn = looks(marks_of(picture))
        for n, (turn, row) in enumerate(zip(turns, frame.parts["Players"].rows, strict=True), 1):
            r, c = picture.players[turn.player]
            assert (r, c) == turn.percept.location
            assert drawn[picture.rows[r][c], meaning_at(picture, (r, c))].text == str(n)
            assert row[:3] == (turn.player, turn.action, turn.sent)
        assert named(picture, "dirt") == set(turns[0].state.dirt)
        assert frame.score == pytest.approx(sum(row[-1] for row in frame.parts["Players"].rows))
        assert "…" not in str([note(part) for part in frame.parts.values() if part is not picture])
    assert shown[-1].score == pytest.approx(episode.score)


@pytest.mark.parametrize("bays", [7, 60, 135])
def test_the_car_park_shows_each_bay_lane_and_the_acting_car(bays):
    world = CarPark(bays, arrivals=200)
    episode = simulate(world, RandomAgent(), 15)
    shown = frames(replay(episode))
    for turn, frame in zip(episode.steps, shown[:-1], strict=True):
        picture = frame.parts["World"]
        assert len(places(picture, "free bay")) == turn.state.free.bit_count()
        assert len(places(picture, "car")) == bays - turn.state.free.bit_count()
        assert named(picture, "acting") == {turn.percept.at}
        assert named(picture, "agent") == {at for _, at in turn.state.cars}
        assert named(picture, "gate") == {world.site.entrance}
    for (r, c), (y, x) in world.site.graph.edges:
        row, column = picture.row_labels.index(r) + y - r, picture.column_labels.index(c) + x - c
        assert picture.rows[row][column] == {(0, 1): "→", (0, -1): "←", (1, 0): "↓"}.get(
            (y - r, x - c), "↑"
        )
    assert shown[-1].parts["Scores"]["total"] == pytest.approx(episode.score)


def test_a_car_park_that_is_no_grid_is_a_graph_with_arrows():
    picture = frames(gallery.ring_road())[0].parts["World"]
    assert picture.directed and nx.is_strongly_connected(nx.DiGraph(picture.edges))
    assert [picture.nodes[at] for at in ("north", "east", "south")] == ["12", "3", "20"]


@pytest.mark.parametrize(("world", "agent"), [("wumpus", "logic"), ("vacuum-team", "team")])
def test_the_terminal_numbers_the_steps_as_the_page_does(world, agent):
    episode = gallery.run(world, agent, steps=6)
    shown = frames(replay(episode))
    rows = re.findall(r"^(\d+)\S* +(?:\d+ +robot_\d +)?(\w+)", steps_table(episode.steps), re.M)
    assert rows[0][0] == "0"
    for t, action in rows:
        parts = shown[int(t)].parts
        assert action in str(parts.get("Action") or parts["Players"])


def test_a_meaning_keeps_its_shape_from_page_to_page():
    alone = {}
    for name in catalog.WORLDS:
        if name in ("timed", "parking-lots"):
            continue
        shown = frames(replay(gallery.run(name, "random", steps=12)))
        marks = [mark for f in shown if "World" in f.parts for mark in marks_of(f.parts["World"])]
        layers = {layer for look in looks(marks).values() for layer in look.layers}
        for shape, colour, word in layers:
            assert alone.setdefault(word, (shape, colour)) == (shape, colour), word
        drawn = [layer[:2] for layer in layers if layer[0] != "none"]
        assert len(set(drawn)) == len(drawn), name
    assert len(alone) > 25


def test_an_agent_that_falls_is_drawn_in_the_pit():
    picture = frames(replay(simulate(WumpusWorld(), lambda percept: "Forward")))[-1].parts["World"]
    assert meaning_at(picture, picture.focus) == "agent on pit"
