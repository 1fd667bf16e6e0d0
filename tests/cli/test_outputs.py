"""No output takes the place of an input, and a bad one is refused before the work."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from peaslab.agents import QLearningAgent, RandomAgent, load_agent
from peaslab.common import InputError
from peaslab.environments import GridWorld, LabelledData
from peaslab.experiments import compare, load_results, train
from peaslab.experiments.sweeps.store import SCHEMA

FILES = {
    "d.csv": "x,y,label\n" + "".join(f"{i},{i % 3},{'ab'[i % 2]}\n" for i in range(30)),
    "lot.txt": "*.@\n",
    "sizes.json": "3",
    "plan.toml": 'worlds = ["lot.txt"]\nagents = ["random"]\nepisodes = 2\nfile = "kept"\n',
    "mine.py": """
from pathlib import Path
from peaslab.environments import ParkingLot

def lot():
    return ParkingLot.from_text("*" + "." * int(Path("sizes.json").read_text()) + "@")

def agent(percept):
    Path("worked").touch()
    return "east"
""",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    os.symlink("lot.txt", "soft.html")
    os.link("d.csv", "hard.png")


@pytest.mark.parametrize(
    "command",
    [
        "compare d.csv -a mine.py:agent --csv ./d.csv",
        "compare d.csv -a mine.py:agent --plot hard.png",
        "compare d.csv -a mine.py:agent --file d.csv",
        "compare lot.txt -a mine.py:agent --csv mine.py",
        "compare lot.txt -a mine.py:agent --csv new.png --plot ./new.png",
        "compare lot.txt -a mine.py:agent --csv new --file new",
        "compare lot.txt -a mine.py:agent --csv lot.txt/new.csv",
        "compare lot.txt -a mine.py:agent --file :memory:",
        "sweep mine.py:lot -a mine.py:agent --csv sizes.json",
        "sweep lot.txt -a mine.py:agent --curves new.png",
        "sweep plan.toml -a mine.py:agent --csv plan.toml",
        "sweep plan.toml -a mine.py:agent --csv lot.txt",
        "sweep plan.toml -a mine.py:agent --csv kept",
        "train mine.py:lot --out sizes.json",
        "train lot.txt --out lot.txt/new.json",
        "run lot.txt -a mine.py:agent --save soft.html",
        "run lot.txt -a mine.py:agent --save new.mp4",
        "carpark -a mine.py:agent --csv .",
        "play nim -a mine.py:agent -a random --save d.csv/new.gif",
    ],
)
def test_it_is_refused_and_nothing_changes(command, peaslab):
    before = set(os.listdir())
    done = peaslab(*command.split())
    assert done.code == 1 and done.err.splitlines()[-1].startswith("Error:") and not done.out
    assert set(os.listdir()) == before
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_an_earlier_output_is_replaced(peaslab):
    for episodes in (2, 3):
        assert not peaslab(
            *f"compare lot.txt -a random --csv new/o.csv --episodes {episodes}".split()
        ).code
        assert len(Path("new/o.csv").read_text().splitlines()) == episodes + 1


def test_functions_keep_data_and_results_files():
    world = LabelledData.from_file("d.csv")
    results = compare(world, [RandomAgent()], 2, file="runs.db")
    trained = train(world, QLearningAgent(), 2)
    for name in ("d.csv", "runs.db"):
        for write in (results.to_csv, trained.save):
            with pytest.raises(InputError, match="would be lost"):
                write(name)
    assert Path("d.csv").read_text() == FILES["d.csv"]
    assert load_results("runs.db").summary[0]["mean"] == results.summary[0]["mean"]


def test_an_agent_can_be_saved_again_after_it_was_loaded():
    world = GridWorld()
    for episodes in (1, 50):
        trained = train(world, QLearningAgent(), episodes)
        trained.save("agent.json")
        assert load_agent("agent.json", world).to_data() == trained.agent.to_data()


def test_a_results_file_that_another_sweep_is_creating_is_not_taken_for_a_stranger(monkeypatch):
    connect = sqlite3.connect

    def other_sweep(statement):  # it comes between our looks at the new file
        if statement == "PRAGMA user_version":
            with closing(connect("new.db", timeout=0)) as other, suppress(sqlite3.OperationalError):
                other.executescript(SCHEMA)

    def watched(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(other_sweep)
        return database

    monkeypatch.setattr(sqlite3, "connect", watched)
    assert not compare(GridWorld(), [RandomAgent()], 1, file="new.db").failures
