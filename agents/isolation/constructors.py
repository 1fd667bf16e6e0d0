"""A sweep makes all its worlds and agents before it runs any, so they must not share options."""

from collections.abc import Callable
from typing import Any, TypeVar

from peaslab.agents.isolation.hints import readers
from peaslab.agents.isolation.places import Place, Variable, Watch
from peaslab.agents.isolation.reach import AGENT, Reach
from peaslab.agents.isolation.seeding import seeds_supplied
from peaslab.common import InputError
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.audit import GeneratorWatch
from peaslab.probability.streams import bits, episode_key, generators_kept, global_generators

Made = TypeVar("Made")


class Constructor:
    """Watches the variables of a class, or of a function that makes a world or an agent."""

    def __init__(self, recipe: Any) -> None:
        self.name, self.reach = name_of(recipe), Reach()
        self.reach.follow([recipe], self.name, AGENT)
        self.watch = Watch(self.reach.places if self.reach.has_users_code else [])
        self.first: dict[str, str] | None = None  # what the first call stored, that others read

    def call(self, make: Callable[[], Made]) -> Made:
        made, now = make(), {}
        for place in self.watch.changes():
            if type(place) in (Place, Variable) and readers(place.label, self.reach.codes):
                now[place.label] = _digest(place.read())
        self.first = now if self.first is None else self.first
        for label, _ in sorted(self.first.items() ^ now.items()):
            raise InputError(
                f"{self.name} stores an option in {label}, which all of its objects share, so each "
                "would get the last value; store it in self."
            )
        return made


def for_each_seed(make: Callable[[], Made]) -> Callable[[int], Made]:
    """What `make` gives under a seed. It is called again only if it draws, as for first weights."""

    def seeded(seed: int) -> tuple[Made, bool]:
        with generators_kept(), seeds_supplied():
            for number, (_, _, seed_with) in enumerate(global_generators()):
                seed_with(bits(episode_key(seed), number) % 2**32)
            watch = GeneratorWatch()
            return make(), watch.drawn()

    first, has_drawn = seeded(0)
    return lambda seed: seeded(seed)[0] if has_drawn and seed else first


def _digest(contents: Any) -> str:
    from peaslab.agents.isolation.fingerprints import Fingerprinter

    return Fingerprinter().digest(contents)
