"""The results file: an SQLite database to which batches are committed as they finish.

Batches are filed under their cell's fingerprint. So a rerun finds just the work that still holds,
and work from other code or other settings stays in the file without ever being used.
"""

import json
import os
import sqlite3
import sys
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from peaslab.agents.isolation.fingerprints import Fingerprinter, file_digest, source_digest
from peaslab.common import InputError
from peaslab.common.files import note_input, require_input, require_writable
from peaslab.experiments.sweeps.batches import Batch, Failure
from peaslab.experiments.sweeps.cells import Cell
from peaslab.experiments.sweeps.cross_checks import CrossCheck
from peaslab.experiments.sweeps.openings import CAUSE, Opening, Replays
from peaslab.experiments.sweeps.outcomes import Outcome
from peaslab.experiments.sweeps.results import Results

APPLICATION, VERSION = int.from_bytes(b"PEAS"), 1
FLOATS = "<f8"
# A commit can take longer than a quick cell. Once commits have had a second, and this share of the
# whole time, batches wait and share one.
COMMIT_SHARE = 0.1
SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {VERSION};
CREATE TABLE IF NOT EXISTS sweeps (id INTEGER PRIMARY KEY, began TEXT, about TEXT);
CREATE TABLE IF NOT EXISTS cells (
    sweep INTEGER, position INTEGER, fingerprint TEXT, labels TEXT, seed TEXT, measures TEXT,
    episodes INTEGER, starts TEXT, failure TEXT, PRIMARY KEY (sweep, position));
CREATE TABLE IF NOT EXISTS batches (
    fingerprint TEXT, first INTEGER, sweep INTEGER, measures BLOB, curve BLOB);
CREATE TABLE IF NOT EXISTS inputs (
    fingerprint TEXT, file BLOB, digest TEXT, PRIMARY KEY (fingerprint, file, digest));
CREATE TABLE IF NOT EXISTS checks (fingerprint TEXT PRIMARY KEY, exact REAL, chancy INTEGER);
CREATE TABLE IF NOT EXISTS random_play (fingerprint TEXT PRIMARY KEY, score REAL);
CREATE TABLE IF NOT EXISTS openings (fingerprint TEXT PRIMARY KEY, opening TEXT);
CREATE INDEX IF NOT EXISTS batches_by_cell ON batches (fingerprint);
COMMIT;
"""


@contextmanager
def resume(
    path: str | Path, cells: Sequence[Cell], outcomes: Sequence[Outcome], about: dict[str, Any]
) -> Iterator[Callable[[int, Batch], None]]:
    """Fill the outcomes with what the file has, and give a function that adds a cell's batch."""
    if str(path) in ("", ":memory:"):  # SQLite's names for a database that is never saved
        raise InputError(f"file={str(path)!r} would keep nothing; name a file, or leave it out.")
    require_writable(path)
    digest, contents = Fingerprinter(), cache(file_digest)
    try:
        prints = [_fingerprint(cell, digest) for cell in cells]
    except RecursionError:
        raise InputError(
            "A world or agent holds objects that are linked too deeply to check for changes; "
            "link them by name through a dict, or leave out file."
        ) from None
    about["versions"] |= digest.libraries
    rows: list[tuple[Any, ...]] = [
        (i, prints[i], *_describe(outcome)) for i, outcome in enumerate(outcomes)
    ]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with _opened(path) as database:
        database.executescript(SCHEMA)
        replays = Replays()
        for fingerprint, cell, outcome in zip(prints, cells, outcomes, strict=True):
            query = "SELECT file, digest FROM inputs WHERE fingerprint = ?"
            inputs = database.execute(query, (fingerprint,)).fetchall()
            is_edited = any(contents(os.fsdecode(file)) != was for file, was in inputs)
            if is_edited or replays.differs(cell, _read_opening(database, fingerprint)):
                _retire(database, fingerprint)
            _read_batches(database, fingerprint, outcome)
        query = (
            "SELECT labels, seed FROM cells WHERE fingerprint IN (SELECT fingerprint FROM batches)"
        )
        known = set(database.execute(query))
        if changed := sum(row[2:4] in known and not outcomes[row[0]].done.any() for row in rows):
            why = f" Episodes came out differently this time; {CAUSE}."
            warnings.warn(
                f"{path} has results for {changed} of these cells from other code or settings; "
                "they are left there unused, and the cells are run again."
                + why
                * any(replays.verdicts.values()),
                stacklevel=6,
            )
        with database:
            insert = "INSERT INTO sweeps VALUES (NULL, datetime('now'), ?)"
            sweep = database.execute(insert, (json.dumps(about),)).lastrowid
            insert = "INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)"
            database.executemany(insert, [(sweep, *row) for row in rows])

        waiting: list[tuple[int, Batch]] = []
        began, spent = time.monotonic(), 0.0

        def commit() -> None:
            with database:
                for cell, batch in waiting:
                    _write_batch(database, sweep, cell, prints[cell], batch)
                    read = [(prints[cell], os.fsencode(f), contents(f)) for f in batch.files]
                    database.executemany("INSERT OR IGNORE INTO inputs VALUES (?, ?, ?)", read)
            waiting.clear()

        def keep(cell: int, batch: Batch) -> None:
            nonlocal spent
            waiting.append((cell, batch))
            if spent < 1 + COMMIT_SHARE * ((now := time.monotonic()) - began):
                commit()
                spent += time.monotonic() - now

        try:
            yield keep
        finally:
            commit()


