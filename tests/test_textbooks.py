"""The table of textbook chapters names what exists, and leaves out no lesson or assignment.

test_docs.py checks that its links lead somewhere.
"""

import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "textbooks.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", sorted(set(re.findall(r"`(\w+(?:\.\w+)+)`", PAGE))))
def test_each_name_can_be_imported(name):
    assert pkgutil.resolve_name(f"peaslab.{name}") is not None


def test_every_lesson_and_assignment_is_under_a_chapter():
    lessons = list(ROOT.glob("examples/lessons/*.ipynb"))
    assignments = [path.parent for path in ROOT.glob("examples/assignments/*/assignment.py")]
    assert lessons
    assert assignments
    links = [f"(../{path.relative_to(ROOT).as_posix()})" for path in lessons + assignments]
    assert [link for link in links if link not in PAGE] == []
