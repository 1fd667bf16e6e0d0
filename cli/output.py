"""What the commands print. Text from users is never taken as markup or as terminal codes."""

import json
import logging
import math
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from typing import Annotated, Any

import typer

from peaslab.common.text import printable, table

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def say(text: object = "") -> None:
    typer.echo(printable(text))


def heading(text: object) -> None:
    typer.secho(printable(text), bold=True)


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    first, _, rest = table(header, rows).partition("\n")
    heading(first)
    say(rest)


def complain(text: str) -> None:
    typer.echo(f"Error: {printable(text)}", err=True)


class Notes(logging.Handler):
    """Prints what the library remarks on, such as how it read a file. Each remark is made once."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (remark := record.getMessage()) not in self.said:
            self.said.add(remark)
            typer.echo(printable(remark), err=True)


def say_json(result: object) -> None:
    json.dump(_as_json(result), sys.stdout, indent=2, allow_nan=False)
    print()


def _as_json(value: Any) -> Any:
    """Records become objects, collections become arrays, and anything else becomes its text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "_asdict"):
        return _as_json(value._asdict())
    if is_dataclass(value):
        return {field.name: _as_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, Set):
        return [_as_json(item) for item in sorted(value, key=repr)]
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return _as_json(value.tolist()) if hasattr(value, "tolist") else str(value)
