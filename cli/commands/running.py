"""`peaslab run`: one episode, with the reason for each action."""

from pathlib import Path
from typing import Annotated, Any

import typer

from peaslab.cli.options import AgentName, Seed, Settings, Steps, WorldName
from peaslab.cli.output import Json, heading, say, say_json, say_table
from peaslab.common.files import reserving

app = typer.Typer()


@app.command()
def run(
    name: WorldName,
    agent: AgentName = "utility",
    settings: Settings = None,
    steps: Steps = None,
    seed: Seed = 0,
    episode: Annotated[int, typer.Option(min=0, help="Which of the seed's episodes.")] = 0,
    watch: Annotated[bool, typer.Option("--watch", help="Animate it in the terminal.")] = False,
    delay: Annotated[float, typer.Option(min=0, help="Seconds a step, with --watch.")] = 0.3,
    every: Annotated[bool, typer.Option("--all", help="List all steps, not the first 30.")] = False,
    save: Annotated[
        Path | None, typer.Option(help="Write a replay: FILE.html or FILE.gif.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run an agent in a world once, and show what it did and why."""
    from dataclasses import replace

    from peaslab.experiments import catalog, simulate
    from peaslab.experiments.running.loop import step_limit
    from peaslab.views import terminal

    if save:
        from peaslab.views.replays.replay import require_replay

        require_replay(save)
    with reserving(save):
        world, agents = catalog.make_all(name, [agent], settings or [])
        steps = step_limit(world, "auto" if steps is None else steps)
        result = simulate(world, agents[agent], steps, seed, episode=episode)
    if world.single_agent:  # among several, the episode's own label says who else played
        result = replace(result, name=agent)
    if save:
        result.save(save)
    if as_json:
        say_json(_as_record(name, result))
        return
    if watch:
        terminal.watch(result, delay)
    elif result.steps:
        say(terminal.drawing(world, result.steps[0].state) + "\n")
        say(terminal.steps_table(result.steps, None if every else 30) + "\n")
    if getattr(result, "report", None) is not None:
        say(f"{result.report}\n")  # type: ignore[attr-defined]
    heading(result)
    if getattr(world, "rivals", False):
        say_table(["player", "score"], result.scores.items())  # type: ignore[attr-defined]
    if not result.terminated:
        say(f"The limit was {steps:,} steps; --steps changes it.")
    if save:
        say(f"Saved {save}.")


def _as_record(name: str, episode: Any) -> dict[str, Any]:
    record = {key: value for key, value in vars(episode).items() if key != "steps"}
    steps = [
        step._asdict() | {"reason": str(step.reason), "belief": step.belief and str(step.belief)}
        for step in episode.steps
    ]
    return record | {"world": name, "steps": steps}
