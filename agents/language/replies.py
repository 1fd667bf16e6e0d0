"""The file that keeps a model's replies, and the counts of what each agent has used.

It is SQLite, so processes that share an agent also share its replies and its limit on calls.
"""

import sqlite3
import tempfile
import uuid
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from peaslab.common import BudgetError, InputError
from peaslab.common.files import FileName, require_writable

MARK = int.from_bytes(b"PEAR")  # SQLite's application_id, which tells this file from others
_TABLES = (
    "replies (key TEXT PRIMARY KEY, model TEXT, prompt TEXT, reply TEXT)",
    "calls (owner TEXT PRIMARY KEY, made INTEGER)",
    "decisions (owner TEXT, key TEXT, malformed INTEGER, fell_back INTEGER, "
    "PRIMARY KEY (owner, key))",
)


class Usage(NamedTuple):
    """What an agent has done in all its episodes. A step that is played again counts once."""

    decisions: int
    calls: int  # of the model; the other replies came from the file
    malformed: int  # replies that named no single legal action
    fallbacks: int  # decisions in which every reply was malformed


class ReplyFile:
    """One agent's view of the file. With no `path`, the file lasts as long as this object."""

    __shared__ = True

    def __init__(self, path: FileName | None, max_calls: int) -> None:
        self.max_calls, self.chosen = max_calls, path and Path(path).absolute()
        if self.chosen:
            require_writable(self.chosen)
        else:
            weakref.finalize(self, self.path.unlink, missing_ok=True)
        _ = self.owner, self.path  # settled now, so that every process gets the same

    # A sweep's fingerprint leaves out cached properties, so a new agent can resume an old sweep.

    @cached_property
    def owner(self) -> str:
        return uuid.uuid4().hex

    @cached_property
    def path(self) -> Path:
        return Path(self.chosen or Path(tempfile.gettempdir(), f"peaslab-{self.owner}.db"))

    def find(self, key: str) -> str | None:
        """The reply that is kept. If there is none, a call is counted, or `BudgetError` raised."""
        with self._open() as file:
            for (reply,) in file.execute("SELECT reply FROM replies WHERE key = ?", [key]):
                return str(reply)
            if (made := self._calls(file)) >= self.max_calls:
                raise BudgetError("The language model", self.max_calls, "calls", "max_calls")
            file.execute("REPLACE INTO calls VALUES (?, ?)", [self.owner, made + 1])
        return None

    def keep(self, key: str, model: str, prompt: str, reply: str) -> str:
        """The reply that stands, which is another process's if that one was quicker."""
        texts = [text.encode(errors="replace").decode() for text in (model, prompt, reply)]
        with self._open() as file:
            file.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?)", [key, *texts])
            return str(file.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone()[0])

    def count(self, key: str, malformed: int, fell_back: bool) -> None:
        with self._open() as file:
            row = self.owner, key, malformed, fell_back
            file.execute("REPLACE INTO decisions VALUES (?, ?, ?, ?)", row)

    def usage(self) -> Usage:
        query = "SELECT count(*), total(malformed), total(fell_back) FROM decisions WHERE owner = ?"
        with self._open() as file:
            decisions, malformed, fallbacks = file.execute(query, [self.owner]).fetchone()
            return Usage(decisions, self._calls(file), int(malformed), int(fallbacks))

    def _calls(self, file: Any) -> int:
        query = "SELECT total(made) FROM calls WHERE owner = ?"
        return int(file.execute(query, [self.owner]).fetchone()[0])

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """One transaction, during which no other process can write."""
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(mode=0o666 if self.chosen else 0o600)
        try:
            with (
                closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as file,
                file,
            ):
                file.execute("BEGIN IMMEDIATE")
                if file.execute("PRAGMA application_id").fetchone()[0] != MARK:
                    if self.path.stat().st_size:
                        raise sqlite3.DatabaseError("it holds something else")
                    file.execute(f"PRAGMA application_id = {MARK}")
                    for table in _TABLES:
                        file.execute(f"CREATE TABLE {table}")
                yield file
        except sqlite3.DatabaseError as error:
            message = f"replies cannot be kept here ({error}); give cache= another name."
            raise InputError(message, file=self.path) from None
