"""`peaslab prove`: first-order proofs from a file."""

from pathlib import Path
from typing import Annotated

import typer

from peaslab.cli.output import Json, say, say_json
from peaslab.common import BudgetError, InputError, suggest

app = typer.Typer()


@app.command()
def prove(
    file: Annotated[Path, typer.Argument(help="Sentences, in our syntax or TPTP's fof and cnf.")],
    conclusion: Annotated[
        str | None, typer.Argument(help="What to prove, in place of the file's own conclusion.")
    ] = None,
    method: Annotated[str, typer.Option(help="resolution, forward or backward.")] = "resolution",
    max_steps: Annotated[int | None, typer.Option(min=1, help="The search's budget.")] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show the search as it goes.")] = False,
    json: Json = False,
) -> None:
    """Prove a first-order conclusion, or show that it does not follow."""
    from peaslab.logic import firstorder
    from peaslab.logic.firstorder.work import MAX_STEPS

    methods = {
        "resolution": firstorder.prove,
        "forward": firstorder.forward_chain,
        "backward": firstorder.backward_chain,
    }
    if method not in methods:
        hint = suggest(method, methods)
        raise InputError(f"There is no method {method}{hint}; use resolution, forward or backward.")
    problem = firstorder.ProofProblem.from_file(file)
    goal = problem.conclusion if conclusion is None else conclusion
    if goal is None and method != "resolution":
        raise InputError("Chaining needs a conclusion; give one after the file's name.")
    if trace and json:
        raise InputError("Give only one of --trace and --json.")
    try:
        result = methods[method](
            problem.premises, goal, max_steps=max_steps or MAX_STEPS, trace=say if trace else None
        )
    except BudgetError:
        if not json:
            say(f"% SZS status ResourceOut for {file.stem}")
        raise
    if json:
        fields = ("number", "clause", "rule", "parents", "reason")
        steps = [{name: getattr(step, name) for name in fields} for step in result.steps]
        names = ("status", "holds", "answers", "answers_cut_short")
        say_json({name: getattr(result, name) for name in names} | {"steps": steps})
    else:
        say(f"% SZS status {result.status} for {file.stem}")
        say(result)
