"""`peaslab compare`: who does better?"""

from typing import Annotated

import typer

from peaslab.cli.options import AgentNames, Seed, Settings, Steps, WorldName
from peaslab.cli.output import Json, say, say_json

app = typer.Typer()


@app.command()
def compare(
    world: WorldName,
    agent: AgentNames = None,
    settings: Settings = None,
    episodes: Annotated[int, typer.Option(min=1, help="Episodes for each agent.")] = 200,
    steps: Steps = 100,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score agents on the same starts and the same luck, with 95% intervals."""
    from peaslab.experiments import catalog, comparing

    names = agent or list(catalog.agent_names(catalog.make_all(world, [], settings or ())[0]))
    made, team = catalog.make_all(world, names, settings or ())
    if not agent:
        team = {n: a for n, a in team.items() if not hasattr(a, "learn") and not hasattr(a, "fit")}
    results = comparing.compare(made, team, episodes, steps, seed)
    if as_json:
        say_json({"summary": results.summary, "differences": results.differences})
    else:
        say(results)
