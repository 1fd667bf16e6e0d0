"""The environment contract: a world as rules over immutable, hashable states.

An environment holds no current state and draws no random number. That is what lets one definition
be simulated, searched, solved and analysed.
"""

import copy
import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from peaslab.common import InputError, PeaslabError, WorldError, brief
from peaslab.common.checks import takes as takes
from peaslab.environments.core.repeating import Repeater, repeater
from peaslab.environments.core.worlds import Simulator, World, name_of, require_world, summary
from peaslab.probability.distributions import CHANCE, Distribution, sample
from peaslab.probability.streams import SENSOR, START, WORLD, Stream

Reward = Callable[[Any, Any, Any], Any]
_HINTS = {"heuristic": {"goal", "cost"}, "hopeless": {"goal", "transition", "legal"}}
_HINTS |= {"all_goals": {"goal"}, "predecessors": {"transition", "legal"}}


class Environment(World):
    """Subclass this, and give `actions`, `start` and `transition`. The rest is optional.

    `start`, `transition` and `percept` return a plain value, or a `Distribution` of values.

    Write `reward(state, action, next_state)` to say what a step earns. The default is 0. Its
    docstring becomes the performance measure in the world's PEAS.
    """

    secret = ""  # why an agent may not plan from these rules, if they give the answers away

    def __init_subclass__(cls) -> None:
        """Drop an inherited hint for search, if this class changes the rules that it rests on."""
        super().__init_subclass__()
        for hint, rules in _HINTS.items():
            author: Any = next(kind for kind in cls.__mro__ if hint in vars(kind))
            # A class with no goal wrote its hint for whatever goal its subclasses have.
            has_goal = getattr(author, "goal", Environment.goal) is not Environment.goal
            if has_goal and any(_replaces(cls, author, rule) for rule in rules):
                setattr(cls, hint, getattr(Environment, hint))

    @abstractmethod
    def start(self) -> Any:
        """The first state."""

    @abstractmethod
    def transition(self, state: Any, action: Any) -> Any:
        """The state after `action` in `state`, or a `Distribution` of states."""

    def percept(self, state: Any) -> Any:
        """What the agent senses. Write `percept(self, state, action)` if that also depends on the
        action that led to the state. The action is None at the start.
        """
        return state

    @property
    def percept_takes_action(self) -> bool:
        """Whether `percept` has a second parameter that is required, or is named for the action."""
        code = getattr(getattr(self.percept, "__func__", None), "__code__", None)
        if code and code.co_argcount == 2 and not hasattr(self.percept, "__wrapped__"):
            return False  # the usual case, which is not worth building a signature for
        if not takes(self.percept, 2):
            return False
        names = list(inspect.signature(self.percept).parameters)[1:2]
        return not takes(self.percept, 1) or any(n == "a" or "action" in n for n in names)

    def reward(self, state: Any, action: Any, next_state: Any) -> Any:
        return 0

    def terminal(self, state: Any) -> bool:
        """Whether the episode ends in `state`, in success or in failure."""
        return False

    def legal(self, state: Any) -> Sequence[Any]:
        """The actions allowed in `state`. States with the same percept must allow the same ones."""
        return self.actions

    # For agents that search.

    def goal(self, state: Any) -> bool:
        """Whether `state` is one that a search or a goal-based agent should reach."""
        return False

    def cost(self, state: Any, action: Any, next_state: Any) -> float:
        """What a search pays when `action` leads from `state` to `next_state`. Never negative."""
        return 1

    def heuristic(self, state: Any) -> float:
        """An estimate of the cost from `state` to a goal. A* is optimal if it is never too high."""
        return 0

    def hopeless(self, state: Any) -> bool | str:
        """True, or the reason, if no goal can be reached from `state`. It saves a search."""
        return False

    def all_goals(self) -> Iterable[Any]:
        """Every goal state. Only bidirectional search needs this and `predecessors`."""
        return ()

    def predecessors(self, state: Any) -> Iterable[Any]:
        """Every state from which one action leads to `state`. Listing others too does no harm."""
        return ()

    # For agents that track what they cannot see.

    def revise(self, state: Any, percept: Any) -> Any:
        """The state most like `state` that could give `percept`, or None if that is hard to say.

        It rescues an agent whose every guess has been ruled out, as happens in a large world.
        """
        return None

    def with_performance(self, measure: Callable[..., Any], description: str = "") -> Self:
        """This world, rewarded by `measure(next_state)` or `measure(state, action, next_state)`.

        `description` says in words what is measured, for the world's PEAS.
        """
        world = copy.copy(self)
        vars(world)["reward"] = as_reward(measure)
        world.performance = description or summary(measure) or f"The sum of {name_of(measure)}."
        return world

    def simulator(self) -> Simulator:
        require_world(self)
        return Run(self)


def _replaces(kind: type, base: type, rule: str) -> bool:
    """Whether a class has put another rule in the place of one that its base had written."""
    theirs = getattr(base, rule, None)
    written = theirs is not None and not getattr(theirs, "__isabstractmethod__", False)
    return written and getattr(kind, rule) is not theirs


