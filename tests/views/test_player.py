"""The replay page, in a real browser. These tests are skipped if there is no Chromium."""

import random

import pytest

from peaslab.agents import GoalBasedAgent, RandomAgent, UtilityBasedAgent, because
from peaslab.environments import Cells, Environment, GridWorld, ParkingLot, RouteWorld, VacuumWorld
from peaslab.experiments import simulate
from peaslab.views import replay

LOT = ParkingLot("*#@\n...")
HOSTILE = "</script><img src=x onerror=document.title=1>[bold]$data\x1b[2J"


@pytest.fixture
def show(tab, tmp_path):
    """Open a replay. The page may raise no error, and ask for nothing but itself."""
    errors, requests = [], []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("request", lambda request: requests.append(request.url))

    def open_(shown, width=1280, scheme="light"):
        tab.set_viewport_size({"width": width, "height": 720})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(shown.save(tmp_path / "replay.html").as_uri())
        tab.wait_for_function("() => window.player")
        return tab

    yield open_
    assert errors == [] and all(url.startswith(tmp_path.as_uri()) for url in requests)


def test_keys_buttons_and_the_scrubber_move_through_the_episode(show):
    page = show(simulate(LOT, GoalBasedAgent()))

    def now():
        return page.inner_text("#clock"), page.inner_text(".score")

    assert page.locator(".chips span").all_inner_texts() == ["south", "east", "east", "north"]
    assert page.locator(".legend span").all_inner_texts() == ["agent", "car", "owner"]
    page.keyboard.press("ArrowRight")
    assert now() == ("step 1 / 4", "-1")
    page.click("#last")
    assert now() == ("step 4 / 4", "497")
    page.fill("#scrubber", "2")
    page.keyboard.press("ArrowLeft")  # one step, though the scrubber has the focus
    assert now() == ("step 1 / 4", "-1")
    page.keyboard.press("+")
    page.keyboard.press("Space")
    page.wait_for_function("() => player.time === 4 && !player.playing")
    page.evaluate("() => { player.setPlaying(true); document.getElementById('play').click(); }")
    assert page.get_attribute("#play", "aria-pressed") == "false"


def test_space_presses_what_has_the_focus_and_the_address_picks_a_step(show):
    page = show(simulate(LOT, GoalBasedAgent()))
    page.focus("#next")
    page.keyboard.press("Space")
    assert page.evaluate("[player.time, !!player.playing]") == [1, False]
    page.focus("[data-label=Percept] button")
    page.keyboard.press("Space")
    page.keyboard.press("ArrowRight")  # the fold lasts from step to step
    assert page.evaluate("[player.time, !!player.playing]") == [2, False]
    assert page.get_attribute(":focus", "aria-expanded") == "false"
    assert not page.is_visible("[data-label=Percept] table")
    for step in (3, 0):
        page.evaluate(f"location.hash = {step}")
        page.wait_for_function(f"() => player.time === {step}")


def test_a_run_that_stopped_at_once_shows_its_world_and_the_percept(show):
    episode = simulate(VacuumWorld(), RandomAgent(), steps=0)
    page = show(replay(episode, ending={"End": HOSTILE, "Percept": {"location": "A"}}, start=5))
    assert page.inner_text("[data-label=Percept] .whole").split() == ["location", "A"]
    assert page.evaluate("player.data.layouts[0].columns") == ["A", "B"]
    assert page.is_visible("figure canvas") and page.locator("img").count() == 0


def test_a_loss_is_drawn_left_of_zero_and_a_gain_right(show):
    page = show(simulate(LOT, lambda percept: because("east", {"a": -1.0, "b": 4.0}), steps=1))
    loss, gain = (bar.bounding_box() for bar in page.locator(".bars i").all())
    assert loss["x"] + loss["width"] == pytest.approx(gain["x"], abs=1)
    assert gain["width"] == pytest.approx(4 * loss["width"], abs=1)


def test_side_by_side_fits_a_phone_and_follows_the_theme(show):
    episodes = [simulate(LOT, agent) for agent in (UtilityBasedAgent(), lambda percept: "east")]
    page = show(replay(*episodes), width=360, scheme="dark")
    assert page.locator(".bars span.best").all_inner_texts() == ["south", "497"]
    page.keyboard.press("End")
    assert page.locator(".score").all_inner_texts() == ["497", "400"]
    widths = "[...document.querySelectorAll('html, main, footer')].map(e => e.scrollWidth)"
    assert max(page.evaluate(widths)) <= 360
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(20, 24, 31)"
    page.keyboard.press("d")
    assert page.evaluate(background) == "rgb(255, 255, 255)"


def test_any_jump_in_a_long_episode_shows_the_true_picture(show):
    world = VacuumWorld((3, 3), dirt_return=0.05)
    episode = simulate(world, RandomAgent(), steps=10_000)
    assert len(replay(episode).html()) < 200_000
    page = show(episode)
    meanings = """t => { player.go(t);
        return player.panels[0].scenes[0].film.cells.map(m => player.data.looks[m].meaning); }"""
    for t in random.Random(0).sample(range(10_000), 8):
        picture = world.picture(episode.steps[t].state)
        expected = [picture.legend[glyph] for row in picture.rows for glyph in row]
        assert page.evaluate(meanings, t) == expected


@pytest.mark.parametrize(
    "world", [LOT, RouteWorld(), GridWorld(["*" + "." * 510 + "+"] + ["." * 512] * 511, slip=0)]
)
def test_the_agent_is_painted_and_moves(show, world):
    page = show(simulate(world, GoalBasedAgent(), steps=3))
    blue = """t => { player.go(t);
        const c = document.querySelector('figure canvas');
        const image = c.getContext('2d').getImageData(0, 0, c.width, c.height);
        const d = new Uint32Array(image.data.buffer);
        return [d.indexOf(0xffb27200), d.filter(pixel => pixel === 0xffb27200).length]; }"""
    first, later = page.evaluate(blue, 0), page.evaluate(blue, 2)
    assert first != later and min(first[1], later[1]) > 50


def test_hostile_text_stays_text(show):
    class Hostile(Environment):
        name, actions = HOSTILE, (HOSTILE,)

        def start(self):
            return HOSTILE

        def transition(self, state, action):
            return state

        def picture(self, state):
            return Cells(
                [[HOSTILE]], {HOSTILE: HOSTILE}, HOSTILE, row_labels=[HOSTILE], naming=HOSTILE
            )

        def describe_step(self, state, action, next_state):
            return HOSTILE

    episode = simulate(Hostile(), lambda percept: because(HOSTILE, {HOSTILE: 1.0}), steps=2)
    page = show(replay({HOSTILE: episode}))
    spelled = HOSTILE.replace("\x1b", "\\x1b")
    assert page.title() == spelled and page.locator("img").count() == 0
    assert page.inner_text("body").count(spelled) == 9


def test_a_notebook_gets_a_working_player(tab):
    tab.goto("about:blank")
    tab.set_content(simulate(LOT, GoalBasedAgent())._repr_html_())
    player = tab.frame_locator("iframe")
    player.locator(".track").wait_for()
    player.locator("#next").click()
    assert player.locator("#clock").inner_text() == "step 1 / 4"
