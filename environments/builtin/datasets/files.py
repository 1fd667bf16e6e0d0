"""Reading labelled examples from a table of text, or from a NumPy archive of images."""

import csv
import io
import math
import re
import zipfile
import zlib
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from peaslab.common import InputError, brief, suggest
from peaslab.common.text import listing

MAX_BYTES = 500_000_000  # of a table, or of an archive once it is unpacked
MAX_COLUMNS = 5000
MAX_WORDS = 50  # in a column of text, each of which becomes a column of 0s and 1s
GAPS = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "-", "–", "—"})
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}", re.ASCII)
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_ROW_NAME = re.compile(r"(.+[ _])?id|index|row|rownames|no\.?|#|unnamed: 0", re.IGNORECASE)

Found = tuple[Any, Any, dict[str, Any]]  # inputs, labels, and the options that the file implies


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_examples(path: str | PathLike[str], label: str | int, ignore: Any, gaps: bool) -> Found:
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"it is over {MAX_BYTES:,} bytes; take a sample of its rows.")
        if Path(path).suffix.lower() == ".npz":
            return _read_archive(path)
        return read_table(Path(path).read_text(encoding="utf-8-sig"), label, ignore, gaps)
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text; save it as CSV UTF-8.", file=path) from None
    except InputError as error:
        raise InputError(error.message, file=path, line=error.line, column=error.column) from None


def read_table(text: str, label: str | int = -1, ignore: Any = (), gaps: bool = False) -> Found:
    """Columns of numbers stay as they are. A column of words becomes a column for each word.

    >>> read_table("size;colour;ripe\\n1,5;red;yes\\n2;green;no")
    (array([[1.5, 0. , 1. ], [2. , 1. , 0. ]]), ['yes', 'no'],
     {'names': ['size', 'colour_green', 'colour_red']})
    """
    header, lines = _split_header(_lines(normalize("NFKC", text).replace("−", "-")))
    target = _find_column(label, header)
    unwanted = [ignore] if isinstance(ignore, str | int) else ignore
    skipped = {target, *(_find_column(column, header) for column in unwanted)}
    columns: list[tuple[str, list[float]]] = []
    for i, name in enumerate(header):
        if i not in skipped and not _is_row_number(name, i, lines):
            columns += _input_columns(name, i, lines, gaps)
    if not 1 <= len(columns) <= MAX_COLUMNS:
        raise InputError(f"it needs 1 to {MAX_COLUMNS:,} columns of inputs beside the label.")
    names, values = zip(*columns, strict=True)
    return np.array(values).T, _labels(target, lines), {"names": list(names)}


