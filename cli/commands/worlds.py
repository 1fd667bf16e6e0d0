"""Commands that show what there is: list, describe and check."""

import pkgutil
from typing import Any

import typer

from peaslab.cli.options import Settings, WorldName
from peaslab.cli.output import Json, heading, say, say_json, say_table

app = typer.Typer()


@app.command("list")
def list_names(as_json: Json = False) -> None:
    """List the worlds and agents that can be named."""
    from peaslab.experiments import catalog

    worlds = [(name, _about(target)) for name, target in catalog.world_names().items()]
    agents = [(name, "any", _about(target)) for name, target in catalog.agent_names().items()]
    for kind, specialists in catalog.SPECIALISTS.items():
        agents += [(name, kind, _about(target)) for name, target in specialists.items()]
    if as_json:
        say_json(
            {
                "worlds": [{"name": name, "about": about} for name, about in worlds],
                "agents": [{"name": n, "world": w, "about": about} for n, w, about in agents],
            }
        )
        return
    say_table(["world", "what it is"], worlds)
    say()
    say_table(["agent", "for", "what it does"], agents)
    say("\nYour own are file.py:Name. `peaslab describe WORLD` shows a world's options.")


@app.command()
def describe(name: WorldName, settings: Settings = None, as_json: Json = False) -> None:
    """Show a world's PEAS, how it may start, its options and its agents."""
    from peaslab.environments.core.worlds import name_of, require_world
    from peaslab.experiments import catalog
    from peaslab.probability.streams import episode_key
    from peaslab.views.terminal import drawing

    world, _ = catalog.make_all(name, [], settings or [])
    require_world(world)
    options, agents = catalog.options(catalog.world_maker(name)), list(catalog.agent_names(world))
    if as_json:
        say_json(
            {"world": name_of(world), **vars(world.peas), "options": options, "agents": agents}
        )
        return
    heading(name_of(world))
    say(world.peas)
    if world.single_agent:
        simulator = world.simulator()
        simulator.reset(episode_key(0))
        say(f"\n{drawing(world, simulator.state)}")
    say(f"\nOptions      {', '.join(options) or 'none'}\nAgents       {', '.join(agents)}")


@app.command()
def check(name: WorldName, settings: Settings = None) -> None:
    """Look for mistakes in a world's rules."""
    from peaslab import environments
    from peaslab.experiments import catalog

    say(environments.check(catalog.make_all(name, [], settings or [])[0]))


def _about(target: str) -> Any:
    """The first sentence of a docstring. A plug-in that fails to load must not hide the others."""
    from peaslab.environments.core.worlds import summary

    try:
        return summary(pkgutil.resolve_name(target)).split(". ")[0].rstrip(".")
    except (ImportError, AttributeError) as error:
        return f"cannot be loaded: {error}"
