import contextlib
import math
import random

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from peaslab.agents.search import search
from peaslab.common import InputError, NoPlanError
from peaslab.environments import GridWorld, ParkingLot, RouteWorld, SlidingPuzzle, VacuumWorld
from peaslab.experiments import simulate

ROWS = ("*.#.", "....", ".!.@")


@pytest.mark.parametrize(
    "saved",
    [
        b"*.#.\r\n....\r\n.!.@\r\n",
        b"*.#.\r....\r.!.@",
        b"\xef\xbb\xbf*.#.\n....\n.!.@",
        b"\n  \n*.#.\n....\n.!.@\n\n\n",
        b"* # \n    \n ! @  \t",
        b"* #\n\n ! @",
    ],
)
def test_a_lot_loads_the_same_however_it_was_saved(saved, tmp_path):
    (tmp_path / "lot.txt").write_bytes(saved)
    assert ParkingLot.from_file(tmp_path / "lot.txt").rows == ROWS
    assert ParkingLot.from_text(saved.decode()).rows == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n*.@\n.x.", "line 3, column 2: unknown symbol 'x'"),
        ("\n..@\n...", "line 2, column 1: the map from here to line 3, column 3 has no start"),
        ("*..", "has no owner"),
        ("*.@\n..*", "line 2, column 3: this is a second start"),
        (" \n", "the map is empty"),
        ("*" + "." * 5000 + "\n" * 5000 + "@", "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_lot_is_pointed_at(text, message):
    with pytest.raises(InputError, match=message):
        ParkingLot.from_text(text)


@given(st.text("*@#!. \n\r\tx\ufeff+-d", max_size=20))
def test_any_text_is_a_world_or_an_input_error(text):
    for make in (ParkingLot, GridWorld, VacuumWorld, SlidingPuzzle):
        with contextlib.suppress(InputError):
            assert make(text).peas.actuators


def test_a_list_is_left_alone_and_a_reward_of_zero_is_ordinary():
    rows = [["*", " "], [" ", "@"]]
    lot = ParkingLot(rows, empty=0)
    assert rows == [["*", " "], [" ", "@"]]
    episode = simulate(lot, lambda percept: percept.bearing[0])
    assert (episode.score, episode.length) == (500, 2)


def test_the_edge_stops_the_car_and_a_slip_goes_half_to_each_side():
    lot = ParkingLot("*#@\n...", slip=0.2)
    assert lot.reward((0, 0), "north", (0, 0)) == -5
    assert dict(lot.transition((0, 0), "east").outcomes) == {(0, 1): 0.8, (0, 0): 0.1, (1, 0): 0.1}
    assert ParkingLot(preset="book").rewards == lot.rewards | {"empty": 100}


def test_a_limited_view_hides_the_position():
    percept = ParkingLot("*#@\n.!.", view=1).percept((0, 0))
    assert percept.view == ("XXX", "X.#", "X.!")
    assert not hasattr(percept, "position")


def test_generated_lots_repeat_and_have_a_clear_way():
    lots = [ParkingLot.generate(seed, cars=0.6) for seed in range(20)]
    assert len({lot.rows for lot in lots}) == 20
    assert ParkingLot.generate(7, cars=0.6).rows == lots[7].rows
    assert all((plan := search(lot)).cost == len(plan) for lot in lots)


@pytest.mark.parametrize(
    ("mistake", "convention"),
    [
        (lambda: GridWorld(start=(0, 0)), r"\(x, y\), with \(1, 3\) at the top left"),
        (lambda: simulate(GridWorld(), lambda p: "north", start=(9, 9)), r"\(x, y\)"),
        (lambda: simulate(ParkingLot(), lambda p: "north", start=(-1, 0)), r"\(row, column\)"),
        (lambda: VacuumWorld((2, 3), obstacles=[(2, 0)]), r"\(0, 0\) at the top left to \(1, 2\)"),
        (lambda: RouteWorld(start="arad"), "did you mean 'Arad'"),
    ],
)
def test_a_place_off_the_map_gets_the_convention(mistake, convention):
    with pytest.raises(InputError, match=convention):
        mistake()


def write_map(path, rows, height=None):
    header = f"type octile\nheight {height or len(rows)}\nwidth {len(rows[0])}\nmap\n"
    path.write_text(header + "\n".join(rows) + "\n")
    return path


def test_movingai_paths_equal_networkx_near_and_far(tmp_path):
    rng = random.Random(0)
    rows = ["".join(rng.choices(".G@T", (6, 1, 1, 1), k=150)) for _ in range(20)]
    free = {(x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph in ".G"}
    graph = nx.Graph()
    graph.add_nodes_from(free)
    for x, y in free:
        for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
            if {(x + dx, y + dy), (x + dx, y), (x, y + dy)} <= free:
                graph.add_edge((x, y), (x + dx, y + dy), weight=math.hypot(dx, dy))
    world = GridWorld.from_movingai(write_map(tmp_path / "a.map", rows))
    pairs = [rng.sample(sorted(free), 2) for _ in range(40)]
    assert any(abs(a[0] - b[0]) > 100 for a, b in pairs)
    for start, goal in pairs:
        if nx.has_path(graph, start, goal):
            shortest = nx.dijkstra_path_length(graph, start, goal)
            assert search(world.between(start, goal)).cost == pytest.approx(shortest)
        else:
            with pytest.raises(NoPlanError):
                search(world.between(start, goal))


@pytest.mark.parametrize(
    ("rows", "height", "message"),
    [
        (["...", ".."], None, "line 6, column 3: this row has 2 squares"),
        (["...", ".x."], None, "line 6, column 2: unknown symbol"),
        (["...", "..."], 3, "has 2 rows, but the height is 3"),
        (["@@"], None, "no square that can be crossed"),
    ],
)
def test_a_damaged_movingai_map_is_refused(rows, height, message, tmp_path):
    with pytest.raises(InputError, match=message):
        GridWorld.from_movingai(write_map(tmp_path / "a.map", rows, height))


@pytest.mark.parametrize(
    "given",
    [724506831, "7 2 4\n5 _ 6\n8 3 1", "7,2,4,5,0,6,8,3,1", [[7, 2, 4], [5, 0, 6], [8, 3, 1]]],
)
def test_a_board_reads_the_same_however_it_is_typed(given):
    assert SlidingPuzzle(given).start() == (7, 2, 4, 5, 0, 6, 8, 3, 1)
