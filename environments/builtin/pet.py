"""The virtual pet of Hébert's talk "An AI, NEAT plus ultra": keep it alive as long as you can.

The agent sees three needs. It does not see the health, wellbeing and weight that they act on.
"""

from functools import cache
from typing import NamedTuple

from peaslab.common.checks import require_counts
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.pictures import Cells

FULL = 10  # everything but health stays between 0 and this


class PetState(NamedTuple):
    health: int
    hunger: int = 1
    sleepiness: int = 1
    playfulness: int = 1
    wellbeing: int = 10
    weight: int = 5


class Needs(NamedTuple):
    hunger: int
    sleepiness: int
    playfulness: int


class Pet(Environment):
    """A pet that must be fed, played with and put to sleep, neither too little nor too much.

    `health` is what the pet starts with, and each tick costs at least 1. Its health, wellbeing and
    weight are hidden, unless `full_view` is true.
    """

    actions = ("feed", "play", "sleep", "nothing")
    performance = "The number of ticks that the pet lives."

    def __init__(self, health: int = 300, *, full_view: bool = False) -> None:
        require_counts(health=health)
        self.health, self.full_view = health, full_view
        self.enough_steps = health  # every tick costs at least 1

    def start(self) -> PetState:
        return PetState(self.health)

    def transition(self, state: PetState, action: str) -> PetState:
        # Tabulating calls this seven million times, and PetState(...) would double its cost.
        harm, body = _tick(state[1:], action)
        return tuple.__new__(PetState, (state[0] - harm,) + body)  # noqa: RUF005

    def percept(self, state: PetState) -> Needs | PetState:
        return state if self.full_view else tuple.__new__(Needs, state[1:4])

    def reward(self, state: PetState, action: str, next_state: PetState) -> int:
        return 1

    def terminal(self, state: PetState) -> bool:
        return state[0] <= 0

    def picture(self, state: PetState) -> Cells:
        levels = list(zip(state._fields, state, strict=True))[1:]
        rows = [name[0].upper() + "#" * level + "." * (FULL - level) for name, level in levels]
        rows[-1] = "K" + rows[-1][1:]  # for kilograms, since W is wellbeing
        legend = {"H": "hunger", "S": "sleepiness", "P": "playfulness", "W": "wellbeing"}
        legend |= {"K": "weight", "#": "level", ".": "empty"}
        return Cells(rows, legend, caption=f"health {state.health}")


@cache  # health plays no part in a tick, so two million states share 33,000 bodies
def _tick(body: tuple[int, ...], action: str) -> tuple[int, tuple[int, ...]]:
    """The health that a tick costs, and the other five levels after it."""
    pet = dict(zip(PetState._fields[1:], body, strict=True))

    def change(**amounts: int) -> None:
        for name, amount in amounts.items():
            pet[name] = min(max(pet[name] + amount, 0), FULL)

    if action == "feed":
        change(hunger=-7, weight=+1)
    elif action == "play":
        change(playfulness=-7, weight=-1, wellbeing=-1)
    elif action == "sleep":
        change(sleepiness=-7, wellbeing=-1)

    harm = 1
    if pet["hunger"] in (0, FULL):
        change(wellbeing=-1, weight=+1 if pet["hunger"] else -1)
    if pet["playfulness"] == FULL:
        change(weight=+1, wellbeing=-1)
    if pet["playfulness"] == 0:
        change(weight=-1)
    if pet["sleepiness"] in (0, FULL):
        change(wellbeing=-1)
        harm += 1

    harm += 2 * (pet["wellbeing"] == 0) + 2 * (pet["weight"] in (0, FULL))
    change(hunger=+3, sleepiness=+1, playfulness=+2)
    return harm, tuple(pet.values())
