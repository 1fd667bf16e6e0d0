"""`peaslab bayes`: questions to a Bayes net in a BIF file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from peaslab.cli.options import Seed
from peaslab.cli.output import Json, say, say_json, say_table
from peaslab.common import InputError, suggest
from peaslab.common.files import reserving

app = typer.Typer()

METHODS = ("exact", "rejection", "weighting", "gibbs")


@app.command()
def bayes(
    file: Annotated[Path, typer.Argument(help="A Bayes net in BIF.")],
    variables: Annotated[
        list[str] | None, typer.Argument(help="What to ask about. Default: all but the given.")
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option("--given", "-g", metavar="NAME=STATE", help="What was observed. Repeat it."),
    ] = None,
    method: Annotated[str, typer.Option(help="exact, rejection, weighting or gibbs.")] = "exact",
    samples: Annotated[int, typer.Option(min=1, help="For a method that samples.")] = 10_000,
    seed: Seed = 0,
    most_probable: Annotated[
        bool, typer.Option("--most-probable", help="The likeliest states of all the others.")
    ] = False,
    max_entries: Annotated[
        int | None, typer.Option(min=1, help="The most table entries for an exact answer.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the net to this .png or .svg.")] = None,
    json: Json = False,
) -> None:
    """Give the probabilities of a Bayes net's variables, given what was observed."""
    from peaslab.probability import BayesNet
    from peaslab.probability.bayes.nodes import nodes_named
    from peaslab.probability.bayes.tuned.exact import MAX_ENTRIES

    if method not in METHODS:
        hint = suggest(method, METHODS)
        raise InputError(f"There is no method {method}{hint}; use {', '.join(METHODS)}.")
    if most_probable and (variables or method != "exact"):
        raise InputError("--most-probable is exact and covers every variable; give it alone.")
    with reserving(plot):
        net = BayesNet.from_file(file, max_entries=max_entries or MAX_ENTRIES)
        seen = _observations(given or [])
        names = [node.name for node in nodes_named(net.nodes, variables)] if variables else None
        found: dict[str, Any] = {}
        if method != "exact":
            found = net.estimates(seen, names, method=method, samples=samples, seed=seed)
        elif not most_probable:
            found = {name: net.query(name, seen) for name in names or ()} or net.marginals(seen)
        if plot is not None:
            from peaslab.views import plot_bayes_net
            from peaslab.views.plots import save_figure

            figure: Any = plot_bayes_net(net, seen, None if method == "exact" else found).figure
            save_figure(figure, plot, dpi=120)
    if most_probable:
        _say_likeliest(net.most_probable(seen), json)
    else:
        _say_posteriors(net, found, method != "exact", json)


def _observations(assignments: list[str]) -> dict[str, str]:
    seen: dict[str, str] = {}
    for text in assignments:
        name, equals, state = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"The observation {text!r} must look like NAME=STATE.")
        if seen.setdefault(name, state) != state:
            raise InputError(f"{name} is given twice, with different states; give it once.")
    return seen


def _say_likeliest(likeliest: Any, json: bool) -> None:
    if json:
        say_json(likeliest)
    else:
        say_table(("variable", "state"), likeliest.states.items())
        say(f"\nTogether these have probability {likeliest.probability:.6g}, given the evidence.")


def _say_posteriors(net: Any, found: dict[str, Any], sampled: bool, json: bool) -> None:
    columns = ("probability", "low", "high") if sampled else ("probability",)
    rows = [
        (name, state, answer.probability(state), *(answer.interval(state) if sampled else ()))
        for name, answer in found.items()
        for state in net.nodes[name].states
    ]
    if json:
        say_json([dict(zip(("variable", "state", *columns), row, strict=True)) for row in rows])
    else:
        say_table(("variable", "state", *columns), rows)
