"""Finding the places that an agent or a world can change, by following references from them.

References lead from objects to their classes, from classes to functions, and from functions to
their modules. Every small variable of such a module is saved, since code can get at it without
naming it. A notebook may also hold gigabytes, so a large one is saved only if the code names it.
"""

import array
import gc
import io
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import partial
from itertools import chain, repeat
from math import inf
from types import CodeType, FunctionType, GeneratorType, MemberDescriptorType, ModuleType
from typing import Any

from peaslab.agents.isolation import copies, hints, objects
from peaslab.agents.isolation.caches import CACHE, Memo, code_of
from peaslab.agents.isolation.copies import is_array, is_generator, owner_of
from peaslab.agents.isolation.objects import FIXED, MEMOISED, METHODS, MUTABLE
from peaslab.agents.isolation.ownership import (
    ATOMS,
    OUTPUTS,
    is_installed,
    is_output,
    is_users,
    is_users_code,
    local_modules,
)
from peaslab.agents.isolation.places import (
    Bytes,
    Drawn,
    Generator,
    Namespace,
    Place,
    Sealed,
    Stuck,
    Variable,
    Watch,
)
from peaslab.agents.isolation.tables_and_files import (
    DataFrameRows,
    ManyLists,
    Position,
    Tensor,
    Text,
)
from peaslab.environments.core.many_agents import ManyAgentSimulator
from peaslab.environments.core.worlds import Simulator, World, name_of

WORLD, AGENT, UNNAMED = "world", "agent", ""  # the sides that a place can be on
SMALL, LARGE = 300, 100_000  # objects in a variable
NEAR = 1000  # objects, which take about as long to compare as a short episode takes to play
_UNWATCHED = ("sys", "os", "peaslab", *OUTPUTS)  # libraries whose variables are never suspects
_INERT = (copies.Cache, CodeType, MemberDescriptorType, object)
_BOOKKEEPING = {"_abc_impl", "_field_defaults", "_value2member_map_"}  # Python's own, in classes
Parts = Iterator[tuple[Any, str]]  # objects, each with its name for messages


