"""Commands for a course: `grade`, `gradebook`, `gradescope` and `new`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from peaslab.cli.output import Json, say, say_json
from peaslab.common.text import listing

app = typer.Typer()


class Kind(StrEnum):
    world = "world"
    agent = "agent"
    assignment = "assignment"


@app.command()
def grade(
    assignment: Annotated[Path, typer.Argument(help="The Python file that defines it.")],
    submissions: Annotated[
        Path, typer.Argument(help="One file, a folder of submissions, or a course site's zip.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for grades and feedback.")] = Path("grades"),
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many run at once. By default, one a core.")
    ] = None,
    student: Annotated[
        str | None, typer.Option(help="Grade it all as this student's work, in their variant.")
    ] = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Show the hidden tests in the feedback.")
    ] = False,
    json: Json = False,
) -> None:
    """Grade a class against an assignment, or check your own file."""
    from peaslab.experiments import grading
    from peaslab.experiments.grading.grader import is_class

    alone = not is_class(submissions, student)
    grades = grading.grade(
        assignment, submissions, jobs=jobs, student=student, out=out, reveal=reveal
    )
    if json:
        say_json({result.student: result.gradescope() for result in grades.results})
    elif alone:
        [result] = grades.results
        replays = ", with a replay of each failure" * any(
            v.episode is not None for v in result.verdicts
        )
        say(f"{result}\nFeedback{replays}: {out / 'feedback.html'}")
    else:
        say(f"{grades}\nWrote {out / 'grades.csv'}, and a folder of feedback for each student.")


@app.command()
def gradebook(
    grades: Annotated[Path, typer.Argument(help="The folder that `grade` wrote.")],
    export: Annotated[Path, typer.Argument(help="The CSV file that the course site exported.")],
    column: Annotated[
        str | None, typer.Option(help="The assignment's name there, if the export has several.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("upload.csv"),
) -> None:
    """Write the file of grades that Canvas, Moodle, Blackboard or Brightspace imports."""
    from peaslab.experiments.grading import fill_gradebook

    say(str(fill_gradebook(grades, export, out, column=column)))


@app.command()
def gradescope(
    assignment: Annotated[Path, typer.Argument(help="The Python file that defines it.")],
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("autograder.zip"),
) -> None:
    """Write the zip file that Gradescope builds an autograder from."""
    from peaslab.experiments.grading import write_autograder

    held = listing(write_autograder(assignment, out), str)
    say(f"Wrote {out}, with peaslab and these files: {held}.")


@app.command()
def new(
    kind: Annotated[Kind, typer.Argument(case_sensitive=False, help="What to start.")],
    name: Annotated[str, typer.Argument(help="Its name, which also names the file or folder.")],
) -> None:
    """Write a starter world, agent or assignment that runs as it is."""
    from peaslab.cli.starters import write_starter

    written, command = write_starter(kind.value, name)
    say(f"Wrote {', '.join(map(str, written))}. Try it:\n  {command}")
