"""Every public name has a docstring of its own, which mentions each of its arguments."""

import importlib
import inspect
import re

import pytest

PACKAGES = [
    "agents",
    "agents.mdp",
    "agents.search",
    "agents.search.planning",
    "common",
    "environments",
    "experiments",
    "experiments.exact",
    "experiments.grading",
    "logic",
    "logic.constraints",
    "logic.datalog",
    "logic.firstorder",
    "logic.prolog.compiler",
    "logic.propositional",
    "logic.puzzles",
    "probability",
    "views",
]


def explanation(value):
    """A class may explain its arguments in its `__init__`."""
    made = value.__init__ if inspect.isclass(value) else None
    return f"{value.__doc__} {made.__doc__ if inspect.isfunction(made) else ''}"


def unexplained(value, package):
    """What the docstring leaves out. It may say that the options are "those of `another`"."""
    if not value.__doc__ or value.__doc__.startswith(f"{value.__name__}("):  # as dataclass writes
        return ["a docstring"]
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    text = explanation(value)
    for other in re.findall(r"those\s+of\s+`(\w+)`", text):
        text += explanation(getattr(package, other)) if hasattr(package, other) else ""
    words = set(re.findall(r"\w+", text.lower()))
    names = inspect.signature(value).parameters
    return [name for name in names if name.lower() not in words and not name.startswith("_")]


@pytest.mark.parametrize("package", PACKAGES)
def test_public_names_explain_their_arguments(package):
    module = importlib.import_module(f"peaslab.{package}")
    values = {name: getattr(module, name) for name in module.__all__}
    ours = {
        name: value
        for name, value in values.items()
        if (inspect.isclass(value) or inspect.isfunction(value))
        and value.__module__.startswith("peaslab.")
    }
    assert ours
    missing = {name: unexplained(value, module) for name, value in ours.items()}
    assert {name: left for name, left in missing.items() if left} == {}
