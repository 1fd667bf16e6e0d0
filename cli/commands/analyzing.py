"""`peaslab analyze`: what kind of world is this, and how far from rational is this agent?"""

from typing import Annotated

import typer

from peaslab.cli.options import AgentNames, Settings, Steps, WorldName
from peaslab.cli.output import Json, say, say_json

app = typer.Typer()


@app.command()
def analyze(
    world: WorldName,
    agent: AgentNames = None,
    settings: Settings = None,
    steps: Steps = None,
    no_limit: Annotated[bool, typer.Option("--no-limit", help="Have no step limit.")] = False,
    max_states: Annotated[int, typer.Option(min=1, help="The most states to list.")] = 100_000,
    as_json: Json = False,
) -> None:
    """Compute a world's properties, best score and faults, and each agent's exact score."""
    from peaslab.experiments import catalog, exact
    from peaslab.experiments.running import loop

    made, team = catalog.make_all(world, agent or [], settings or ())
    steps = loop.step_limit(made, "auto" if steps is None else steps)
    report = exact.analyze(made, team, None if no_limit else steps, max_states=max_states)
    (say_json if as_json else say)(report)
