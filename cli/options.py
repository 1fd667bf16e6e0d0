"""The arguments and options that several commands share."""

from typing import Annotated

import typer

WorldName = Annotated[
    str,
    typer.Argument(
        metavar="WORLD", help="A name from `peaslab list`, a map file, or file.py:Name."
    ),
]
AgentName = Annotated[
    str, typer.Option("--agent", "-a", help="A name from `peaslab list`, or file.py:Name.")
]
AgentNames = Annotated[
    list[str] | None,
    typer.Option("--agent", "-a", help="A name from `peaslab list`, or file.py:Name. Repeat it."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", "-s", metavar="NAME=VALUE", help="An option of the world or an agent."),
]
Steps = Annotated[
    int | None, typer.Option(min=0, help="The most steps in an episode. Default: the world's own.")
]
Seed = Annotated[int, typer.Option(help="One seed fixes everything.")]
