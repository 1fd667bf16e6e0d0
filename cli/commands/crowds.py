"""Commands for worlds with several agents: `play`, `tournament` and `carpark`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from peaslab.cli.options import AgentName, AgentNames, Seed, Settings
from peaslab.cli.output import Json, say, say_json
from peaslab.common import InputError, suggest
from peaslab.common.files import replacing, reserving
from peaslab.common.text import printable

app = typer.Typer()

GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME", help="tictactoe, connect4, nim, kuhn, dilemma, or file.py:Name."
    ),
]
Steps = Annotated[int | None, typer.Option(min=0, help="The most rounds. By default, the game's.")]
OPPONENTS = (
    "alphabeta",
    "tit-for-tat",
    "equilibrium",
    "team",
    "random",
)  # the first that suits is the default


@app.command()
def play(
    game: GameName,
    agent: AgentNames = None,
    seat: Annotated[
        str | None, typer.Option(help="The player that you are. By default, the first.")
    ] = None,
    settings: Settings = None,
    why: Annotated[bool, typer.Option("--why", help="Give each agent's reasons.")] = False,
    steps: Steps = None,
    seed: Annotated[
        int | None, typer.Option(help="Fixes the dice and the agents. By default, they vary.")
    ] = None,
    save: Annotated[Path | None, typer.Option(help="Write a replay: .html or .gif.")] = None,
) -> None:
    """Play a game against agents. With an --agent for every seat, watch them play."""
    import secrets

    from peaslab.experiments import catalog
    from peaslab.experiments.running.limits import default_steps
    from peaslab.experiments.running.people import Person, play_aloud

    if save:
        from peaslab.views.replays.replay import require_replay

        require_replay(save)
    with reserving(save):
        known = _suited(game, settings)
        names = agent or [next(name for name in OPPONENTS if name in known)]
        world, team = catalog.make_all(game, names, settings or ())
    players, agents = _players(game, world), [team[name] for name in names]
    if len(agents) != len(players) or seat is not None:
        if len(agents) not in (1, len(players) - 1):
            raise InputError(
                f"You have {len(players) - 1} to play with; give so many agents, or 1."
            )
        seats = [str(player).casefold() for player in players]
        if seat is not None and seat.casefold() not in seats:
            raise InputError(
                f"{game} has no player {seat!r}{suggest(seat, players)}; "
                f"choose from {', '.join(map(str, players[:10]))}."
            )
        mine = 0 if seat is None else seats.index(seat.casefold())
        agents = (agents * len(players))[: len(players) - 1]
        agents.insert(mine, Person(world, players[mine], _ask, say))
    say(f"{world.peas.environment}\n{world.peas.performance}")
    limit = default_steps(world) if steps is None else steps
    episode = play_aloud(
        world, agents, limit, secrets.randbits(32) if seed is None else seed, say, why
    )
    if save:
        say(f"Saved {episode.save(save)}.")


@app.command()
def tournament(
    game: GameName,
    agent: AgentNames = None,
    settings: Settings = None,
    games: Annotated[int, typer.Option(min=1, help="Games in each order of seats.")] = 10,
    steps: Steps = None,
    seed: Seed = 0,
    jobs: Annotated[int, typer.Option("--jobs", "-j", help="Processes to use.")] = 1,
    as_json: Json = False,
) -> None:
    """Rank agents in a round robin, with seats swapped.

    With no --agent, it takes the game's own agents and a random one.
    """
    from peaslab.experiments import catalog
    from peaslab.experiments.sweeps import tournaments

    known = _suited(game, settings)
    usual = [n for n in known if n not in catalog.agent_names() and "minimax" not in n]
    world, team = catalog.make_all(game, agent or [*usual, "random"], settings or ())
    result = tournaments.tournament(
        world, team, games, "auto" if steps is None else steps, seed, jobs=jobs
    )
    if as_json:
        say_json({"standings": result.standings, "unfinished": result.unfinished})
    else:
        say(result)


@app.command()
def carpark(
    agent: AgentName = "guided",
    settings: Settings = None,
    seed: Seed = 0,
    csv: Annotated[Path | None, typer.Option(help="Write the measures over time here.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw them here: .png, .pdf or .svg.")] = None,
    as_json: Json = False,
) -> None:
    """Run a car park for a day, and report on its queues, bays and near misses."""
    from peaslab.experiments import catalog
    from peaslab.experiments.running import loop

    if plot:
        from peaslab.views.plots import require_image

        require_image(plot)
    with reserving(csv, plot):
        world, team = catalog.make_all("carpark", [agent], settings or ())
        episode: Any = loop.simulate(world, team[agent], None, seed, record=False)
    if as_json:
        say_json({"score": episode.score, **episode.report._asdict()})
    else:
        say(episode.report)
    if csv:
        with replacing(csv) as file:
            episode.report.over_time().to_csv(file)
    if plot:
        from peaslab.views.carpark import plot_report

        plot_report(episode.report, plot)


def _suited(game: str, settings: list[str] | None) -> list[str]:
    """The names of the agents for a game, which is made with only its own settings."""
    from peaslab.experiments import catalog

    own = catalog.options(catalog.world_maker(game))
    named = {catalog.parse_setting(text)[0].removeprefix("world."): text for text in settings or ()}
    world, _ = catalog.make_all(game, [], [text for name, text in named.items() if name in own])
    _players(game, world)
    return list(catalog.agent_names(world))


def _players(game: str, world: Any) -> Any:
    if not getattr(world, "players", ()):
        raise InputError(
            f"{game} is not a world for several players; choose a game, or use `peaslab run`."
        )
    return world.players


def _ask(question: str) -> str:
    typed: str = typer.prompt(printable(question))
    if typed.strip().casefold() in ("quit", "exit"):
        raise typer.Exit
    return typed