def _lines(text: str) -> list[Line]:
    """The rows of the table, by whichever separator cuts the most lines into equal parts."""

    def cut(text: str, separator: str) -> list[Line]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            lines = [Line(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise InputError(f"this is not a table ({error}).", line=reader.line_num) from None
        return [line for line in lines if any(line.cells) and not line.cells[0].startswith("# ")]

    def agreement(separator: str) -> float:
        widths = Counter(len(line.cells) for line in cut(text[:100_000], separator))
        most = max((count for width, count in widths.items() if width > 1), default=0)
        # Commas and spaces also turn up inside cells, so the others win a near tie.
        return most * {",": 0.7, " ": 0.4}.get(separator, 1)

    lines = cut(text, max("\t;|, ", key=agreement))
    filled = [sum(map(bool, line.cells)) for line in lines]
    if max(filled, default=0) < 2:
        raise InputError("there is no table here; give rows of inputs, each with its label.")
    lines = lines[next(i for i, count in enumerate(filled) if count > 1) :]  # past any title
    width = Counter(len(line.cells) for line in lines).most_common(1)[0][0]
    while len(lines[0].cells) < width - 1 and not any(map(_NUMBER.fullmatch, lines[0].cells)):
        del lines[0]  # a title with a separator in it
    if len(lines[0].cells) == width - 1 and not any(map(_NUMBER.fullmatch, lines[0].cells)):
        lines[0].cells.insert(0, "")  # R's write.table puts no name over its row names
    used = sorted({i for line in lines for i, cell in enumerate(line.cells) if cell})
    for line in lines:
        if len(line.cells) <= min(used[-1], width - 1) or any(line.cells[width:]):
            message = f"this row has {len(line.cells)} cells, and most have {width}; mend it."
            raise InputError(message, line=line.number)
    *others, last = (line.cells[used[0]] for line in lines)
    if _SUMMARY.fullmatch(last) and last not in others:
        message = f"the row {brief(last)} sums up the others, and is no example; delete it."
        raise InputError(message, line=lines[-1].number)
    return [Line(line.number, [line.cells[i] for i in used]) for line in lines]


def _split_header(lines: list[Line]) -> tuple[list[str], list[Line]]:
    """The first row names the columns if it has words over numbers, or only words of its own."""
    first, rest = lines[0].cells, lines[1:]
    if not rest:
        raise InputError("there is only one row; give several examples of each label.")
    words = [i for i, cell in enumerate(first) if not _NUMBER.fullmatch(cell) and not _is_gap(cell)]
    below = {i: [line.cells[i] for line in rest if line.cells != first] for i in words}
    # One word among a row of numbers is a slip in the data, unless the numbers count the columns.
    numbers = [cell for cell in first if _NUMBER.fullmatch(cell)]
    counting = len(numbers) > 3 and numbers == [str(i) for i in range(len(numbers))]
    over_numbers = sum(_is_numeric(cells[:1000]) for cells in below.values())
    unique = len(words) > 1 and all(first[i] not in below[i] for i in words)
    if counting or over_numbers + unique > len(numbers):
        # A column with no name under a header is the row numbers that pandas and R write.
        keep = slice(0 if first[0] else 1, None)
        rows = [Line(line.number, line.cells[keep]) for line in rest if line.cells != first]
        if not rows:
            raise InputError("there is only a header; give several examples of each label.")
        return first[keep], rows
    return [f"x{i + 1}" for i in range(len(first))], lines


def _find_column(column: Any, header: list[str]) -> int:
    folded = [name.casefold() for name in header]
    if isinstance(column, int) and -len(header) <= column < len(header):
        return column % len(header)
    if isinstance(column, str) and folded.count(column.casefold()) == 1:
        return folded.index(column.casefold())
    raise InputError(
        f"there is no single column {brief(column)}{suggest(column, header)}; give a number from 0 "
        f"to {len(header) - 1}, or one of {listing(header)}."
    )


def _is_row_number(name: str, i: int, lines: list[Line]) -> bool:
    """Tables are often sorted by label, and then a column of row numbers gives the answers away."""
    cells = [line.cells[i] for line in lines]
    if _ROW_NAME.fullmatch(name):
        return len(set(cells)) == len(cells)
    unnamed_and_first = (name, i) == ("x1", 0) and len(lines[0].cells) > 2 and len(cells) > 10
    counts = (cells == [str(n) for n in range(first, first + len(cells))] for first in (0, 1))
    return unnamed_and_first and any(counts)


def _input_columns(
    name: str, i: int, lines: list[Line], gaps: bool
) -> list[tuple[str, list[float]]]:
    cells = [line.cells[i] for line in lines]
    if not gaps:
        _refuse_gaps(i, lines, "fill it in, or use missing='drop' or missing='median'")
    if _is_numeric(cells):
        return [(name, _numbers(i, lines))]
    words = [None if _is_gap(cell) else _folded(cell) for cell in cells]
    known = sorted(set(words) - {None})  # type: ignore[type-var]
    if len(known) > MAX_WORDS or len(known) == len(cells) > 10 or any(map(_is_amount, known)):
        raise InputError(
            f"the column {brief(name)} holds text such as {brief(known[0])}, which is not plain "
            f"numbers or a few categories; mend it, or leave it out with ignore={name!r}."
        )
    return [
        (f"{name}_{word}", [math.nan if cell is None else float(cell == word) for cell in words])
        for word in known
    ]


def _numbers(i: int, lines: list[Line]) -> list[float]:
    commas = [line for line in lines if "," in line.cells[i]]
    points = any("." in line.cells[i] for line in lines)
    if commas and (points or all(_THOUSANDS.fullmatch(line.cells[i]) for line in commas)):
        cell = brief(commas[0].cells[i])
        message = f"the comma in {cell} may mark decimals or thousands; write it like 1234.5."
        raise InputError(message, line=commas[0].number, column=i + 1)
    values = []
    for number, cells in lines:
        value = float(cells[i].replace(",", ".")) if _NUMBER.fullmatch(cells[i]) else math.nan
        if not math.isfinite(value) and not _is_gap(cells[i]):
            message = f"{brief(cells[i])} is not a number, as the rest of its column are; mend it."
            raise InputError(message, line=number, column=i + 1)
        values.append(value)
    return values


def _labels(i: int, lines: list[Line]) -> list[Any]:
    _refuse_gaps(i, lines, "give the row a label, or delete it")
    cells = [line.cells[i] for line in lines]
    if all(map(_NUMBER.fullmatch, cells)):
        return _numbers(i, lines)
    # "Yes" and "yes" are one label, spelled as it most often is.
    spellings = {_folded(cell): cell for cell, _ in reversed(Counter(cells).most_common())}
    return [spellings[_folded(cell)] for cell in cells]


def _refuse_gaps(i: int, lines: list[Line], mend: str) -> None:
    gaps = {cell for cell in {line.cells[i] for line in lines} if _is_gap(cell)}
    for line in lines if gaps else ():
        if line.cells[i] in gaps:
            raise InputError(f"a value is missing; {mend}.", line=line.number, column=i + 1)


def _folded(cell: str) -> str:
    return " ".join(cell.casefold().rstrip(".\0").split())


def _is_gap(cell: str) -> bool:
    return cell.casefold() in GAPS


def _is_amount(cell: Any) -> bool:
    """Whether text is a number in a form that is not read, such as "$1,200" or "15 %"."""
    return bool(re.fullmatch(r"[-−($€£ ]*\d[\d.,'’\s]*[%$€£)]?", cell)) and not cell.isdigit()


def _is_numeric(cells: list[str]) -> bool:
    present = [cell for cell in cells if not _is_gap(cell)]
    return sum(map(bool, map(_NUMBER.fullmatch, present))) > len(present) / 2


def _read_archive(path: str | PathLike[str]) -> Found:
    """The file's own split is kept. Its validation images, if any, are left unused."""
    wanted = ("train_images", "train_labels", "test_images", "test_labels")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_BYTES:
            with np.load(path, allow_pickle=False) as arrays:
                inputs, labels, *test = (arrays[name] for name in wanted)
            return inputs, labels, {"test": tuple(test)}
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, MemoryError):
        raise InputError(f"this is not an archive of the arrays {', '.join(wanted)}.") from None
    raise InputError(f"it unpacks to over {MAX_BYTES:,} bytes; use fewer or smaller images.")
