"""Running a page's examples, to put the replays and figures that they make into the page.

Whatever a block saves as HTML or PNG, or draws, is shown under it. So is the value of
`<!-- show: expression -->`, a line that GitHub hides, which may be an episode, a replay or a plot.
tests/test_docs.py checks the examples; this only runs them, and only as far as it must.
"""

import contextlib
import doctest
import io
import re
import shlex
import shutil
import sys
import tempfile
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib import pyplot

from peaslab.cli.main import main

BLOCK = re.compile(
    r'^```(?P<language>\w*)(?: title="(?P<title>.+?)")?\n(?P<code>.*?)^```$'
    r"|^<!-- show: (?P<shown>.*?) -->$",
    re.MULTILINE | re.DOTALL,
)
DRAWS = re.compile(r"\.(html|png)\b|\bplot\w*\(")
TAGS = {
    ".html": '<iframe class="replay" src="{0}" title="{1}" loading="lazy" sandbox="allow-scripts">'
    "</iframe>",
    ".png": '<p><img class="figure" src="{0}" alt="{1}, as the code above draws it"></p>',
}


def illustrate(page: Path) -> None:
    """Rewrite a copy of a page. What it shows goes in a folder beside it."""
    text = page.read_text(encoding="utf-8")
    blocks = list(BLOCK.finditer(text))
    while blocks and not _draws(blocks[-1]):
        blocks.pop()
    pyplot.switch_backend("Agg")
    pieces, end = [], 0
    with _sandbox() as names:
        for number, block in enumerate(blocks):
            try:
                made = _made_by(block, names)
            except Exception as error:
                error.add_note(f"in this example of {page.name}:\n{block[0]}")
                raise
            pieces.append(text[end : (end := block.end())])
            for file in made:
                address = f"media/{page.stem}-{number}-{file.name}"
                (page.parent / "media").mkdir(exist_ok=True)
                shutil.copy(file, page.parent / address)
                pieces.append("\n\n" + TAGS[file.suffix].format(address, file.name))
    page.write_text("".join(pieces) + text[end:], encoding="utf-8")


def _draws(block: re.Match[str]) -> bool:
    runs = block["language"] in ("python", "pycon", "console") and not block["title"]
    return bool(block["shown"] or (runs and DRAWS.search(block["code"])))


@contextlib.contextmanager
def _sandbox() -> Iterator[dict[str, Any]]:
    """An empty folder and a new `__main__`, with nothing printed."""
    ours, script = sys.modules["__main__"], types.ModuleType("__main__")
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        sys.modules["__main__"] = script
        try:
            yield vars(script)
        finally:
            sys.modules["__main__"] = ours


def _made_by(block: re.Match[str], names: dict[str, Any]) -> list[Path]:
    before = _saved()
    _run(block, names)
    made = [file for file, time in _saved().items() if before.get(file) != time]
    saved_figures = sum(file.suffix == ".png" for file in made)
    for number in pyplot.get_fignums()[saved_figures:]:
        made.append(Path(f"figure-{number}.png"))
        pyplot.figure(number).savefig(made[-1], dpi=120, bbox_inches="tight")
    pyplot.close("all")
    return made if _draws(block) else []


def _saved() -> dict[Path, int]:
    files = sorted(file for file in Path().iterdir() if file.suffix in TAGS)
    return {file: file.stat().st_mtime_ns for file in files}


def _run(block: re.Match[str], names: dict[str, Any]) -> None:
    language, code = block["language"], block["code"]
    if block["shown"]:
        if hasattr(value := eval(block["shown"], names), "save"):
            value.save("shown.html")
    elif block["title"]:
        Path(block["title"]).parent.mkdir(parents=True, exist_ok=True)
        Path(block["title"]).write_text(code, encoding="utf-8")
    elif language == "python":
        exec(code, names)
    elif language == "pycon":
        for example in doctest.DocTestParser().get_examples(code):
            with contextlib.suppress(*[Exception] if example.exc_msg else []):
                exec(example.source, names)
    elif language == "console":
        for command in re.findall(r"^\$ peaslab (.*)$", code, re.MULTILINE):
            with contextlib.suppress(SystemExit):
                main(shlex.split(command, comments=True))
