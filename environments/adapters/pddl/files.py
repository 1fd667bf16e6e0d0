"""Finding the domain and the problem in PDDL files."""

import os
from pathlib import Path

from peaslab.common import InputError
from peaslab.common.files import FileName, read_text
from peaslab.environments.adapters.pddl.reading import definition, definitions, read_problem
from peaslab.environments.adapters.pddl.schemas import LiftedProblem
from peaslab.environments.adapters.pddl.syntax import Form

MAX_BYTES = 20_000_000


def read_files(domain: FileName | None, problem: FileName) -> LiftedProblem:
    """With no domain given, it is in the problem's file or in one beside it."""
    found = _definitions(problem)
    if domain is None and "problem" not in found and found:
        raise InputError("this is a domain; give a problem for it.", file=problem)
    if domain is None and "domain" not in found and found:
        domain = _domain_beside(Path(problem))
    rules = found if domain is None else _definitions(domain)
    first = definition("domain", rules, str(domain or problem))
    return read_problem(first, definition("problem", found, str(problem)))


def _definitions(path: FileName) -> dict[str, Form]:
    return definitions(read_text(path, MAX_BYTES, errors="replace"), os.fspath(path))


def _domain_beside(problem: Path) -> Path:
    """The names that the planning competitions use, from the most particular."""
    stem, first = problem.stem, problem.stem.partition("-")[0]
    names = f"{stem}-domain", f"domain-{stem}", f"domain_{stem}", f"{first}-domain", "domain"
    for name in names:
        if (path := problem.with_name(name + problem.suffix)).is_file():
            return path
    message = f"there is no domain{problem.suffix} beside this problem; name its domain's file."
    raise InputError(message, file=problem)
