"""`peaslab equilibrium` and `exploit`: solving a game, and testing the agents in one."""

from pathlib import Path
from typing import Annotated

import typer

from peaslab.cli.options import AgentNames, Settings
from peaslab.cli.output import Json, say, say_json, say_table
from peaslab.common import InputError
from peaslab.common.files import reserving
from peaslab.common.text import number

app = typer.Typer()

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="kuhn, leduc, matrix, or file.py:Name.")
]
Rounds = Annotated[int | None, typer.Option(min=0, help="The most rounds. Default: no limit.")]


@app.command()
def equilibrium(
    game: GameName,
    settings: Settings = None,
    method: Annotated[str | None, typer.Option(help="cfr+, cfr, lp or support.")] = None,
    tolerance: Annotated[float | None, typer.Option(help="The exploitability to reach.")] = None,
    iterations: Annotated[int | None, typer.Option(min=1, help="Stop CFR after so many.")] = None,
    every: Annotated[bool, typer.Option("--all", help="List all of a matrix game's.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Show even a long strategy.")] = False,
    steps: Rounds = None,
    max_nodes: Annotated[int, typer.Option(min=1, help="The most nodes to list.")] = 2_000_000,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Save the agent in this .json file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find a Nash equilibrium of a matrix game, or of a zero-sum game for two."""
    from peaslab.agents.storage import save_agent
    from peaslab.experiments import catalog
    from peaslab.experiments.exact import equilibria

    if every and any(option is not None for option in (method, tolerance, iterations, steps, out)):
        raise InputError("--all takes no --method, --tolerance, --iterations, --steps or --out.")
    if out and out.suffix.lower() != ".json":
        raise InputError(f"--agent could not read a saved agent called {out}; end it in .json.")
    with reserving(out):
        world, _ = catalog.make_all(game, [], settings or ())
        if every:
            found = equilibria.equilibria(world, max_nodes=max_nodes)
        else:
            found = [
                equilibria.equilibrium(
                    world, steps, method=method, tolerance=tolerance, iterations=iterations,
                    max_nodes=max_nodes,
                )
            ]  # fmt: skip
    if out:
        save_agent(found[0].agent, out, world)
    if as_json:
        say_json([one.to_data() for one in found] if every else found[0].to_data())
        return
    say("\n\n".join(one.describe(full) for one in found))
    if out:
        say(f"Saved as {out}, which --agent takes.")


@app.command()
def exploit(
    game: GameName,
    agent: AgentNames = None,
    settings: Settings = None,
    steps: Rounds = None,
    max_states: Annotated[int, typer.Option(min=1, help="The most states to list.")] = 1_000_000,
    as_json: Json = False,
) -> None:
    """Compute what each player could gain by a best response. Give one --agent, or one a seat."""
    from peaslab.experiments import catalog
    from peaslab.experiments.exact import equilibria

    names = agent or ["random"]
    world, team = catalog.make_all(game, names, settings or ())
    agents = [team[name] for name in names] if len(names) > 1 else team[names[0]]
    found = equilibria.best_responses(world, agents, steps, max_states)
    header = "player", "score", "best response", "gain"
    rows = [(str(player), score, best, best - score) for player, (score, best) in found.items()]
    mean = equilibria.mean_gain(found)
    if as_json:
        players = [dict(zip(header, row, strict=True)) for row in rows]
        say_json({"players": players, "exploitability": mean})
    else:
        say_table(header, rows)
        say(f"Exploitability, the mean gain: {number(mean)}.")
