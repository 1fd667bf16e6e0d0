"""`peaslab compare`, `sweep` and `train`: who does better, where, and after how much practice?"""

import tempfile
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from peaslab.cli.options import AgentName, AgentNames, Seed, Settings, Steps, WorldName
from peaslab.cli.output import Json, say, say_json
from peaslab.common import InputError, PeaslabError
from peaslab.common.files import reserving
from peaslab.common.text import printable

app = typer.Typer()


def option(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, show_default=False, **details)


Jobs = Annotated[int | None, option("Processes to use, or -1 for one a core.", "--jobs", "-j")]
Cluster = Annotated[str | None, option("The address of a Dask scheduler.", metavar="ADDRESS")]
File = Annotated[Path | None, option("Keep results here; a rerun does only what is missing.")]
Timeout = Annotated[float | None, option("Seconds after which an episode has hung. Default: 300.")]
EveryStart = Annotated[bool, option("Run the episodes from each first state.", "--every-start")]
Metrics = Annotated[
    list[str] | None, option("A function of an episode.", "--metric", metavar="FILE.py:NAME")
]
Csv = Annotated[Path | None, option("Write a row for each episode here.")]
Plot = Annotated[Path | None, option("Save a figure here: .png, .pdf or .svg.")]
CurveMeasure = Annotated[
    str | None, option("What a learning curve shows: score, length, best or regret.")
]
CurveUnit = Annotated[str | None, option("A point of the curve for each: episode or step.")]


