import pytest
from hypothesis import given, strategies as st

from peaslab.common import InputError
from peaslab.environments import outcomes
from peaslab.environments.builtin.hazards.caves import Cave
from peaslab.environments.builtin.hazards.wumpus import WumpusWorld
from peaslab.environments.derived.checking import check
from peaslab.experiments import simulate

TEXTBOOK = "...P\nWGP.\n....\n..P.\n"


def follow(world, actions, **options):
    script = actions.split()
    return simulate(world, lambda percept: script.pop(0), steps=len(script), **options)


def sensed(episode):
    percept = episode.world.percept(episode.last_state)
    return {name for name, on in percept._asdict().items() if on}


@pytest.mark.parametrize(
    ("actions", "senses", "score", "over"),
    [
        ("Grab", set(), -1, False),
        ("Climb", set(), -1, True),
        ("Forward Climb", {"breeze"}, -2, False),
        ("TurnRight Forward", {"bump"}, -2, False),
        ("Forward Forward", set(), -1002, True),
        ("TurnLeft Forward", {"stench"}, -2, False),
        ("TurnLeft Forward Forward", {"stench"}, -1003, True),
        ("TurnLeft Shoot", {"scream"}, -12, False),
        ("Shoot TurnLeft Shoot", set(), -13, False),
        ("TurnLeft Shoot Forward Forward", {"stench"}, -14, False),
        ("Forward TurnLeft Forward Forward", {"stench", "breeze", "glitter"}, -4, False),
        ("Forward TurnLeft Forward Forward Grab", {"stench", "breeze"}, -5, False),
        (
            "Forward TurnLeft Forward Forward Grab TurnLeft TurnLeft Forward Forward TurnRight "
            "Forward Climb",
            set(),
            988,
            True,
        ),
    ],
)
def test_the_textbook_rules(actions, senses, score, over):
    episode = follow(WumpusWorld(), actions)
    assert (sensed(episode), episode.score, episode.terminated) == (senses, score, over)


@pytest.mark.parametrize("turns", ["", "TurnRight", "TurnLeft TurnLeft"])
def test_an_arrow_shot_down_an_empty_row_hits_the_wall(turns):
    episode = follow(WumpusWorld(), f"{turns} Shoot")
    assert episode.last_state.wumpus_alive and not episode.last_state.has_arrow
    assert not sensed(episode)


@pytest.mark.parametrize(("width", "height"), [(4, 4), (1, 2), (7, 3), (1, 9)])
def test_random_caves_keep_the_entrance_clear_and_all_inside_the_walls(width, height):
    world = WumpusWorld.random((width, height), pit_chance=0.3)
    caves = [follow(world, "", episode=number).last_state.cave for number in range(300)]
    inside = {(x, y) for x in range(1, width + 1) for y in range(1, height + 1)} - {(1, 1)}
    assert {cave.wumpus for cave in caves} == {cave.gold for cave in caves} == inside
    assert set().union(*(cave.pits for cave in caves)) == inside
    share = sum(len(cave.pits) for cave in caves) / (300 * len(inside))
    assert share == pytest.approx(0.3, abs=1.5 / (300 * len(inside)) ** 0.5)


def test_a_seed_fixes_the_cave():
    first, again, other = (WumpusWorld.generate(seed, size=9).cave for seed in (1, 1, 2))
    assert first == again != other and first.size == (9, 9)


def test_small_random_caves_are_listed_for_exact_methods():
    starts = outcomes(WumpusWorld.random(2).start())
    assert len(starts) == 2**3 * 3 * 3
    assert sum(p for state, p in starts if (2, 2) in state.cave.pits) == pytest.approx(0.2)


def test_every_kind_of_cave_keeps_the_contract():
    assert check(WumpusWorld()).complete
    assert check(WumpusWorld.random(), 100).states == check(WumpusWorld.random(2), 100).states


@pytest.mark.parametrize(
    "text",
    [
        TEXTBOOK,
        "\ufeff\r\n" + TEXTBOOK.replace("\n", " \r\n") + "\r\n",
        "   . . . p\n   w g p .\n   . . . .\n   * . p .",
        "\n".join(",".join(row) for row in TEXTBOOK.split()),
    ],
)
def test_a_map_reads_the_same_however_it_is_typed(text, tmp_path):
    (tmp_path / "cave.txt").write_bytes(text.encode())
    assert WumpusWorld.from_file(tmp_path / "cave.txt").cave == WumpusWorld().cave


@pytest.mark.parametrize(
    ("cave", "message"),
    [
        ("WG\n.x", "line 2, column 2: unknown symbol"),
        ("\nW G\n. . P", "line 2, column 3: this row has 2 squares"),
        ("WG\nP.", "line 2, column 1: the entrance"),
        ("WG\n.*", "line 2, column 2: the entrance"),
        ("WG\n.W", "second wumpus"),
        ("W.\n..", "no gold"),
        (Cave(4, [(0, 2)], (1, 3), (2, 3)), r"\(x, y\), from \(1, 1\) at the bottom left"),
        (Cave(4, [], (5, 1), (2, 3)), r"\(5, 1\) is not in the cave"),
        (Cave(4, [[1, 1]], (1, 3), (2, 3)), "entrance"),
        (Cave(1, [], (1, 1), (1, 1)), "larger"),
        (Cave(2.5, [], (1, 1), (1, 1)), "whole number"),
        (4, "not a cave"),
    ],
)
def test_a_bad_cave_is_named(cave, message):
    with pytest.raises(InputError, match=message):
        WumpusWorld(cave)


@given(st.text("PWG.*\n ,x", max_size=12))
def test_any_map_is_read_or_refused(text):
    try:
        cave = WumpusWorld(f"WG.\n{text}").cave
    except InputError:
        return
    assert WumpusWorld(cave).cave == cave and len(cave.pits) == text.count("P")


def test_the_picture_shows_things_that_share_a_square():
    world = WumpusWorld(Cave((3, 1), [(3, 1)], wumpus=(2, 1), gold=(3, 1)))
    picture = world.picture(follow(world, "Shoot").last_state)
    assert picture.rows == [[">", "w", "PG"]] and picture.legend["PG"] == "pit and gold"
