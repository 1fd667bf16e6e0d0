"""The `peaslab` command: gathers the commands, and turns mistakes into one-line messages."""

import io
import logging
import sys

import typer

from peaslab.cli.commands import (
    analyzing,
    ask,
    bayes,
    comparing,
    crowds,
    demo,
    networks,
    plan,
    primes,
    prove,
    running,
    search,
    solve,
    teaching,
    worlds,
)
from peaslab.cli.output import Notes, complain
from peaslab.common import PeaslabError

EXTRAS = {"gymnasium": "gym", "pettingzoo": "gym", "sklearn": "learn", "distributed": "dask"}

app = typer.Typer(
    help="Write a world once, put any agent in it, and see how good it is and why it acted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
# In the order of the help page, which is that of a course.
for module in (
    demo,
    worlds,
    running,
    comparing,
    analyzing,
    search,
    primes,
    ask,
    prove,
    solve,
    plan,
    bayes,
    crowds,
    networks,
    teaching,
):
    app.add_typer(module.app)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe cannot take ± or × otherwise
    log = logging.getLogger("peaslab")
    log.setLevel(logging.INFO)
    log.handlers = [Notes()]
    try:
        app(arguments, prog_name="peaslab")
    except (PeaslabError, OSError) as error:
        complain(str(error))
        sys.exit(1)
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        complain(f"This needs {error.name}; install peaslab with its [{EXTRAS[error.name]}] extra.")
        sys.exit(1)
    except UnicodeDecodeError as error:
        complain(
            f"A file is not UTF-8 text ({error.reason} at byte {error.start}); save it as UTF-8."
        )
        sys.exit(1)
