"""`peaslab analyze`, `average` and `verify`: exact answers about a world and its agents."""

from pathlib import Path
from typing import Annotated, Any

import typer

from peaslab.cli.options import AgentNames, Settings, Steps, WorldName
from peaslab.cli.output import Json, say, say_json, say_table
from peaslab.common import InputError, suggest
from peaslab.common.files import reserving
from peaslab.common.text import listing

app = typer.Typer()

MaxStates = Annotated[int, typer.Option(min=1, help="The most states to list.")]
PREDICATE = "A query about the state, file.py:function, or goal for the world's own goal."


@app.command()
def analyze(
    world: WorldName,
    agent: AgentNames = None,
    settings: Settings = None,
    steps: Steps = None,
    no_limit: Annotated[bool, typer.Option("--no-limit", help="Have no step limit.")] = False,
    max_states: MaxStates = 100_000,
    as_json: Json = False,
) -> None:
    """Compute a world's properties, best score and faults, and each agent's exact score."""
    from peaslab.experiments import catalog, exact
    from peaslab.experiments.running import loop

    made, team = catalog.make_all(world, agent or [], settings or ())
    steps = loop.step_limit(made, "auto" if steps is None else steps)
    report = exact.analyze(made, team, None if no_limit else steps, max_states=max_states)
    (say_json if as_json else say)(report)


@app.command()
def average(
    world: WorldName,
    agent: AgentNames = None,
    settings: Settings = None,
    max_states: MaxStates = 1_000_000,
    as_json: Json = False,
) -> None:
    """Compute the best reward per step in the long run, and each agent's."""
    from peaslab.experiments import catalog, exact

    made, team = catalog.make_all(world, agent or [], settings or ())
    best = exact.optimum(made, average=True, max_states=max_states)
    rows = []
    for name, player in team.items():
        score = exact.evaluate(made, player, average=True, max_states=max_states).score
        rows.append((name, score, best.shortfall(score)))
    if as_json:
        agents = [dict(zip(("agent", "average", "regret"), row, strict=True)) for row in rows]
        say_json({"optimum": {"low": best.low, "high": best.high}, "agents": agents})
        return
    say(best)
    if rows:
        say()
        say_table(("agent", "average", "regret"), rows)


@app.command()
def verify(
    world: WorldName,
    agent: Annotated[
        str | None, typer.Option("--agent", "-a", help="Default: the best that there can be.")
    ] = None,
    never: Annotated[str | None, typer.Option(help=f"What to avoid. {PREDICATE}")] = None,
    eventually: Annotated[str | None, typer.Option(help=f"What to reach. {PREDICATE}")] = None,
    knowledge: Annotated[Path | None, typer.Option(help="A file of rules for the queries.")] = None,
    settings: Settings = None,
    steps: Annotated[int | None, typer.Option(min=0, help="Default: no step limit.")] = None,
    save: Annotated[
        Path | None, typer.Option(help="Write any counterexample: FILE.html or FILE.gif.")
    ] = None,
    max_states: MaxStates = 1_000_000,
    as_json: Json = False,
) -> None:
    """Check that an agent always reaches one kind of state, never meets another, or both."""
    from peaslab.experiments import catalog, exact

    if never is None and eventually is None:
        raise InputError("Give a question: --never, --eventually or both.")
    if save:
        from peaslab.views.replays.replay import require_replay

        require_replay(save)
    with reserving(save):
        made, team = catalog.make_all(world, [agent] if agent else [], settings or ())
        verdict = exact.verify(
            made,
            team[agent] if agent else None,
            never=_predicate(never, made),
            eventually=_predicate(eventually, made),
            steps=steps,
            knowledge=_rules(knowledge),
            max_states=max_states,
        )
    episode = verdict.counterexample
    actions = None if episode is None else [step.action for step in episode.steps]
    if save and episode is not None:
        episode.save(save)
    if as_json:
        figures = {name: getattr(verdict, name) for name in ("holds", "probability", "bound")}
        say_json(figures | {"actions": actions})
        return
    say(verdict)
    if actions:
        say(f"Its actions: {listing(actions, str, 30)}.")
    if save:
        say("There is no counterexample to save." if episode is None else f"Saved {save}.")


def _rules(path: Path | None) -> Any:
    if path is None:
        return None
    from peaslab.logic import KnowledgeBase

    return KnowledgeBase.from_file(path)


def _predicate(text: str | None, world: Any) -> Any:
    from peaslab.agents.isolation.loading import load_file
    from peaslab.environments.core.contract import defines, require_rules

    if text == "goal" and defines(require_rules(world, "Exact analysis"), "goal"):
        return world.goal
    path, _, name = (text or "").rpartition(":")
    if not path.endswith(".py"):
        return text
    if name not in (found := vars(load_file(path))):
        raise InputError(f"{path} has no function {name!r}{suggest(name, found)}.")
    return found[name]
