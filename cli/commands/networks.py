"""`peaslab confusion` and `network`: which rows does an agent get wrong, and what is inside it?"""

from pathlib import Path
from typing import Annotated

import typer

from peaslab.cli.options import AgentName, Seed, Settings, WorldName
from peaslab.cli.output import Json, say, say_json
from peaslab.common import InputError
from peaslab.common.files import reserving

app = typer.Typer()


@app.command()
def confusion(
    data: Annotated[str, typer.Argument(help="A .csv, .tsv or .npz file, or file.py:Name.")],
    agent: AgentName = "classifier",
    settings: Settings = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Show an agent each test row of labelled data, and count its answers against the truth."""
    from peaslab.experiments import catalog
    from peaslab.experiments.running.confusion import confusion as count_answers

    world, team = catalog.make_all(data, [agent], settings or ())
    found = count_answers(world, team[agent], seed)
    if as_json:
        say_json(vars(found) | {"accuracy": found.accuracy})
    else:
        say(found)


@app.command()
def network(
    world: WorldName,
    agent: Annotated[str, typer.Argument(help="A .json file that `peaslab train` saved.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A .png, .pdf or .svg file.")] = Path(
        "network.png"
    ),
    settings: Settings = None,
) -> None:
    """Draw the network of a trained or evolved agent."""
    from matplotlib.figure import Figure

    from peaslab.experiments import catalog
    from peaslab.views.networks import plot_network
    from peaslab.views.plots import require_image, save_figure

    require_image(out)
    with reserving(out):
        made = catalog.make_all(world, [agent], settings or ())[1][agent]
    if not hasattr(getattr(made, "network", None), "links"):
        raise InputError(f"{agent} has no network; train neat, deep-q, imitation or classifier.")
    unnamed = [f"x{i + 1}" for i in range(made.network.sizes[0])]
    names = getattr(made.features, "names", unnamed)
    figure = Figure((8, min(max(0.2 * max(made.network.sizes), 4.5), 16)), layout="constrained")
    plot_network(made.network.links(), names, made.actions, ax=figure.gca())
    save_figure(figure, out, dpi=150)
    say(f"Drew {made.network} in {out}.")
