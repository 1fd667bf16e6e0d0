"""What course sites export, and courses whose worlds are in files of their own."""

import sys
import zipfile

import pytest

from peaslab.common import InputError
from peaslab.experiments.grading import grade
from peaslab.experiments.grading.processes import Fault
from peaslab.experiments.grading.submissions import find_submissions


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(text, dict):
            with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, content in text.items():
                    archive.writestr(member, content)
        else:
            (folder / name).write_text(text)
    return folder


def copied(submission, tmp_path):
    folder = tmp_path / "copies" / submission.label
    folder.mkdir(parents=True)
    return submission.copy_to(folder, "agent.py")


LAYOUTS = {
    "plain": {"Ann.py": "a", "Ann.pdf": "", "bob.zip": {"hw/Agent.py": "b", "hw/test.py": ""}},
    "canvas": {
        "ann_101_550001_mine.py": "a",
        "bob_LATE_102_550002_agent-1.py": "b",
        "bob_LATE_102_550003_test.py": "",
    },
    "moodle": {
        "Ann_7_assignsubmission_file_/hw.zip": {"agent.py": "a", "__MACOSX/._agent.py": ""},
        "Ann_7_assignsubmission_onlinetext_/onlinetext.html": "",
        "Bob_8_assignsubmission_file_agent.py": "b",
    },
    "blackboard": {
        "Week_1_ann_attempt_2026-10-01-09-00-00.txt": "",
        "Week_1_ann_attempt_2026-10-01-09-00-00_my_agent.py": "a",
        "Week_1_bob_attempt_2026-10-01-09-00-00_agent.py": "first try",
        "Week_1_bob_attempt_2026-10-02-09-00-00_final.py": "b",
    },
    "folders": {
        "ann/mine.py": "a",
        "ann/env/pyvenv.cfg": "",
        "ann/env/lib/agent.py": "",
        "bob/agent.py": "b",
        "bob.zip": {"agent.py": "as it was before it was unpacked"},
        "submission_metadata.yml": "",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_each_student_their_own_work(tmp_path, layout):
    found = find_submissions(write(tmp_path / "class", LAYOUTS[layout]))
    work = {each.label.lower(): copied(each, tmp_path).read_text() for each in found}
    assert work == {"ann": "a", "bob": "b"}


def test_two_students_with_one_name_are_kept_apart(tmp_path):
    write(tmp_path, {"liwei_101_550001_agent.py": "", "liwei_102_550002_agent.py": ""})
    assert [each.label for each in find_submissions(tmp_path)] == ["liwei (101)", "liwei (102)"]


def test_a_bad_archive_costs_its_student_and_stays_in_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("peaslab.experiments.grading.submissions.MAX_BYTES", 50_000)
    files = {"a.zip": "text", "b.zip": {"agent.py": "#" * 10**6}, "c.zip": {"../../agent.py": ""}}
    broken, huge, climbing = find_submissions(write(tmp_path / "class", files))
    with pytest.raises(Fault, match="cannot be unpacked"):
        copied(broken, tmp_path)
    with pytest.raises(Fault, match="It is over"):
        copied(huge, tmp_path)
    assert copied(climbing, tmp_path) == tmp_path / "copies" / "c" / "agent.py"
    with pytest.raises(InputError, match="Unpack"):
        find_submissions(tmp_path / "class" / "c.zip")


COURSE = {
    "lamp_parts.py": "import enum\nSwitch = enum.Enum('Switch', 'ON OFF')",
    "lamp_world/__init__.py": """
from typing import NamedTuple
from lamp_parts import Switch
from peaslab.environments import Environment
class Room(NamedTuple):
    dark: bool
class Lamp(Environment):
    actions = tuple(Switch)
    def start(self): return Room(True)
    def transition(self, state, action): return Room(action is Switch.OFF)
    def reward(self, state, action, after): return 1 - after.dark
""",
    "lamp_answer.py": "from lamp_parts import Switch\ndef agent(room): return Switch.ON",
    "assignment.py": """
import lamp_answer
from lamp_world import Lamp
from peaslab.experiments.grading import Assignment, within
assignment = Assignment("Lamp", Lamp(), [within(0, points=1)], seeds=1, steps=3, rules=RULES)
""",
    "class/imports.py": "from lamp_world import Room, Switch\n"
    "def agent(room): return isinstance(room, Room) and Switch.ON",
    "class/stale/agent.py": "from lamp_world import Switch\ndef agent(room): return Switch.ON",
    "class/stale/lamp_world.py": "raise Exception('last year')",
    "class/copies.py": "from lamp_answer import agent",
}


@pytest.mark.parametrize("rules", [False, True])
def test_a_world_in_its_own_files_reaches_students_and_the_solution_does_not(
    tmp_path, monkeypatch, rules
):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    write(tmp_path, {name: text.replace("RULES", str(rules)) for name, text in COURSE.items()})
    try:
        grades = grade(tmp_path / "assignment.py", tmp_path / "class")
    finally:
        for name in ("lamp_parts", "lamp_world", "lamp_answer"):
            sys.modules.pop(name, None)
    assert [(r.student, r.score) for r in grades.results] == [
        ("copies", 0),
        ("imports", 1),
        ("stale", 1),
    ]
    assert "No module named 'lamp_answer'" in grades["copies"].problem
