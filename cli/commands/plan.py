"""`peaslab plan`: find or check a plan for a PDDL problem."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from peaslab.cli.options import Settings
from peaslab.cli.output import Json, say, say_json
from peaslab.common import InputError
from peaslab.common.files import replacing, reserving
from peaslab.common.text import printable

if TYPE_CHECKING:
    from peaslab.agents.search import Plan
    from peaslab.environments import PlanningWorld

app = typer.Typer()


@app.command()
def plan(
    domain: Annotated[
        str,
        typer.Argument(help="The domain's PDDL file. Or, alone: a problem's file, or a world."),
    ],
    problem: Annotated[Path | None, typer.Argument(help="The problem's PDDL file.")] = None,
    method: Annotated[
        str, typer.Option(help="astar (cheapest), greedy (quick), satplan, or any other search.")
    ] = "astar",
    heuristic: Annotated[
        str | None, typer.Option(help="lm-cut, ff, h-add or h-max. Default: to suit the method.")
    ] = None,
    validate: Annotated[
        Path | None, typer.Option(help="Check the plan in this file, in place of finding one.")
    ] = None,
    why: Annotated[bool, typer.Option("--why", help="Say what each step is for.")] = False,
    save: Annotated[Path | None, typer.Option(help="Also write the plan to this file.")] = None,
    max_nodes: Annotated[int | None, typer.Option(min=1, help="The search's budget.")] = None,
    settings: Settings = None,
    json: Json = False,
) -> None:
    """Find a cheapest plan for a PDDL problem, or check one of yours."""
    if validate and (save or why or heuristic or max_nodes or method != "astar"):
        raise InputError("--validate only checks a plan; leave out the options for finding one.")
    with reserving(save):
        world = _world(domain, problem, settings or [])
        if validate:
            verdict = world.validate(validate)
            say_json(verdict) if json else say(verdict)
            raise typer.Exit(0 if verdict else 1)
        found = _find(world, method, heuristic, max_nodes)
    text = _written(world, found, why)
    if save:
        with replacing(save) as file:
            print(printable(text), file=file)
    names = ("actions", "cost", "method", "expanded", "purposes")
    say_json({name: getattr(found, name) for name in names}) if json else say(text)


def _world(name: str, problem: Path | None, settings: list[str]) -> "PlanningWorld":
    from peaslab.environments import PlanningWorld
    from peaslab.experiments import catalog

    options = dict(map(catalog.parse_setting, settings))
    if problem is None:
        world = catalog.make_world(name, options)
    else:
        files = {"domain": name, "problem": problem}
        world = catalog.build("A PDDL problem", PlanningWorld.from_files, options | files)
    if not isinstance(world, PlanningWorld):
        raise InputError(f"{name} has no action schemas; try `peaslab run {name} --agent goal`.")
    return world


def _find(world: "PlanningWorld", method: str, heuristic: str | None, most: int | None) -> "Plan":
    from peaslab.agents.search.plans import MAX_NODES, hopeful_search

    if method.lower() in ("sat", "satplan"):
        from peaslab.agents.search.planning.satplan import satplan

        if heuristic or most:
            raise InputError(
                "SATPlan uses no heuristic and no node limit; leave those options out."
            )
        return satplan(world)
    return hopeful_search(world, method, heuristic=heuristic, max_nodes=most or MAX_NODES)


def _written(world: "PlanningWorld", found: "Plan", why: bool) -> str:
    """The planning competitions' format: an action a line, and comments after a semicolon."""
    lines, width = list(found.actions), max(map(len, found.actions), default=0)
    if why and found.purposes:
        pairs = enumerate(zip(lines, found.purposes, strict=True), start=1)
        lines = [f"{action:{width}} ; step {i} {purpose}" for i, (action, purpose) in pairs]
    unit = world.problem.metric != "total-cost" or all(a.cost == 1 for a in world.task.actions)
    lines.append(f"; cost = {found.cost:.12g} ({'unit' if unit else 'general'} cost)")
    if found.expanded:
        lines.append(f"; {found.method} expanded {found.expanded:,} states")
    if world.has_chance:
        lines.append(
            "; This counts on outcomes that may not come. For a policy, use `peaslab run`."
        )
    return "\n".join(lines)
