"""The files that `peaslab new` writes. Each .txt here is a Python file with a few $names in it."""

import builtins
import keyword
import os
import re
import sys
import unicodedata
from importlib.resources import files
from pathlib import Path
from string import Template

from peaslab.common import InputError, brief
from peaslab.common.files import replacing

# A file of such a name would hide a module that the starter needs.
TAKEN = sys.stdlib_module_names | {"peaslab", "numpy", "scipy", "numba", "pandas", "kanren"}


def write_starter(kind: str, name: str) -> tuple[list[Path], str]:
    """Write a starter beside nothing of its name: (the files, a command that runs it)."""
    path = Path(unicodedata.normalize("NFKC", name).removesuffix(".py"))
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path.name))
    title = "".join(word[0].upper() + word[1:] for word in words)
    stem = "_".join(words).lower()
    if not title.isidentifier():
        raise InputError(f"{brief(name)} cannot name a {kind}; start it with a letter.")
    if kind != "assignment":
        stem += f"_{kind}" * (stem in TAKEN or keyword.iskeyword(stem))
        imported = title in ("Agent", "Cells", "Environment", "NamedTuple", "State")
        title += kind.title() * (imported or keyword.iskeyword(title) or hasattr(builtins, title))

    target = path.with_name(stem)
    file = target.with_suffix(".py")
    if kind == "assignment":
        plan = {target / f"{part}.py": part for part in ("assignment", "handout", "solution")}
        command = "peaslab grade " + " ".join(_quoted(list(plan)[i]) for i in (0, 2))
    else:
        plan, spec = {file: kind}, _quoted(f"{file}:{title}")
        command = (
            f"peaslab run {spec} -a utility" if kind == "world" else f"peaslab run vacuum -a {spec}"
        )
        command += " --steps 20"
    for existing in filter(os.path.lexists, plan):
        raise InputError(f"{existing} is already there; choose another name, or move it first.")
    for destination, template in plan.items():
        text = files(__name__).joinpath(f"{template}.txt").read_text(encoding="utf-8")
        text = Template(text).substitute(Name=title, title=" ".join(words).capitalize())
        with replacing(destination) as written:
            written.write(text)
    return list(plan), command


def _quoted(argument: object) -> str:
    return f'"{argument}"' if " " in str(argument) else str(argument)