class Reach:
    """The places within reach. `meet` is told of each object, and its side, before it is read.

    The user's shared objects are left alone, unless they are to be shipped or fingerprinted too.
    """

    def __init__(
        self, meet: Callable[[Any, str], Any] = lambda thing, side: None, shared_too: bool = False
    ) -> None:
        self.meet, self.shared_too, self.side = meet, shared_too, UNNAMED
        self.places: list[Place] = []
        self.seen: dict[int, Any] = {}
        self.named: set[int] = set()  # the objects that are on a side
        self.pinned: set[int] = set()  # those held where no other can be put in their place
        self.modules: dict[int, Namespace] = {}  # by the id of their globals
        self.held: dict[int, str] = {}  # modules that one side or both hold as objects
        self.small: set[tuple[int, str]] = set()  # their unnamed variables that were saved whole
        self.words: set[str] = set()  # the names and strings in the user's code
        self.codes: set[CodeType] = set()
        self.agents_codes: set[CodeType] = set()  # those of them that the world does not reach
        self.exempt: dict[CodeType, bool] = {}  # shared code, and whether it has a cache
        self.contested: set[str] = set()  # the globals that both sides name
        self.unsaved: dict[int, str] = {}  # the ids and names of what is used but cannot be saved
        self.libraries: dict[str, ModuleType] = {}  # those that the user's code holds
        self.has_effects = False  # whether it holds a shared object, or a file to write to
        self.memos: list[Memo] = []
        self.users_sides: set[str] = set()  # the sides that have code of the user's
        self._later: list[tuple[Any, str, float]] = []

    @property
    def has_users_code(self) -> bool:
        return any(self.users_sides)

    def follow(self, things: Iterable[Any], label: str, side: str) -> None:
        """Put all that can be reached from these things, and has no side yet, on this one."""
        self.side = side
        self._later += [(thing, label, inf) for thing in things]
        self._finish()
        if self.words & {"environ", "getenv"} and id(os.environ) not in self.seen:
            self.seen[id(os.environ)] = os.environ
            self._save(Place, vars(os.environ)["_data"], "os.environ").stays = False
        self.named = set(self.seen)

    def follow_answers(self, memo: Memo, answers: list[Any]) -> list[Place]:
        """Save the places in some new answers of a cache, and give them."""
        count, self.side = len(self.places), memo.side
        self._later += [(part, memo.label, LARGE) for part in objects.worth_following(answers)]
        self._finish()
        return self.places[count:]

    def _finish(self) -> None:
        while self._later:
            todo, self._later = self._later, []
            for job in sorted(todo, key=lambda job: -job[2]):  # what has no limit goes first
                self._walk(*job)
            for module in map(self.modules.__getitem__, list(self.held)):
                self._name(module, sorted(self.words - module.sides.keys()))

    def follow_the_rest(self) -> None:
        """Follow the variables that nothing names, as far as they are small."""
        room, done = 20.0 * SMALL, 0
        while done < len(self.modules):  # which may grow
            key, module = list(self.modules.items())[done]
            is_open = key in self.held and not hints.ANY_VARIABLE.isdisjoint(self.words)
            self.side, done = self.held[key] if is_open else UNNAMED, done + 1
            module.side = self.side
            for name, value in module.saved[0].items():
                if name in module.sides or name[:2] == "__":
                    continue
                left = limit = LARGE if is_open else min(SMALL, room)
                if not isinstance(value, type | FunctionType) or is_users(value.__module__):
                    left = self._walk(value, name, limit)
                if left >= 0:
                    self.small.add((key, name))
                    room -= 0 if is_open else limit - left
                elif is_open:
                    self.unsaved[id(value)] = name
            if not self.side:
                self._later.clear()
            self._finish()

    def variables(self, module: Namespace, whole: bool = False) -> dict[str, Any]:
        """Those that the code may use. With `whole`, any small one counts."""
        key = id(module.thing)
        small = self.small if whole or key in self.held else ()
        return {n: v for n, v in module.thing.items() if n in module.sides or (key, n) in small}

    def variables_called(self, labels: set[str]) -> Iterator[Variable]:
        """The agent's variables with these labels, which are also those of what they hold."""
        for place in self.places:
            if type(place) is Variable and place.side == AGENT and place.label in labels:
                yield place
            for name in place.saved[0] if type(place) is Namespace else ():
                label = f"{place.label}.{name}".lstrip(".")
                if label in labels and place.sides.get(name, place.side) == AGENT:  # type: ignore[attr-defined]
                    yield Variable(place.thing, label, AGENT, name)

    def library_variables(self) -> list[Variable]:
        """The data in libraries' modules that the user's code names. It is never put back."""
        return [
            Variable(vars(module), f"{title}.{name}", UNNAMED, name)
            for title, module in self.libraries.items()
            for name in sorted(self.words & vars(module).keys())
            if name[:2] != "__" and objects.is_data(vars(module)[name])
        ]

    def generators(self) -> list[Place]:
        return [place for place in self.places if type(place) is Generator]

    def watches(self, sides: Sequence[str]) -> tuple[Watch, Watch]:
        """The places on these sides: those that are cheap to look at often, and the rest."""
        near, far, room = list[Place](), list[Place](), NEAR
        for place in self.places:
            is_wanted = place.side in sides or id(place.thing) in self.modules
            if is_wanted and type(place) is not Generator:
                is_near = (place.side or getattr(place, "sides", None)) and place.size() <= room
                room -= place.size() if is_near else 0
                (near if is_near else far).append(place)
        return Watch(near), Watch(far)

    def _walk(self, start: Any, label: str, room: float) -> float:
        """Give back the room that is left, which is negative if something was too large."""
        waiting, whole = deque([(start, label)]), True
        while waiting:
            thing, label = waiting.popleft()
            if type(thing) in ATOMS or id(thing) in self.seen:
                continue
            if room < inf and self.side and objects.is_users_object(thing):
                self._later.append((thing, label, inf))
            elif room < inf and objects.size(thing) > room:
                whole = False
            elif room < inf and objects.is_opaque(thing):
                whole, room = False, room - 1
                self.unsaved |= {id(thing): label} if label.startswith(CACHE) else {}
                if self.side and type(thing).__module__.startswith("gymnasium.wrappers.stateful"):
                    self.unsaved[id(thing)] = type(thing).__name__
                waiting += objects.glimpse(thing, label) if self.side else ()
            else:
                self.seen[id(thing)] = thing
                room -= objects.size(thing) if room < inf else 0
                waiting += self._open(thing, label)
        return room if whole else -1

    def _open(self, thing: Any, label: str) -> Parts:
        """Save the places in one object, and give the objects that it refers to."""
        kind, is_shared = type(thing), objects.is_shared(thing)
        if issubclass(kind, type):
            yield from self._open_class(thing)
        elif issubclass(kind, ModuleType):
            if is_users(vars(thing).get("__name__")):
                self._module(vars(thing), held=True)
            elif self.side and thing.__name__.partition(".")[0] not in _UNWATCHED:
                self.libraries[thing.__name__] = thing
        elif kind in _INERT or copies.is_global_generator(thing) or is_output(thing):
            return
        elif is_shared and not objects.is_users_object(thing) and kind is not MEMOISED:
            self._later += [(*part, SMALL) for part in objects.glimpse(thing, label)]
        elif is_shared and not self.shared_too:
            self.has_effects |= bool(self.side)
            self.users_sides.add(self.side or AGENT)
            bases = filter(is_users_code, kind.__mro__)
            for method in (thing, *(each for base in bases for each in vars(base).values())):
                self._exempt(getattr(method, "__wrapped__", method), type(method) is MEMOISED)
        elif kind is FunctionType:
            yield from self._open_function(thing)
        elif is_generator(thing):
            self._save(Drawn if label.startswith(CACHE) else Generator, thing, label)
        elif issubclass(kind, io.IOBase) and not is_users_code(kind):
            is_text = kind is io.StringIO and thing not in (sys.stdout, sys.stderr)
            self.has_effects |= (
                bool(self.side) and not (is_text or thing.closed) and thing.writable()
            )
            if Position.suits(thing):
                self._save(Position, thing, label)
            elif is_text:
                self._save(Text, thing, label)
            elif self.side and not thing.closed and thing.readable():
                self.unsaved[id(thing)] = label
        elif is_array(thing) and owner_of(thing) is not thing:
            yield owner_of(thing), label
        elif is_array(thing) or issubclass(kind, bytearray | array.array):
            if not is_array(thing) or thing.flags.writeable:
                self._save(Bytes, thing, label)
        elif kind is getattr(sys.modules.get("pandas"), "DataFrame", None):
            for _, column in self._save(DataFrameRows, thing, label).saved[0].items():
                cells = column.tolist() if column.dtype == object else []
                yield from zip(objects.worth_following(cells), repeat(label))
        elif Tensor.suits(thing):
            self._save(Tensor, thing, label)
            if thing.is_leaf and thing.requires_grad:
                yield self._save(Variable, thing, f"{label}.grad", "grad").saved[0], label
        elif (inner := objects.wrapped(thing)) is not None:
            if kind is MEMOISED and self._exempt(thing.__wrapped__, True) and self.side:
                self.memos.append(memo := Memo(thing, label, self.side))
                answers = () if self.shared_too else objects.worth_following(memo.answers())
                self._later += [(answer, memo.label, LARGE) for answer in answers]
            self.pinned.update(() if kind in METHODS else map(id, inner))
            yield from zip(inner, repeat(label))
        elif issubclass(kind, MUTABLE + FIXED) or objects.has_open_state(thing):
            items = gc.get_referents(thing) if issubclass(kind, FIXED) else []
            self.pinned.update(() if kind is tuple else map(id, items))
            if issubclass(kind, MUTABLE):
                items = self._save(Place, thing, label).saved
                yield getattr(thing, "default_factory", None), label
                items = self._save_rows(items, label) if self.side and len(items) > NEAR else items
            yield from zip(objects.worth_following(items), repeat(label))
            yield from () if kind in MUTABLE + FIXED else self._open_object(thing, label)
        elif kind in (GeneratorType, ContextVar):
            self._save(Stuck, thing, label)
        elif id(thing) not in (seal := Sealed(thing, label, self.side)).saved[1].numbers:
            self.places.append(seal)
            self.pinned.update([id(thing)] if label.startswith(CACHE) else ())
            self.pinned.update(map(id, kept := seal.saved[1].kept))
            yield from zip(kept, repeat(label))
        elif self.side and kind not in objects.LOCKS:  # such as a connection, or a CSV reader
            parts = (p.__self__ if type(p) in METHODS else p for p in gc.get_referents(thing))
            files = [part for part in parts if isinstance(part, io.IOBase)]
            yield from zip(files, repeat(label))
            self.unsaved |= {} if kind.__module__ == "_csv" else {id(thing): label}

    def _open_object(self, thing: Any, label: str) -> Parts:
        kind: Any = type(thing)
        yield kind, label
        slots, caches, ours = objects.layout(kind)
        is_world, runs = issubclass(kind, World), issubclass(kind, Simulator | ManyAgentSimulator)
        label, is_ours = name_of(thing) if is_world else label, not is_users_code(kind)
        if runs and is_ours:  # it looks after itself
            self._later += [(*part, SMALL) for part in objects.glimpse(thing, label)]
            return
        for name in slots:
            yield self._save(Variable, thing, f"{label}.{name}", name).saved[0], f"{label}.{name}"
        if hasattr(thing, "__dict__"):
            space = self._save(Namespace, vars(thing), label)
            # A replay may need what `reset` set up, and a test reads the counts of its mock.
            space.ignored, space.stays = caches, runs or kind.__module__ == "unittest.mock"
            for name, value in space.saved[0].items():
                if type(value) in ATOMS or name in caches or name[:2] == "__":
                    continue
                if is_world and (is_ours or name in ours):  # such as a built-in world's tables
                    self._later.append((value, f"{label}.{name}", SMALL))
                else:
                    yield value, f"{label}.{name}"

    def _open_class(self, kind: type) -> Parts:
        if is_users_code(kind):
            self.users_sides.add(self.side)
            yield from zip((*kind.__bases__, type(kind)), repeat(""))
            for name, value in self._save(Namespace, kind, kind.__name__).saved[0].items():
                if type(value) is FunctionType or not (name[:2] == "__" or name in _BOOKKEEPING):
                    yield value, f"{kind.__name__}.{name}"

    def _open_function(self, function: FunctionType) -> Parts:
        code, own = code_of(function), function.__name__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if id(cell) not in self.seen and name != "dispatch_cache":  # of `singledispatch`
                self.seen[id(cell)] = cell
                yield self._save(Variable, cell, name, "cell_contents").saved[0], name
        if not is_users_code(function):
            yield vars(function).get("__wrapped__"), own
            return
        label = f"a default argument of {own}"
        for name in filter(partial(getattr, function), ("__defaults__", "__kwdefaults__")):
            yield self._save(Variable, function, label, name).saved[0], label
        for name, value in self._save(Namespace, vars(function), own).saved[0].items():
            yield value, f"{own}.{name}"
        names, words, imports = hints.mentions(code)
        module = self._module(function.__globals__, held=not hints.ANY_GLOBAL.isdisjoint(words))
        if self.side and module:
            self.agents_codes |= {code} - self.codes if self.side == AGENT else set()
            self.codes.add(code)
            self.words |= words
            self._name(module, names)
            found = [hints.imported(function.__globals__, *each) for each in imports]
            if words & {"modules", "import_module"}:
                found += [*local_modules().values(), *map(sys.modules.get, sorted(words))]
            yield from zip(found, repeat(""))

    def _save_rows(self, items: list[Any], label: str) -> list[Any]:
        """Save the lists among these items together, if they are all plain. Give the rest."""
        rows = [item for item in items if type(item) is list and id(item) not in self.seen]
        if not rows or not ATOMS.issuperset(map(type, chain.from_iterable(rows))):
            return items
        for row in rows:
            self.meet(row, self.side)
        self.seen.update(zip(map(id, rows), rows, strict=True))
        self.places.append(ManyLists(rows, label, self.side))
        return [item for item in items if type(item) is not list]

    def _exempt(self, function: Any, is_cached: bool) -> bool:
        if is_function := type(function) is FunctionType:
            self.exempt[code_of(function)] = is_cached
        return is_function

    def _save(self, kind: Any, thing: Any, label: str, name: str = "") -> Any:
        self.meet(thing, self.side)
        self.places.append(place := kind(thing, label, self.side, name))
        return place

    def _module(self, space: dict[str, Any], held: bool) -> Namespace | None:
        key = id(space)
        if key not in self.modules and (self.side or not is_installed(space.get("__file__"))):
            self.seen[key], self.modules[key] = space, self._save(Namespace, space, "")
            self.modules[key].side = UNNAMED
        self.users_sides.add(self.side)
        if held and self.side:
            self.held[key] = self.side if self.held.get(key, self.side) == self.side else UNNAMED
        return self.modules.get(key)

    def _name(self, module: Namespace, names: Iterable[str]) -> None:
        for name in names:
            if name not in module.sides and name[:2] != "__":
                module.sides[name] = self.side
                self._later.append((module.saved[0].get(name), name, inf))
            elif module.sides.get(name) != self.side:
                self.contested.add(name)