class Run(Simulator):
    """An environment's rules, with a current state and one episode's random stream."""

    def __init__(self, world: Environment) -> None:
        self.world, self.actions, self.discount = world, world.actions, world.discount
        self.always_legal = not defines(world, "legal")
        self.by_action = world.percept_takes_action
        self.sense: Any = world.percept if defines(world, "percept") else None

    def reset(self, key: int, start: Any = None) -> tuple[Any, bool]:
        world = self.world
        self.time, self.world_rng, self.noise = 0, Stream(key, WORLD), Stream(key, SENSOR)
        self.repeater: Repeater | None = repeater(world)
        state = world.start() if start is None else start
        if isinstance(state, Distribution):
            state = state.pick(Stream(key, START), 0)
        require_state(state, f"{name_of(world)}.start" if start is None else "start=")
        if start is not None:
            _require_shape(state, world)
        self.state = state
        percept = self.sense(state, None) if self.by_action else world.percept(state)
        if isinstance(percept, Distribution):
            percept = percept.pick(self.noise, 0)
        return percept, world.terminal(state)

    def step(self, action: Any) -> tuple[Any, float, bool]:
        world, before, time = self.world, self.state, self.time
        if (kept := self.repeater) is not None and kept.is_useful:
            state = kept.transition(before, action)
        else:
            state = world.transition(before, action)
        if type(state) in CHANCE:
            state = state.pick(self.world_rng, time)
        try:
            hash(state)
        except TypeError:
            require_state(state, f"{name_of(world)}.transition")
        if state is None:
            require_state(state, f"{name_of(world)}.transition")
        self.state, self.time = state, time + 1
        if (sense := self.sense) is None:
            percept = state
        else:
            percept = sense(state, action) if self.by_action else sense(state)
            if type(percept) in CHANCE:
                percept = percept.pick(self.noise, time + 1)
        return percept, world.reward(before, action, state), world.terminal(state)

    def legal_actions(self) -> Sequence[Any]:
        if self.always_legal:
            return self.world.actions
        return self.world.legal(self.state) or no_actions(self.world, self.state)

    def host(self, agent: Any) -> World:
        return self.world


def _require_shape(start: Any, world: Environment) -> None:
    """Refuse a `start=` that the rules choke on, and show what the world's own states are like."""
    try:
        sensor(world)(start, None)
        if not world.terminal(start):
            world.legal(start)
    except (TypeError, ValueError, AttributeError, LookupError) as error:
        own = sample(world.start(), Stream())
        if isinstance(error, PeaslabError) or type(own) is type(start):
            raise
        raise InputError(
            f"start={brief(start)} is not a state of {name_of(world)}; "
            f"give one like {brief(own, 160)}."
        ) from error


def require_rules(world: Any, user: str) -> Environment:
    """The world, if it is written as rules. `user` names what needs them."""
    require_world(world)
    if not world.single_agent:
        world.simulator()  # which refuses, and says how to get a world for one of the agents
    if not isinstance(world, Environment):
        raise WorldError(
            f"{user} needs a world's rules, but {name_of(world)} is a simulator, which can only "
            "be run; use reflex or learning agents in it, with simulate or compare."
        )
    world._refresh()
    return world


def require_state(state: Any, source: str) -> None:
    """Refuse a value that cannot be a state, naming the method that gave it."""
    if state is None:
        raise WorldError(f"{source} gave None instead of a state; is a return missing?")
    try:
        hash(state)
    except TypeError:
        raise WorldError(
            f"{source} gave {brief(state)}, which is not hashable; build states from tuples, "
            "NamedTuples, frozensets and frozen dataclasses, and chance with weighted({...})."
        ) from None


def no_actions(world: Environment, state: Any) -> Sequence[Any]:
    """What is legal where `legal` gave nothing, which only a terminal state may do."""
    if world.terminal(state):
        return ()
    raise WorldError(
        f"{name_of(world)}.legal gave no actions for {brief(state)}; "
        "give at least one, or make that state terminal."
    )


def defines(world: Environment, method: str) -> bool:
    """Whether a world has its own version of an optional method."""
    return getattr(getattr(world, method), "__func__", None) is not getattr(Environment, method)


def sensor(world: Environment) -> Callable[[Any, Any], Any]:
    """The world's `percept`, as a function of the state and the action that led there."""
    percept: Callable[..., Any] = world.percept
    return percept if world.percept_takes_action else lambda state, action: percept(state)


def as_reward(measure: Callable[..., Any]) -> Reward:
    """A function of a whole step, from one of a whole step or of the next state alone."""
    if takes(measure, 1):
        return lambda state, action, next_state: measure(next_state)
    if takes(measure, 3):
        return measure
    raise InputError(
        f"{brief(measure)} must be a function of (state) or of (state, action, next_state)."
    )
