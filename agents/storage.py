"""Trained agents as JSON files, which hold only data: loading one runs nothing from it.

An agent can be saved if `peaslab.agents` exports its class, and the class has `to_data()` and the
class method `from_data(data, world)`. The file also describes the world, so that the agent is not
put in one where its percepts and actions mean something else.
"""

import enum
import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TextIO

import peaslab.agents
from peaslab.common import AgentError, InputError, brief
from peaslab.environments.peas import listing
from peaslab.environments.pictures import picture_of
from peaslab.environments.streams import AGENT, Stream
from peaslab.environments.worlds import name_of, require_world

FORMAT, VERSION = "peaslab agent", 1
_ATOMS = (type(None), bool, int, float, str)


def save_agent(agent: Any, path: str | Path, world: Any) -> None:
    """Write a frozen agent, with a description of the world that it was trained in."""
    if hasattr(agent, "frozen") and not hasattr(agent, "to_data"):
        agent = agent.frozen()
    kind = type(agent).__name__
    if _storable(kind) is not type(agent):
        raise InputError(
            f"{name_of(agent)} is code, and an agent file holds only data; "
            "train a built-in learner, or keep this agent in a .py file."
        )
    header = {"format": FORMAT, "version": VERSION, "kind": kind, "world": _describe(world)}
    with replacing(path) as file:
        print(json.dumps(header | {"agent": agent.to_data()}), file=file)


def load_agent(path: str | Path, world: Any, *, transfer: bool = False) -> Any:
    """Read an agent, for a world that it fits.

    The actions and sensors must be the same. So must the layout, unless `transfer` is true.
    """
    here = _describe(world)
    try:
        saved = json.loads(Path(path).read_text(encoding="utf-8-sig"))
    except json.JSONDecodeError as error:
        message = f"this is not a saved agent ({error.msg}); give a file that train wrote."
        raise InputError(message, file=path, line=error.lineno, column=error.colno) from None
    except (ValueError, RecursionError):
        saved = None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError("this is not a saved agent; give a file that train wrote.", file=path)
    if saved.get("version") != VERSION:
        raise InputError(
            f"this agent is in format {brief(saved.get('version'))}, and this peaslab reads "
            f"format {VERSION}; upgrade peaslab, or train the agent again.",
            file=path,
        )
    try:
        kind = _storable(saved["kind"])
        if kind is None:
            raise ValueError(f"there is no kind of agent {brief(saved['kind'])}")
        _require_fit(path, saved["world"], here, transfer or getattr(kind, "generalises", False))
        return kind.from_data(saved["agent"], world)
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        message = f"this saved agent is damaged ({brief(error)}); train it again."
        raise InputError(message, file=path) from None


@contextmanager
def replacing(path: str | Path) -> Iterator[TextIO]:
    """Open a text file that takes the place of `path` only once the whole of it is written."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def plain(value: Any) -> Any:
    """A percept or an action made of only atoms, tuples and frozensets, which a file can hold.

    >>> plain({"at": [1, 2]})
    frozenset({('at', (1, 2))})
    """
    if type(value) in _ATOMS:
        return value
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if isinstance(value, tuple | list):
        return tuple(map(plain, value))
    if isinstance(value, Mapping | Set):
        return frozenset(map(plain, value.items() if isinstance(value, Mapping) else value))
    if is_dataclass(value):
        parts = (getattr(value, field.name) for field in fields(value) if field.compare)
        return (type(value).__name__, *map(plain, parts))
    return plain(value.tolist()) if hasattr(value, "tolist") else repr(value)


def to_plain(value: Any) -> Any:
    """The plain form of a value, as JSON data."""
    return _as_json(plain(value))


def from_plain(data: Any) -> Any:
    if isinstance(data, dict):
        return frozenset(map(from_plain, data["set"]))
    return tuple(map(from_plain, data)) if isinstance(data, list) else data


def _as_json(value: Any) -> Any:
    if isinstance(value, frozenset):
        return {"set": sorted(map(_as_json, value), key=repr)}
    if isinstance(value, str) and " object at 0x" in value:
        raise InputError(
            f"{brief(value)} would not be recognised when the file is read; make percepts and "
            "actions from tuples, NamedTuples, dataclasses and enums, or give the class a __repr__."
        )
    return [_as_json(item) for item in value] if isinstance(value, tuple) else value


def _storable(kind: Any) -> Any:
    found = getattr(peaslab.agents, kind) if kind in peaslab.agents.__all__ else None
    return found if hasattr(found, "from_data") else None


def _describe(world: Any) -> dict[str, Any]:
    require_world(world)
    peas = world.peas
    return {
        "name": type(world).__name__,
        "actions": to_plain(tuple(world.actions)),
        "sensors": list(peas.sensors),
        "layout": hashlib.sha256(json.dumps(_layout(world)).encode()).hexdigest(),
    }


def _layout(world: Any) -> Any:
    """What tells two worlds of a class apart: a picture, or else what a fixed walk meets."""
    simulator, rng = world.simulator(), Stream(0, AGENT)
    percept, terminated = simulator.reset(0)
    if picture := picture_of(world, simulator.state):
        return str(picture)
    met = []
    for step in range(1, 200):
        if terminated:
            percept, terminated = simulator.reset(step)
        else:
            percept, reward, terminated = simulator.step(rng.choice(simulator.legal_actions()))
            met.append(f"{float(reward):.6g}")
        met.append(to_plain(percept))
    return met


def _require_fit(path: str | Path, there: Any, here: dict[str, Any], any_layout: bool) -> None:
    start = f"The agent in {path} was trained in"
    for part in ("actions", "sensors"):
        if there[part] != here[part]:
            raise AgentError(
                f"{start} {there['name']} with the {part} {listing(there[part])}, but this "
                f"{here['name']} has {listing(here[part])}; train an agent in this world."
            )
    if not any_layout and (there["name"], there["layout"]) != (here["name"], here["layout"]):
        raise AgentError(
            f"{start} a {there['name']} that is laid out unlike this {here['name']}; "
            "train an agent here, or load it with transfer=True."
        )