def load_results(path: str | Path) -> Results:
    """The latest sweep in the results file at `path`, with nothing run.

    An unfinished cell is a failed one.
    """
    require_input(path, sys.maxsize)
    outcomes = []
    with _opened(path) as database:
        try:
            latest = "SELECT id, about FROM sweeps ORDER BY id DESC"
            sweep, about = database.execute(latest).fetchone()
            query = "SELECT * FROM cells WHERE sweep = ? ORDER BY position"
            for _, _, fingerprint, *texts in database.execute(query, (sweep,)).fetchall():
                *described, failure = (json.loads(str(text or "null")) for text in texts)
                outcomes.append(outcome := Outcome(*described))
                _read_batches(database, fingerprint, outcome)
                if not outcome.done.all():
                    error = f"Only {outcome.done.sum():,} episodes are done; run the sweep again."
                    outcome.failure = Failure(
                        *failure or (outcome.labels, outcome.seed, None, error)
                    )
            return Results(outcomes, json.loads(about))
        except (TypeError, ValueError):
            raise InputError("there is no whole sweep here; run one.", file=path) from None


@contextmanager
def _opened(path: str | Path) -> Iterator[sqlite3.Connection]:
    note_input(path)
    try:
        # A full path, since SQLite may take a name that starts with "file:" for an address.
        with closing(sqlite3.connect(Path(path).absolute(), timeout=60)) as database:
            database.execute("BEGIN")  # so that another sweep cannot create it between these looks
            application, version, pages = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "page_count")
            )
            size = Path(path).stat().st_size
            database.rollback()
            # SQLite takes a file of one byte for an empty database, and would write over it.
            if (pages or size) and application != APPLICATION:
                raise InputError("this is not a results file; give a new name.", file=path)
            if pages and version != VERSION:
                raise InputError(
                    f"these results are in format {version}, and this peaslab reads format "
                    f"{VERSION}; upgrade peaslab, or give a new name.",
                    file=path,
                )
            yield database
    except sqlite3.OperationalError as error:
        raise InputError(
            f"the results file cannot be used ({error}); see that the disk has room and the file "
            "can be written, then run again, which keeps all that was saved.",
            file=path,
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"this is not a results file ({error}); give a new name.", file=path
        ) from None


def _fingerprint(cell: Cell, digest: Fingerprinter) -> str:
    """All but the number of episodes, so that asking for more of them keeps those that are done."""
    code = digest.of_run(cell.agent, cell.world, list(cell.metrics.values()))
    training = cell.trains and (cell.train, repr(cell.curve))
    runs = cell.seed, cell.steps, training, cell.starts, list(cell.metrics)
    about = cell.labels, cell.exploring, cell.exact
    return digest.digest((source_digest(), sys.version_info[:2], code, *about, *runs))


def _retire(database: sqlite3.Connection, fingerprint: str) -> None:
    """File a cell's batches under another name, since they would not come out the same now."""
    retired = f"{fingerprint} {uuid.uuid4().hex}"
    with database:
        for table in ("cells", "batches", "inputs", "checks", "random_play", "openings"):
            update = f"UPDATE {table} SET fingerprint = ? WHERE fingerprint = ?"
            database.execute(update, (retired, fingerprint))


def _describe(outcome: Outcome) -> Iterator[str]:
    starts = [(str(state), weight) for state, weight in outcome.starts]
    return map(
        json.dumps, (outcome.labels, outcome.seed, list(outcome.columns), len(outcome.done), starts)
    )


def _write_batch(
    database: sqlite3.Connection, sweep: int | None, cell: int, fingerprint: str, batch: Batch
) -> None:
    if batch.end > batch.first:
        curve = None if batch.curve is None else batch.curve.astype(FLOATS).tobytes()
        row = fingerprint, batch.first, sweep, batch.table.astype(FLOATS).tobytes(), curve
        database.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?)", row)
    if batch.check:
        exact, chancy, random = batch.check
        database.execute("REPLACE INTO checks VALUES (?, ?, ?)", (fingerprint, exact, chancy))
        database.execute("REPLACE INTO random_play VALUES (?, ?)", (fingerprint, random))
    if batch.opening and not batch.opening.fleeting:
        insert = "INSERT OR IGNORE INTO openings VALUES (?, ?)"
        database.execute(insert, (fingerprint, json.dumps(batch.opening[:3])))
    if batch.failure:
        update = "UPDATE cells SET failure = ? WHERE sweep = ? AND position = ?"
        database.execute(update, (json.dumps(batch.failure), sweep, cell))


def _read_opening(database: sqlite3.Connection, fingerprint: str) -> Opening | None:
    query = "SELECT opening FROM openings WHERE fingerprint = ?"
    row = database.execute(query, (fingerprint,)).fetchone()
    return Opening(*json.loads(row[0])) if row else None


def _read_batches(database: sqlite3.Connection, fingerprint: str, outcome: Outcome) -> None:
    query = "SELECT first, measures, curve FROM batches WHERE fingerprint = ?"
    for first, measures, curve in database.execute(query, (fingerprint,)):
        table = np.frombuffer(measures, FLOATS).reshape(len(outcome.columns), -1)
        outcome.add(Batch(first, table, curve and np.frombuffer(curve, FLOATS)))
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'checks'").fetchone():
        query = "SELECT exact, chancy FROM checks WHERE fingerprint = ?"
        for exact, chancy in database.execute(query, (fingerprint,)):
            outcome.check = CrossCheck(exact, bool(chancy))
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'random_play'").fetchone():
        query = "SELECT score FROM random_play WHERE fingerprint = ?"
        for (score,) in database.execute(query, (fingerprint,)):
            outcome.check = outcome.check._replace(random=score)
