"""`peaslab ask`: put one query, or a whole conversation, to a file of rules."""

import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from peaslab.cli.output import Json, complain, say, say_json
from peaslab.common import InputError, PeaslabError

if TYPE_CHECKING:
    from peaslab.logic import KnowledgeBase, Proof

app = typer.Typer()

AT_THE_PROMPT = 20  # answers shown, unless --limit says otherwise
MAX_JSON_DEPTH = 50  # below this, a term is given as text
HELP = "Type a query, or: why QUERY, why not QUERY, tell CLAUSE, retract CLAUSE, quit."


@app.command()
def ask(
    file: Annotated[Path, typer.Argument(help="Facts and rules in Prolog syntax.")],
    query: Annotated[str | None, typer.Argument(help="Leave it out for a prompt.")] = None,
    why: Annotated[
        bool, typer.Option("--why", help="Show each answer's proof, or where the query fails.")
    ] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after so many answers.")] = None,
    max_steps: Annotated[int | None, typer.Option(min=1, help="The search's budget.")] = None,
    max_facts: Annotated[int | None, typer.Option(min=1, help="Most rows to derive.")] = None,
    json: Json = False,
) -> None:
    """Answer a query from a file of facts and rules."""
    from peaslab.logic import KnowledgeBase

    kb = KnowledgeBase.from_file(file)
    kb.max_steps, kb.max_facts = max_steps or kb.max_steps, max_facts or kb.max_facts
    if query is None and json:
        raise InputError("--json needs a query after the file.")
    if query is None:
        _converse(kb, why, limit or AT_THE_PROMPT)
    elif json:
        say_json(_report(kb, query, why, limit))
    else:
        _answer(kb, query, why, limit)


def _answer(kb: "KnowledgeBase", query: str, why: bool, limit: int | None) -> None:
    from peaslab.logic.terms.writing import write

    count = 0
    for count, answer in enumerate(kb.ask(query), 1):
        if limit is not None and count > limit:
            say(f"... and more; this is the first {limit}.")
            break
        names: dict[Any, str] = {}  # so that a variable in two values has one name
        shown = [f"{name} = {write(value, 699, names=names)}" for name, value in answer.items()]
        shown += _conditions(answer, names)
        say(", ".join(shown) or "yes")
        if why:
            say(f"{kb.why(query, answer)}\n")
    if count == 0:
        say(f"no\n{kb.why_not(query)}" if why else "no")


def _conditions(answer: dict[str, Any], names: dict[Any, str]) -> list[str]:
    from peaslab.logic.goals.constrained import conditions
    from peaslab.logic.terms.writing import write

    return [write(goal, names=names) for goal in conditions(tuple(answer.values()))]


def _report(kb: "KnowledgeBase", query: str, why: bool, limit: int | None) -> dict[str, Any]:
    found = list(islice(kb.ask(query), limit and limit + 1))
    answers = found[:limit]
    report: dict[str, Any] = {
        "query": query,
        "answers": [],
        "complete": len(answers) == len(found),
    }
    conditions = []
    for answer in answers:
        names: dict[Any, str] = {}
        report["answers"].append({name: _plain(value, names) for name, value in answer.items()})
        conditions.append(_conditions(answer, names))
    if any(conditions):
        report["conditions"] = conditions
    if why and answers:
        report["proofs"] = [_steps(kb.why(query, answer)) for answer in answers]
    elif why:
        report["why_not"] = _steps(kb.why_not(query))
    return report


def _steps(proof: "Proof | None") -> list[dict[str, Any]]:
    fields = ("conclusion", "reason", "premises", "holds")
    return [dict(zip(fields, row, strict=True)) for row in proof.rows()] if proof else []


def _plain(value: Any, names: dict[Any, str], depth: int = 0) -> Any:
    from peaslab.logic import Term
    from peaslab.logic.terms.writing import write

    if isinstance(value, tuple) and depth < MAX_JSON_DEPTH:
        return [_plain(item, names, depth + 1) for item in value]
    if isinstance(value, Term) and depth < MAX_JSON_DEPTH:
        return {"name": value.name, "args": _plain(value.args, names, depth)}
    if isinstance(value, int):
        return value if value.bit_length() < 14_000 else write(value)  # json stops at 4,300 digits
    return value if value is None or isinstance(value, str | float) else write(value, names=names)


def _converse(kb: "KnowledgeBase", why: bool, limit: int) -> None:
    watched = sys.stdin.isatty()
    if watched:
        with suppress(ImportError):  # line editing, which Windows has without it
            import readline  # noqa: F401
        say(HELP)
    while True:
        try:
            line = input("?- " if watched else "").strip()
            if line.rstrip(".") in ("quit", "exit", "halt"):
                return
            _obey(kb, line, why, limit)
        except EOFError:
            return
        except KeyboardInterrupt:
            say("\nStopped; type quit to leave.")
        except PeaslabError as error:
            complain(str(error))


def _obey(kb: "KnowledgeBase", line: str, why: bool, limit: int) -> None:
    word, _, rest = line.partition(" ")
    if line.startswith("why not "):
        say(kb.why_not(line.removeprefix("why not ")) or "It does hold; ask why.")
    elif word == "why" and rest:
        say(kb.why(rest) or "It does not hold; ask why not.")
    elif word == "tell" and rest:
        kb.tell(rest)
    elif word == "retract" and rest:
        say(f"{kb.retract(rest)} removed")
    elif line in ("help", "?"):
        say(HELP)
    elif line and not line.startswith("%"):
        _answer(kb, line, why, limit)
