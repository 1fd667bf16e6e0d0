"""A many-agent world in extensive form: the tree of all its plays, and what each player knows.

A player knows its *history*: the percept at each of its turns, and the action that it then took.
The nodes at which it has one history form an *information set*, as it cannot tell them apart. So
nobody forgets anything, whatever the percepts are. Players who choose at once go one after the
other in the tree, and the later ones do not see what the earlier chose.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from peaslab.common import BudgetError, NotExactError, WorldError, brief
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import require_state
from peaslab.environments.core.many_agents import ManyAgentEnvironment
from peaslab.environments.core.players import acting_in, numbered
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.audit import Audit, complaint
from peaslab.environments.derived.noting import Notes
from peaslab.probability.distributions import Distribution, needs_numbers, outcomes
from peaslab.probability.streams import Stream

MAX_NODES = 2_000_000
PATIENCE = 20_000  # nodes, after which the size of the whole tree is estimated
LONGEST = 100  # rounds that the estimate follows
AUDITED = 300  # calls of each rule that are repeated at the end, to see that it is a function

History = tuple[Any, ...]  # percept, action, percept, ..., percept


class EndlessGameError(NotExactError):
    """A game has plays that never end, or are too long to follow."""


@dataclass(frozen=True, eq=False, slots=True)
class InformationSet:
    player: int  # its place in world.players
    history: History
    actions: tuple[Any, ...]


class EndNode(NamedTuple):
    scores: tuple[float, ...]  # by player


class ChanceNode(NamedTuple):
    outcomes: list[tuple["TreeNode", float]]


class ChoiceNode(NamedTuple):
    info: InformationSet
    children: list["TreeNode"]  # one for each of info.actions


TreeNode = EndNode | ChanceNode | ChoiceNode


class ExtensiveForm:
    """A world's tree, from `root`, and each player's `information_sets`, by history.

    `steps` ends a play after so many rounds. `at_end(form, scores)` hears of each play as it is
    found, and may raise an error to stop the listing.

    >>> from peaslab.environments import KuhnPoker
    >>> form = ExtensiveForm(KuhnPoker())
    >>> form.nodes, [len(sets) for sets in form.information_sets]
    (55, [6, 6])
    """

    def __init__(
        self,
        world: ManyAgentEnvironment,
        steps: int | None = None,
        max_nodes: int = MAX_NODES,
        at_end: Callable[["ExtensiveForm", tuple[float, ...]], None] | None = None,
    ) -> None:
        self.world, self.steps, self.max_nodes, self.at_end = world, steps, max_nodes, at_end
        self.numbers, self.nodes = numbered(world), 0
        self.information_sets: list[dict[History, InformationSet]] = [{} for _ in self.numbers]
        self._audit, self._path = Audit(world), list[Any]()
        pasts, scores = ((),) * len(self.numbers), (0.0,) * len(self.numbers)
        try:
            with Notes(world).taken():
                self.root = self._chance(self._ask("start"), self._begin, pasts, scores)
        except RecursionError:
            raise self._endless(f"goes on for over {len(self._path)} rounds") from None
        self._audit.ask_again()
        self._audit.require_no_draws()

    def _begin(self, state: Any, pasts: Any, scores: Any) -> TreeNode:
        require_state(state, f"{name_of(self.world)}.start")
        return self._round(state, pasts, scores)

    def _round(self, state: Any, pasts: tuple[History, ...], scores: Any) -> TreeNode:
        """The tree below a state. `pasts` has each player's history, up to its last action."""
        acting = () if len(self._path) == self.steps else acting_in(self.world, state)
        if not acting:
            self._count()
            if self.at_end:
                self.at_end(self, scores)
            return EndNode(scores)
        if self.steps is None and state in self._path:
            raise self._endless(f"can come back to {brief(state)}")
        self._path.append(state)
        node = self._turn(state, acting, {}, pasts, scores)
        self._path.pop()
        return node

    def _turn(self, state: Any, waiting: Sequence[Any], chosen: Any, *so_far: Any) -> TreeNode:
        """The rest of a round, in which some have `chosen` and others are `waiting`."""
        if waiting:
            percept = self._ask("percept", state, waiting[0])
            return self._chance(percept, self._choice, state, waiting, chosen, *so_far)
        after = self._ask("transition", state, chosen)
        return self._chance(after, self._arrive, state, chosen, *so_far)

    def _choice(
        self, percept: Any, state: Any, waiting: Any, chosen: Any, pasts: Any, scores: Any
    ) -> TreeNode:
        self._count()
        info = self._information_set(waiting[0], percept, state, pasts)
        before, after, children = pasts[: info.player], pasts[info.player + 1 :], []
        for action in info.actions:
            longer = (*before, (*info.history, action), *after)
            joint = {**chosen, waiting[0]: action}
            children.append(self._turn(state, waiting[1:], joint, longer, scores))
        return ChoiceNode(info, children)

    def _information_set(self, player: Any, percept: Any, state: Any, pasts: Any) -> InformationSet:
        if (number := self.numbers.get(player)) is None:
            raise WorldError(f"{name_of(self.world)} has {brief(player)} act, who is not a player.")
        history = (*pasts[number], hashable(percept))
        legal = tuple(self._ask("legal", state, player))
        known = self.information_sets[number]
        if (info := known.get(history)) is None:
            info = known[history] = InformationSet(number, history, legal)
        if not legal or (legal != info.actions and set(legal) != set(info.actions)):
            fix = "states that look the same to a player must allow it the same actions"
            fix = fix if legal else "give at least one action, or make that state terminal"
            raise WorldError(complaint(self.world, "legal", (state, player), legal, fix))
        return info

    def _arrive(self, after: Any, state: Any, chosen: Any, pasts: Any, scores: Any) -> TreeNode:
        require_state(after, "The transition")
        rewards = self._ask("rewards", state, chosen, after)
        if rewards != {}:
            scores = list(scores)
            try:
                for player, reward in rewards.items():
                    number = self.numbers[player]
                    earlier_actions = max(0, len(pasts[number]) // 2 - 1)
                    scores[number] += float(self.world.discount**earlier_actions * reward)
            except (AttributeError, KeyError, TypeError):
                scores = [math.nan]
            if not math.isfinite(sum(scores)):
                fix = "it must return a dict from players to finite numbers"
                call = state, chosen, after
                raise WorldError(complaint(self.world, "rewards", call, rewards, fix))
        return self._round(after, pasts, tuple(scores))

    def _chance(self, result: Any, grow: Callable[..., TreeNode], *arguments: Any) -> TreeNode:
        """The tree that grows from a plain result, or a chance node over those of each outcome."""
        if not isinstance(result, Distribution):
            return grow(result, *arguments)
        self._count()
        branches = []
        for value, p in result.outcomes:
            try:
                p = float(p)
            except TypeError:
                raise needs_numbers("Solving a game", p) from None
            branches.append((grow(value, *arguments), p))
        return ChanceNode(branches)

    def _ask(self, method: str, *arguments: Any) -> Any:
        answer = getattr(self.world, method)(*arguments)
        if self.nodes < AUDITED or self.nodes % 97 == 0:
            answer = tuple(answer) if method == "legal" and iter(answer) is answer else answer
            self._audit.record(method, arguments, answer)
        return answer

    def _count(self) -> None:
        self.nodes += 1
        if self.nodes > self.max_nodes or (self.nodes == PATIENCE and self._is_hopeless()):
            work = f"Listing the plays of {name_of(self.world)}"
            work += " would have" if self.nodes <= self.max_nodes else ""
            raise BudgetError(work, self.max_nodes, "nodes", "max_nodes", "use a smaller game")

    def _is_hopeless(self) -> bool:
        """Knuth's estimate. The product of the numbers of branches along a random path is, on
        average, the number of plays. So at most one path in 100 gives 100 times too many.
        """
        world, rng, too_many = self.world, Stream(), 100 * self.max_nodes

        def is_wide() -> bool:
            result, plays = world.start(), 1
            for _ in range(LONGEST if self.steps is None else min(self.steps, LONGEST)):
                state, _ = rng.choice(states := outcomes(result))
                legal = {one: tuple(world.legal(state, one)) for one in acting_in(world, state)}
                plays *= len(states) * math.prod(map(len, legal.values()))
                if not legal or not 0 < plays <= too_many:
                    break
                result = world.transition(state, {one: rng.choice(legal[one]) for one in legal})
            return plays > too_many

        return sum(is_wide() for _ in range(20)) >= 10

    def _endless(self, how: str) -> EndlessGameError:
        return EndlessGameError(
            f"{name_of(self.world)} {how}, so its plays cannot all be listed; "
            "give a small limit on the rounds, with steps=."
        )
