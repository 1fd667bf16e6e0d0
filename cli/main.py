"""The `peaslab` command: gathers the commands, and turns mistakes into one-line messages."""

import atexit
import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from peaslab.cli.output import Notes, complain
from peaslab.common import PeaslabError
from peaslab.common.libraries import advice


class Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_types_of_flags(self, ctx)
        return super().parse_args(ctx, args)


def _hide_types_of_flags(command: Any, context: Any) -> None:
    """Typer's help writes `<bool>` after a flag, as if it took a value."""
    for parameter in command.get_params(context):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _hide_types_of_flags(inner, context)


# The modules of cli/commands/, in the order of the help page, which is that of a course. Each has
# the commands for which it alone is loaded. Any other command line loads them all.
COMMANDS = {
    "demo": "demo",
    "worlds": "list describe check",
    "running": "run",
    "comparing": "compare sweep train",
    "analyzing": "analyze average verify",
    "search": "search",
    "primes": "primes",
    "ask": "ask",
    "prove": "prove",
    "solve": "solve",
    "plan": "plan",
    "bayes": "bayes",
    "crowds": "play tournament carpark",
    "equilibrium": "equilibrium exploit",
    "networks": "confusion network",
    "teaching": "grade gradebook gradescope new",
}

app = typer.Typer(
    cls=Commands,
    help="Write a world once, put any agent in it, and see how good it is and why it acted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def app_for(command: str = "") -> typer.Typer:
    app.registered_groups.clear()
    for module in [m for m, names in COMMANDS.items() if command in names.split()] or COMMANDS:
        app.add_typer(import_module(f"peaslab.cli.commands.{module}").app)
    return app


def _start_quickly(arguments: list[str]) -> None:
    """Settings for the whole process, so they are made only when peaslab is the program."""
    gc.set_threshold(20_000)  # imports make many objects, and next to no garbage
    line = " ".join(arguments)
    if line.startswith("plan ") and "pddl" in line and ".py" not in line:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numba loads NumPy, but we use none
        # Skip the last collection. Only a user's code could need it, to close a file.
        atexit.register(gc.freeze)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"peaslab {version('peaslab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Show the version and exit.", callback=_show_version, is_eager=True
        ),
    ] = False,
) -> None:
    """The options that come before a command. Each acts through its own callback."""


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        _start_quickly(sys.argv[1:])
    command = next(iter(sys.argv[1:] if arguments is None else arguments), "")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe cannot take ± or × otherwise
    log = logging.getLogger("peaslab")
    log.setLevel(logging.INFO)
    log.handlers = [Notes()]
    try:
        app_for(command)(arguments, prog_name="peaslab")
    except (PeaslabError, OSError) as error:
        complain(str(error))
        sys.exit(1)
    except ModuleNotFoundError as error:
        if not (sentence := advice(error.name)):
            raise
        complain(sentence)
        sys.exit(1)
    except UnicodeDecodeError as error:
        complain(
            f"A file is not UTF-8 text ({error.reason} at byte {error.start}); save it as UTF-8."
        )
        sys.exit(1)
