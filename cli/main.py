"""The `peaslab` command: finds a command's module, and turns mistakes into one-line messages."""

import atexit
import gc
import io
import logging
import sys
from importlib import import_module

import click

from peaslab.cli.mistakes import show_exception
from peaslab.cli.output import Notes, complain
from peaslab.common import PeaslabError, suggest
from peaslab.common.libraries import advice

# The modules of cli/commands/ with their commands, in the order of a course and of the help page.
MODULES = {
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
COMMANDS = {name: module for module, names in MODULES.items() for name in names.split()}


class Commands(click.Group):
    """Imports a command only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command:
        if name not in COMMANDS:
            ctx.fail(
                f"There is no command {name!r}{suggest(name, [*COMMANDS, '--help', '--version'])}."
            )
        found = vars(import_module(f"peaslab.cli.commands.{COMMANDS[name]}")).values()
        return next(each for each in found if isinstance(each, click.Command) and each.name == name)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="peaslab", message="peaslab %(version)s")
def peaslab() -> None:
    """Write a world once, put any agent in it, and see how good it is and why it acted.

    To start, try `peaslab demo`. `peaslab COMMAND --help` explains one command.
    """


def _set_up_process() -> None:
    """Settings for the whole process, so they are made only when peaslab is the program."""
    sys.excepthook = show_exception
    gc.set_threshold(100_000)  # imports make many objects, and next to no garbage
    gc.freeze()  # which hides all that there is so far from the collector
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    """Python's last collection takes a fifth of a short command, and most often has no effect.

    Only a user's code could need it, as to close a file that was left open.
    """
    from peaslab.agents.isolation.ownership import has_users_modules

    if has_users_modules():
        gc.unfreeze()
    else:
        gc.freeze()


def _status(arguments: list[str] | None) -> int:
    """Run a command, and give the status that the program should exit with."""
    try:
        return peaslab(arguments, prog_name="peaslab", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
        return 2
    except click.UsageError as error:
        see = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
        complain(" ".join(error.format_message().split()) + see)
        return 2
    except click.Abort as error:
        if not isinstance(error.__context__, EOFError):
            return 130  # what a shell expects after Ctrl-C
        complain("The input ended before the command had finished.")
    except (PeaslabError, OSError) as error:
        complain(error)
    except ModuleNotFoundError as error:
        if not (sentence := advice(error.name)):
            raise
        complain(sentence)
    except UnicodeDecodeError as error:
        complain(
            f"A file is not UTF-8 text ({error.reason} at byte {error.start}); save it as UTF-8."
        )
    return 1


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        _set_up_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe cannot take ± or × otherwise
    log = logging.getLogger("peaslab")
    log.setLevel(logging.INFO)
    log.handlers = [Notes()]
    sys.exit(_status(arguments))
