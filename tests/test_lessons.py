"""Runs every lesson in a fresh kernel, and holds its prose to what it prints.

A number in bold must be in the output of the code cell before it.
"""

import json
import re
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "examples" / "lessons").glob("*.ipynb"))
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"

each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """The name of a kernel on this interpreter, whichever kernels the machine has."""
    folder = tmp_path / "kernels" / "lessons"
    folder.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": command, "display_name": "lessons", "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)  # so that figures are drawn inline
    return folder.name


def text_of(output):
    return output.text if output.output_type == "stream" else output.data["text/plain"]


def is_picture(output):
    data = output.get("data", {})
    return "image/png" in data or "<iframe" in data.get("text/html", "")


def numbers(pattern, text):
    return {float(found.replace(",", "")) for found in re.findall(pattern, text)}


@each_lesson
def test_lesson_runs_and_prints_what_its_prose_says(lesson, kernel, tmp_path):
    notebook = nbformat.read(lesson, as_version=4)
    NotebookClient(notebook, kernel_name=kernel, timeout=300).execute(cwd=tmp_path)

    printed, checked = "", 0
    for cell in notebook.cells:
        if cell.cell_type == "code":
            printed = "".join(text_of(output) for output in cell.outputs)
            assert "Warning" not in printed, printed
        else:
            quoted = numbers(rf"\*\*(-?{NUMBER})\*\*", cell.source)
            # "Behind by 6.4" may quote -6.4, but a minus sign in the prose must be in the output.
            found = numbers(NUMBER, printed) | numbers(f"-{NUMBER}", printed)
            assert quoted <= found, f"{cell.source}\n\nfollows\n\n{printed}"
            checked += len(quoted)
    assert checked
    assert any(is_picture(output) for cell in notebook.cells for output in cell.get("outputs", ()))


@each_lesson
def test_lesson_gives_no_answer_away_and_ends_with_exercises(lesson):
    notebook = nbformat.read(lesson, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert any(cell.source.startswith("## Predict") for cell in notebook.cells)
    assert notebook.cells[-1].source.startswith("## Exercises")


def test_the_teaching_page_lists_every_lesson():
    page = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert LESSONS
    assert re.findall(r"lessons/([\w-]+\.ipynb)", page) == [lesson.name for lesson in LESSONS]
