"""How the built-in worlds take their options, so that none is ever ignored in silence."""

from typing import Any

from peaslab.common import InputError
from peaslab.common.checks import require_probabilities


def furnish(world: Any, owner: type, discount: Any = None, **members: Any) -> None:
    """Set a world's members, except those that a subclass of `owner` gives in its own body."""
    if discount is not None:
        require_probabilities(discount=discount)
        world.discount = discount
    theirs = set[str]()
    for kind in type(world).__mro__:
        if kind is owner:
            break
        theirs |= vars(kind).keys() | ({"performance"} if "reward" in vars(kind) else set())
    vars(world).update({name: value for name, value in members.items() if name not in theirs})


class FixedOption:
    """An option that is used up in making a world, so that setting it later would do nothing."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.owner, self.name = owner, name

    def __get__(self, world: Any, kind: type) -> Any:
        if world is None or self.name not in vars(world):
            raise AttributeError(self.name)
        return vars(world)[self.name]

    def __set__(self, world: Any, value: Any) -> None:
        if type(world) is self.owner:  # a subclass may have its own use for the name
            raise InputError(
                f"{self.name} cannot be changed once the world is made; make another, "
                f"with {self.owner.__name__}({self.name}=...)."
            )
        vars(world)[self.name] = value
