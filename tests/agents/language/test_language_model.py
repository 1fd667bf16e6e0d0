import asyncio
import random
import re
import sqlite3
import warnings
from functools import partial
from pathlib import Path

import pytest

from peaslab.agents import LanguageModelAgent, QLearningAgent, RandomAgent, Shielded, reflex_vacuum
from peaslab.agents.language.prompts import read_reply
from peaslab.common import AgentError, BudgetError, InputError, NotExactError
from peaslab.environments import (
    Bandit,
    ParkingLot,
    Simulator,
    TicTacToe,
    VacuumWorld,
    WumpusWorld,
    from_gymnasium,
)
from peaslab.experiments import compare, evaluate, simulate, sweep


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def legal_in(prompt):
    return re.search("Legal actions: (.*)", prompt)[1].split(" | ")


def first_legal(prompt):
    return f"Action: {legal_in(prompt)[0]}"


def cleaner(prompt):
    seen = re.search("You now see: (.*)", prompt)[1]
    return "Suck" if "dirty=True" in seen else "Right" if "'A'" in seen else "Left"


def actions(episode):
    return [step.action for step in episode.steps]


MOVES = ["north", "south", "north east", "1", "-1", "10", "(1, 2)", "A"]


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        (" North.\n", "north"),
        ("I will go south, since it is clear.", "south"),
        ("North is not safe.\nAction: `south`\nThat avoids north.", "south"),
        ('{"reason": "north is blocked", "action": "south"}', "south"),
        ("**Action:**\nnorth east", "north east"),
        ("<think>north? Action: north</think>south", "south"),
        ("Action: -1", "-1"),
        ("I pick 10.", "10"),
        ("Play (1,2)!", "(1, 2)"),
        ("Take a step north", "north"),
        *((reply, None) for reply in ("", "north or south", "Do not go north", "northern")),
        *((reply, None) for reply in ("1.5", "11", "north-west", "<think>perhaps north")),
    ],
)
def test_a_reply_is_read_only_if_it_leaves_no_doubt(reply, action):
    assert read_reply(reply, MOVES) == action


def test_a_model_that_follows_the_reflex_rule_scores_as_the_reflex_agent():
    team = {"model": LanguageModelAgent(cleaner, "stand-in"), "reflex": reflex_vacuum()}
    model, reflex = compare(VacuumWorld(), team, episodes=8, steps=4).summary
    assert model["mean"] == reflex["mean"]
    assert team["model"].usage == (32, 32, 0, 0)
    assert model.get("exact") is None


def test_the_prompt_has_the_task_the_past_and_the_legal_actions():
    agent = LanguageModelAgent(first_legal, "m", instructions="Be quick.", history=1)
    world = ParkingLot()
    prompt = simulate(world, agent, steps=3).steps[2].reason.prompt
    assert world.peas.performance in prompt and "Be quick." in prompt
    assert prompt.count("chose north and got -5") == 1
    assert legal_in(prompt) == list(world.actions)


class Counter(Simulator):
    actions = ("up", "down")

    def reset(self, key, start=None):
        self.state = key % 1000
        return self.state, False

    def step(self, action):
        self.state += 1
        return self.state, self.state, False


@pytest.mark.parametrize(
    "make", [Bandit, WumpusWorld, Counter, partial(from_gymnasium, "FrozenLake-v1")]
)
def test_it_acts_in_any_world(make):
    world = make()
    episode = simulate(world, LanguageModelAgent(first_legal, "m"), steps=3, seed=4)
    plain = simulate(world, lambda percept: world.actions[0], steps=3, seed=4)
    assert (actions(episode), episode.score) == (actions(plain), plain.score)


def test_it_plays_games():
    agent = LanguageModelAgent(first_legal, "m")
    simulate(TicTacToe(), [agent, RandomAgent()])
    assert agent.usage.decisions >= 3 and agent.usage.malformed == 0


def test_a_malformed_reply_is_retried_counted_and_shown():
    agent = LanguageModelAgent(lambda p: "Left" if "Your reply was" in p else "Hm\x1b[2J", "m")
    step = simulate(VacuumWorld(), agent, steps=1).steps[0]
    assert step.action == "Left"
    assert str(step.reason) == "malformed: 'Hm\\x1b[2J'\nthe model said: Left"
    assert agent.usage == (1, 2, 1, 0)


def test_it_falls_back_when_every_reply_is_malformed():
    agent = LanguageModelAgent(lambda prompt: None, "m", retries=1, fallback=lambda seen: "Suck")
    episode = simulate(VacuumWorld(), agent, steps=2)
    assert actions(episode) == ["Suck", "Suck"] and episode.steps[0].reason.fell_back
    assert agent.usage == (2, 4, 4, 2)


