from dataclasses import replace
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest

from peaslab.agents import QLearningAgent, RandomAgent
from peaslab.agents.knowledge.agent import KnowledgeBasedAgent
from peaslab.agents.mdp import solve
from peaslab.agents.planning.game_players import AlphaBetaAgent
from peaslab.common import InputError
from peaslab.environments import Cells, GridWorld, Network, ParkingLot, RouteWorld, VacuumWorld
from peaslab.environments.builtin.games.boards import TicTacToe
from peaslab.environments.builtin.vacuum.team import VacuumTeam
from peaslab.environments.timed.clocked import Timed
from peaslab.experiments import simulate, train, verify
from peaslab.logic import KnowledgeBase
from peaslab.logic.puzzles import AUSTRALIA, colouring, generate_sudoku, queens, sudoku
from peaslab.views import (
    board,
    plot_picture,
    plot_proof,
    plot_states,
    plot_values,
    replay,
    replay_trace,
)
from peaslab.views.drawing.labels import Label
from peaslab.views.drawing.scenes import layout
from peaslab.views.drawing.theme import COLOURS, KNOWN
from peaslab.views.notes import note


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def frame(shown, t):
    return shown.tracks[0].frame(t % shown.tracks[0].length).parts


def arrows(ax):
    """Each (row, column), with the compass letter that the tip of its arrow points to."""
    drawn, letters = ax.collections[-1], {(1, 0): "e", (-1, 0): "w", (0, 1): "s", (0, -1): "n"}
    tips = [np.sign(np.round(path.vertices[3] - (0.5, 0.45), 6)) for path in drawn.get_paths()]
    return {
        (y, x): letters[tuple(tip)] for (x, y), tip in zip(drawn.get_offsets(), tips, strict=True)
    }


def test_the_arrows_are_the_textbooks_policy():
    ax = plot_values(GridWorld(), solve(GridWorld()))
    found = arrows(ax)
    assert ["".join(found.get((r, c), ".") for c in range(4)) for r in range(3)] == [
        "eee.",
        "n.n.",
        "nwww",
    ]
    assert ax.figure.axes[1].get_ylim() == pytest.approx((0.427925, 0.957808), abs=1e-6)


def test_a_learners_table_is_drawn_though_it_goes_by_percept():
    lot = ParkingLot("*#@\n...")
    learned = train(lot, QLearningAgent(), episodes=500, steps=30).agent
    assert arrows(plot_values(lot, learned))[0, 0] == "s"


def test_states_that_share_a_square_must_be_chosen_among():
    world = VacuumWorld(discount=0.9)
    with pytest.raises(InputError, match="where="):
        plot_values(world, solve(world))
    ax = plot_values(world, solve(world), where=lambda state: not state.dirt)
    assert len(ax.collections[-1].get_offsets()) == 2


def test_the_state_graph_has_the_textbooks_eight_states():
    words = [text.get_text() for text in plot_states(VacuumWorld()).texts]
    assert sum("location" in word for word in words) == 8 and words.count("Suck") == 4
    moves = [line for word in words if "location" not in word for line in word.split("\n")]
    assert sorted(moves) == sorted(VacuumWorld().actions * 8)  # those that change nothing too
    with pytest.raises(InputError, match="400 states"):
        plot_states(ParkingLot.generate(rows=30, columns=30))


def test_roads_show_their_lengths_and_no_name_covers_another_word():
    places = layout(RouteWorld().picture("Arad"))
    lengths = [text for *_, text in places["lengths"]]
    assert len(lengths) == 23 and {"75", "140", "211"} <= set(lengths)
    words = [Label(*label) for label in places["names"] + places["lengths"]]
    for a, b in combinations(words, 2):
        assert abs(a.x - b.x) > a.reach + b.reach or abs(a.y - b.y) > 0.4
    assert all(word.reach <= word.x <= places["width"] - word.reach for word in words)


def test_lengths_on_one_line_share_a_label_and_all_ones_are_left_off():
    def labels(*edges):
        return [text for *_, text in layout(Network({"a": "", "b": ""}, edges))["lengths"]]

    assert labels(("a", "b", 2.0), ("b", "a", 3), ("a", "a", 9)) == ["2 / 3"]
    assert labels(("a", "b", 1.0)) == labels(("a", "b")) == []
    assert layout(Network({}, []))["names"] == []


