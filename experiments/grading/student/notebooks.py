"""Running the code cells of a Jupyter notebook as a module."""

import __future__

import ast
import json
import linecache
import re
import sys
from pathlib import Path
from types import CodeType, ModuleType

from peaslab.agents.isolation.loading import folder_at
from peaslab.common import AgentError
from peaslab.common.files import read_text
from peaslab.experiments.grading.student.explaining import Forbidden, explain
from peaslab.experiments.grading.student.forbidding import Bans

# A line for Jupyter and not for Python: %matplotlib, !pip install, files = !ls, or len?
MAGIC = re.compile(r"(?m)^([ \t]*)(?:(?:\w+ *= *)?[%!][%\w./].*|\?*[\w.]+\?+[ \t]*)$")
TIMED = re.compile(r"(?m)^([ \t]*)%time +")
IN_PYTHON = ("%%time", "%%timeit", "%%capture", "%%prun")  # cell magics whose body is Python
COLAB = re.compile(r"(?m)^(?:from|import) +google(?:\.| +import +)colab\b")
ONLY_IN_COLAB = (ImportError, NameError, OSError)  # its modules, the names from them, its folders


def load_notebook(file: Path, guard: Bans) -> tuple[ModuleType, list[str]]:
    """The module, and what went wrong in each cell that failed.

    A cell that fails does not stop the later ones, as it does not for a student who runs them by
    hand. So an experiment that was left in the notebook costs no marks, even one with a banned
    module, since its cell stops there.

    In a notebook from Google Colab, a statement that works only there is skipped, and the rest of
    its cell still runs.
    """
    folder, faults = folder_at(str(file.parent)), []
    module = sys.modules["notebook_handed_in"] = ModuleType("notebook_handed_in")
    vars(module).update(__file__=str(file), __package__=folder.package, display=print)
    folder.adopt(module)
    cells = _cells(file)
    excused = ONLY_IN_COLAB if any(map(COLAB.search, cells)) else ()
    for number, source in enumerate(cells, start=1):
        earlier = guard.caught  # which the student's code caught, and went on
        try:
            for statement in _statements(source, f"{file}, code cell {number}"):
                try:
                    exec(statement, vars(module))
                except excused as error:
                    faults.append(f"Part of code cell {number} was skipped. {explain(error)}")
                    print(faults[-1])
        except (Exception, SystemExit, Forbidden) as error:
            if error is guard.caught and not earlier:
                guard.pardon()
            faults.append(f"Code cell {number} failed. {explain(error)}")
            print(faults[-1])
    return module, faults


def _cells(file: Path) -> list[str]:
    try:
        cells = json.loads(read_text(file))["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise AgentError(f"{file.name} is not a notebook; save it again from Jupyter.") from None


def _statements(source: str, name: str) -> list[CodeType]:
    first, _, body = source.lstrip().partition("\n")
    magic, *arguments = first.split() or [""]
    if magic in ("%%writefile", "%%file") and arguments:
        with open(arguments[-1], "a" if "-a" in arguments else "w", encoding="utf-8") as file:
            file.write(body + "\n")
    if magic.startswith("%%") and magic not in IN_PYTHON:
        source = ""
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    try:
        return _compiled(source, name)
    except SyntaxError:
        return _compiled(MAGIC.sub(r"\1pass", TIMED.sub(r"\1", source)), name)


def _compiled(source: str, name: str) -> list[CodeType]:
    """Each statement by itself. `from __future__ import annotations` holds for those after it."""
    codes, flags = list[CodeType](), 0
    for statement in ast.parse(source, name).body:
        codes.append(compile(ast.Module([statement], []), name, "exec", flags))
        flags = codes[-1].co_flags & __future__.annotations.compiler_flag
    return codes