@app.command()
def compare(
    world: WorldName,
    agent: AgentNames = None,
    settings: Settings = None,
    episodes: Annotated[int, typer.Option(min=1, help="Episodes for each agent.")] = 200,
    steps: Steps = None,
    seed: Seed = 0,
    every_start: EveryStart = False,
    metric: Metrics = None,
    jobs: Jobs = None,
    file: File = None,
    timeout: Timeout = None,
    csv: Csv = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Score agents on the same starts and random numbers, with 95% intervals.

    With no --agent, it takes every agent that suits the world and needs no training.
    """
    from peaslab.experiments import catalog
    from peaslab.experiments.sweeps import comparing

    _require_images(plot)
    more = _given(
        steps=steps,
        seed=seed,
        jobs=jobs,
        file=file,
        timeout=timeout,
        starts="all" if every_start else None,
    )
    with reserving(csv, plot):
        names = agent or _suited(world, settings or [])
        made, team = catalog.make_all(world, names, settings or ())
        with warnings.catch_warnings(record=True) as heard:
            results = comparing.compare(made, team, episodes, metrics=_metrics(metric), **more)
    _report(results, heard, as_json, csv, plot)


@app.command()
def sweep(
    worlds: Annotated[
        list[str],
        typer.Argument(metavar="WORLD...", help="Worlds, or one .toml experiment or results file."),
    ],
    agent: AgentNames = None,
    vary: Annotated[
        list[str] | None, option("A parameter and its values.", "--vary", "-v", metavar="NAME=A,B")
    ] = None,
    settings: Settings = None,
    seeds: Annotated[int | None, option("How many seeds. Default: 1, or 10 with --train.")] = None,
    episodes: Annotated[int | None, option("Episodes a seed. Default: 100.")] = None,
    steps: Steps = None,
    train: Annotated[int | None, option("Episodes of training for each learner.")] = None,
    every_start: EveryStart = False,
    metric: Metrics = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    file: File = None,
    timeout: Timeout = None,
    csv: Csv = None,
    plot: Plot = None,
    curves: Annotated[Path | None, option("Save a figure of the learning curves here.")] = None,
    curve: CurveMeasure = None,
    by: CurveUnit = None,
    as_json: Json = False,
) -> None:
    """Run worlds × parameters × agents × seeds. Options override an experiment file's."""
    from peaslab.experiments.catalog import parse_setting
    from peaslab.experiments.sweeps import files, store, sweeping

    suffix = Path(worlds[0]).suffix.lower() if len(worlds) == 1 else ""
    stored = suffix in (".db", ".sqlite", ".sqlite3")
    _require_images(plot, curves)
    given = _given(
        agents=agent, seeds=seeds, episodes=episodes, steps=steps, train=train, jobs=jobs,
        cluster=cluster, file=file, timeout=timeout, starts="all" if every_start else None,
        parameters=dict(map(_parameter, vary or ())), metrics=_metrics(metric),
        settings=dict(map(parse_setting, settings or ())), curve=curve, by=by,
    )  # fmt: skip
    if stored and any(value != {} for value in given.values()):
        raise InputError(
            f"{worlds[0]} holds results, which can only be shown; to run more, give the worlds or "
            f"the .toml file, and --file {worlds[0]}."
        )
    trains = train or "train" in given["parameters"]
    if curves and not trains and not stored and suffix != ".toml":
        raise InputError("--curves draws how learners improve; give --train too.")
    with reserving(csv, plot, curves), warnings.catch_warnings(record=True) as heard:
        if suffix == ".toml":
            results = files.sweep_file(worlds[0], **given)
        elif stored:
            results = store.load_results(worlds[0])
        else:
            results = sweeping.sweep(worlds, given.pop("agents", []), **given)
    _report(results, heard, as_json, csv, plot, curves)


@app.command()
def train(
    world: WorldName,
    agent: AgentName = "q-learning",
    settings: Settings = None,
    episodes: Annotated[int | None, option("Default: the learner's own.", min=0)] = None,
    steps: Steps = None,
    seed: Seed = 0,
    out: Annotated[Path | None, option("Save the agent in this .json file.", "--out", "-o")] = None,
    plot: Plot = None,
    curve: CurveMeasure = None,
    by: CurveUnit = None,
    as_json: Json = False,
) -> None:
    """Train a learner, then score what it learned on episodes that it has not met."""
    from peaslab.experiments import catalog, training
    from peaslab.experiments.sweeps import comparing

    _require_images(plot)
    if out and out.suffix.lower() != ".json":
        raise InputError(f"--agent could not read a saved agent called {out}; end it in .json.")
    limit = _given(steps=steps, seed=seed)
    with reserving(out, plot):
        made, team = catalog.make_all(world, [agent], settings or ())
        if out and ".py" in " ".join([agent, *(settings or ())]):  # code may not be savable
            with tempfile.TemporaryDirectory() as scratch:
                training.train(made, team[agent], 1, **limit).save(Path(scratch, out.name))
        trained = training.train(made, team[agent], episodes, **limit, **_given(curve=curve, by=by))
    if trained.resumed:
        typer.echo("Carried on from where this training was stopped.", err=True)
    if out:
        trained.save(out)
    if plot:
        trained.plot(plot)
    results = comparing.compare(made, {agent: trained.agent}, 200, **limit)
    if as_json:
        say_json(results.summary[0] | {"unit": trained.unit, "curve": trained.curve, "file": out})
    else:
        say(f"{trained}.\n\nWith learning and exploration off:\n{results}")
        if out:
            say(f"\nSaved as {out}, which --agent takes.")


def _suited(world: str, settings: list[str]) -> list[str]:
    """The catalog's agents that need no training and are not refused by this world."""
    from peaslab.experiments import catalog, training
    from peaslab.experiments.running import loop

    own = catalog.options(catalog.world_maker(world))
    mine = [
        text for text in settings if catalog.parse_setting(text)[0].removeprefix("world.") in own
    ]
    made, suited = catalog.make_all(world, [], mine)[0], []
    for name in (name for name in catalog.agent_names(made) if name not in catalog.SLOW_AGENTS):
        try:
            if not training.is_learner(agent := catalog.make_agent(name, made)):
                with loop.runner(made, agent, 1) as run:
                    run(0, 0)
                suited.append(name)
        except PeaslabError as error:
            typer.echo(printable(f"Left out {name}: {error}"), err=True)
    return suited


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _parameter(text: str) -> tuple[str, list[Any]]:
    """A name and its values. Commas inside brackets belong to a value.

    >>> _parameter("size=1,(2,3),big")
    ('size', [1, (2, 3), 'big'])
    """
    from peaslab.experiments.catalog import parse_setting

    name, whole = parse_setting(text)
    if isinstance(whole, list):
        return name, whole
    values, depth = [""], 0
    for letter in text.partition("=")[2]:
        depth += (letter in "([{") - (letter in ")]}")
        values[-1:] = [values[-1], ""] if letter == "," and not depth else [values[-1] + letter]
    return name, [parse_setting(f"{name}={value}")[1] for value in values if value.strip()]


def _metrics(names: list[str] | None) -> dict[str, Any]:
    from peaslab.experiments.sweeps.files import load_metric

    return {name.rpartition(":")[2]: load_metric(name) for name in names or ()}


def _require_images(*figures: Path | None) -> None:
    for figure in filter(None, figures):
        from peaslab.views.plots import require_image  # matplotlib is slow to import

        require_image(figure)


def _report(
    results: Any, heard: list[Any], as_json: bool, csv: Any, plot: Any, curves: Any = None
) -> None:
    for warning in heard:
        if "see .failures" not in str(warning.message):  # the table says so itself
            typer.echo(printable(f"Note: {warning.message}"), err=True)
    if as_json:
        parts = ("summary", "differences", "failures", "about")
        say_json({part: getattr(results, part) for part in parts})
    else:
        say(results)
    for path, write in ((csv, results.to_csv), (plot, results.plot), (curves, results.plot_curves)):
        if path:
            write(path)
    if results.failures:
        first = next(outcome for outcome in results.outcomes if outcome.failure)
        if not as_json and not isinstance(first.error, PeaslabError):  # that needs no traceback
            typer.echo(printable(f"\n{first.failure.traceback}"), err=True, nl=False)
        raise typer.Exit(1)