def test_a_proof_is_a_tree_in_a_figure_and_in_a_replay():
    kb = KnowledgeBase.from_text("a. b. c :- a, b. d :- c.")
    places = {text.get_text(): text.get_position() for text in plot_proof(kb.why("d")).texts}
    assert places["d"][0] < places["c"][0] < places["a"][0] == places["b"][0]
    agent = KnowledgeBasedAgent("action('Suck') :- dirty. action('NoOp').")
    episode = simulate(VacuumWorld(dirt=1.0), agent, steps=1)
    assert note(frame(replay(episode), 0)["Why"])["from"][0]["claim"] == "dirty"


def test_a_very_deep_proof_is_cut_short():
    rules = "p0. " + " ".join(f"p{n + 1} :- p{n}." for n in range(100))
    words = [t.get_text() for t in plot_proof(KnowledgeBase.from_text(rules).why("p100")).texts]
    assert "…" in words and len(words) < 30


@pytest.mark.parametrize(
    ("solutions", "graph"),
    [
        (lambda **options: queens(6, **options), None),
        (lambda **options: sudoku(generate_sudoku(4), **options), None),
        (lambda **options: colouring(AUSTRALIA, ["red", "green", "blue"], **options), AUSTRALIA),
    ],
)
def test_a_solvers_trace_ends_on_the_board_of_its_solution(solutions, graph):
    found = solutions(strategy="forward", trace=True)
    solved = board(next(found), graph=graph)
    assert str(frame(replay_trace(found, graph=graph), -1)["Board"]) == str(solved)


def test_games_teams_clocks_and_counterexamples_replay():
    game = replay(simulate(TicTacToe(), [AlphaBetaAgent(), AlphaBetaAgent()]))
    assert [frame(game, t)["Player"] for t in range(3)] == [f"{p} (AlphaBetaAgent)" for p in "XOX"]
    assert "is worth 0" in str(note(frame(game, 0)["Why"]))
    team = simulate(VacuumTeam(), RandomAgent(), steps=6)
    shorter = simulate(VacuumTeam(), RandomAgent(), steps=5)
    assert [row[-1] for row in frame(replay(team), 5)["Players"].rows] == [*shorter.scores.values()]
    timed = simulate(Timed(VacuumWorld()), RandomAgent(), steps=3)
    assert frame(replay(timed), 0)["World"].caption != frame(replay(timed), 2)["World"].caption
    lot = ParkingLot("*.\n!@")
    crash = verify(lot, RandomAgent(), never=lambda square: square == (1, 0)).counterexample
    assert frame(replay(crash), -1)["World"].focus == (1, 0)
    assert all("<script" in shown.html() for shown in (game, replay(team, timed, crash)))


@pytest.mark.filterwarnings("error")
def test_odd_glyphs_are_drawn_without_complaint():
    odd = Cells([["🐱", "$x^$", "<b>"], ["\x1b"]], {"🐱": "cat"}, caption="$\\oops$ 🐱")
    for picture in (odd, Cells([]), replace(RouteWorld().picture("Arad"), positions=None)):
        figure = plot_picture(picture, dark=True).figure
        figure.canvas.draw()
        assert np.asarray(figure.canvas.buffer_rgba()).std() > 0


@pytest.mark.parametrize("dark", [False, True])
def test_text_is_legible_and_the_main_meanings_differ_in_shape(dark):
    def light(name):  # relative luminance, as the WCAG define it
        channels = np.array(list(bytes.fromhex(COLOURS[name][dark][1:]))) / 255
        linear = np.where(
            channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4
        )
        return linear @ (0.2126, 0.7152, 0.0722) + 0.05

    for ink in ("ink", "faint", "blue"):
        assert max(light(ink) / light("page"), light("page") / light(ink)) >= 4.5
    main = ("agent", "goal", "danger", "dirt", "wall", "car", "pedestrian", "frontier")
    assert len({KNOWN[meaning][0] for meaning in main}) == len(main)