def test_a_rerun_makes_no_calls_and_each_episode_has_its_own_sample():
    def sampler(prompt):
        return random.SystemRandom().choice(legal_in(prompt))

    runs = []
    for most in (30, 0):
        agent = LanguageModelAgent(sampler, "m", max_calls=most)
        runs.append([actions(simulate(ParkingLot(), agent, 1, seed)) for seed in range(30)])
        assert agent.usage.calls == most
    assert runs[0] == runs[1] and len(set(map(tuple, runs[0]))) > 1


def test_a_deterministic_model_is_asked_each_question_once():
    agent = LanguageModelAgent(cleaner, "m", history=0, deterministic=True)
    compare(VacuumWorld(), [agent], episodes=20, steps=3)
    assert agent.usage == (60, 4, 0, 0)


def test_another_function_or_setting_does_not_get_old_replies():
    def saying(word):
        return lambda prompt: word

    models = saying("Left"), saying("Suck"), lambda p: "Right", partial("{0}".format, "Left")
    said = [actions(simulate(VacuumWorld(), LanguageModelAgent(m, "m"), 1))[0] for m in models]
    assert said == ["Left", "Suck", "Right", "Left"]


@pytest.mark.parametrize("cache", ["replies.db", None])
def test_it_stops_at_the_limit_across_episodes(cache):
    asked = []
    agent = LanguageModelAgent(lambda p: asked.append(p) or "Suck", "m", max_calls=5, cache=cache)
    simulate(VacuumWorld(), agent, steps=3)
    with pytest.raises(BudgetError, match="5 calls"):
        simulate(VacuumWorld(), agent, steps=3, seed=1)
    assert len(asked) == agent.usage.calls == 5
    assert Path("replies.db").exists() == bool(cache)


@pytest.mark.slow
def test_workers_share_the_limit_and_the_counts():
    agent = LanguageModelAgent(cleaner, "m", max_calls=50)
    with pytest.warns(Warning, match="max_calls"):
        sweep(VacuumWorld, [agent, RandomAgent()], seeds=4, episodes=10, steps=2, jobs=2)
    assert agent.usage.calls == 50


def test_an_async_model_keeps_one_loop_even_inside_a_running_one():
    loops = set()

    async def model(prompt):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return "Suck"

    async def notebook():
        return simulate(VacuumWorld(), LanguageModelAgent(model, "m"), steps=3)

    assert actions(asyncio.run(notebook())) == ["Suck"] * 3
    assert len(loops) == 1


def test_it_is_never_exact_even_behind_a_shield():
    agent = LanguageModelAgent(cleaner, "m", deterministic=True)
    for each in (agent, Shielded(agent, lambda percept, action: True)):
        with pytest.raises(NotExactError):
            evaluate(VacuumWorld(), each, steps=2)
    assert agent.usage.calls == 0


def test_a_logic_shield_keeps_a_stubborn_model_from_the_forbidden_action():
    agent = LanguageModelAgent(lambda prompt: "Suck", "m", retries=0)
    episode = simulate(VacuumWorld(), Shielded(agent, r"allowed(A) :- A \= 'Suck'."), steps=5)
    assert "Suck" not in actions(episode) + legal_in(episode.steps[0].reason.reason.prompt)
    assert agent.usage.fallbacks == 5


def test_a_sweep_spends_no_calls_on_training_and_resumes():
    for calls in (4, 0):
        team = {"model": LanguageModelAgent(cleaner, "m"), "q": QLearningAgent()}
        with warnings.catch_warnings(action="error"):
            sweep(VacuumWorld, team, seeds=1, train=20, episodes=2, steps=2, file="results.db")
        assert team["model"].usage[:2] == (calls, calls)


def test_other_files_are_not_used_as_the_cache():
    Path("notes.txt").write_text("my notes")
    (other := sqlite3.connect("other.db")).execute("CREATE TABLE mine (x)")
    other.close()
    for name in ("notes.txt", "other.db"):
        before = Path(name).read_bytes()
        with pytest.raises(InputError, match="give cache= another name"):
            simulate(VacuumWorld(), LanguageModelAgent(cleaner, "m", cache=name))
        assert Path(name).read_bytes() == before


def test_a_function_that_returns_no_text_is_named():
    with pytest.raises(AgentError, match="return the text"):
        simulate(VacuumWorld(), LanguageModelAgent(lambda prompt: {"text": "Suck"}, "m"))
