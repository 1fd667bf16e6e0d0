"""POMCP for an agent that can afford only a thousand simulations a step.

With so few, the plain search mostly measures its own random moves. Three changes fix that:

1. Rollouts repeat the best fixed action, and the tree learns only what can be *gained* over them.
   A lucky draw of the hidden state then no longer looks like a good action.
2. A node is worth its best action, as in Bellman's equation, and not the mean of all that it tried.
3. The tree goes only as deep as the simulations can fill. Otherwise the action that happens to be
   tried most has the deepest tree, and looks best for that reason alone.
"""

from collections.abc import Callable, Sequence
from functools import cache
from math import log
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from peaslab.agents.pomdp.pomcp import History
from peaslab.agents.pomdp.sampling import Place, Sampler
from peaslab.probability.beliefs import Belief, resample

EXPLORATION = 3  # times the spread of a node's returns
PERCEPTS = 1.5  # that an action is taken to lead to, in judging how deep the tree can be
SHARE = 50  # each fixed action is scored on one draw for this many simulations
STEPS = 6  # that a simulation may take on average, with its rollouts

Estimate = Callable[[Place, int], float]  # what a place is worth with so many steps left


class Advice(NamedTuple):
    values: dict[Any, float]
    simulations: int


def advise(
    sampler: Sampler, belief: Belief, depth: int, simulations: int, guess: Estimate | None = None
) -> Advice:
    """Each action's value over `depth` steps. A `guess`, if given, takes the place of rollouts."""
    sampler.make_room()
    rng, places = Random(belief.salt), list(map(sampler.place, belief))
    drawn = resample(belief, max(1, simulations // SHARE), belief.salt)
    few = [sampler.place(state) for state, copies in drawn.items() for _ in range(copies)]
    legal, fixed = places[0].legal, None

    def score(action: Any) -> float:  # all the actions meet the same luck
        return fmean(repeat(sampler, p, action, depth, Random(i)) for i, p in enumerate(few))

    if guess is None:
        fixed = max(legal, key=score)
    estimate = cache(guess or (lambda place, left: repeat(sampler, place, fixed, left, rng)))
    tree = GainTree(sampler, legal, estimate, rng)
    reach = max(2, int(log(simulations) / log(PERCEPTS * max(len(legal), 2))))
    last = sampler.steps + STEPS * simulations
    draws = rng.choices(places, list(belief.values()), k=max(simulations, len(legal)))
    for place in draws:
        tree.simulate(tree.root, place, depth, reach)
        if sampler.steps > last and tree.root.visits >= len(legal):
            break

    gains = dict(zip(legal, tree.root.values, strict=True))
    if guess is None and max(gains, key=gains.__getitem__) != fixed:
        # The best of many noisy means is too high, so try the tree's plan on fresh draws.
        fresh = rng.choices(places, list(belief.values()), k=max(1, tree.root.visits // 5))
        if fmean(tree.follow(place, depth) for place in fresh) <= 0:
            gains = {action: min(gain, 0) for action, gain in gains.items()}
            gains = {fixed: 0.0} | {a: gain for a, gain in gains.items() if a != fixed}
    base = fmean(estimate(place, depth) for place in few)
    return Advice({action: base + gain for action, gain in gains.items()}, tree.root.visits)


class GainTree:
    """A tree whose values are gains over an `estimate`."""

    def __init__(
        self, sampler: Sampler, legal: Sequence[Any], estimate: Estimate, rng: Random
    ) -> None:
        self.sampler, self.estimate, self.rng = sampler, estimate, rng
        self.root, self.discount = History(legal), float(sampler.world.discount)

    def simulate(self, node: History, place: Place, left: int, reach: int) -> None:
        i = node.choose(EXPLORATION * node.spread)
        after, gain, key = self._step(node, i, place, left)
        revision = 0.0
        if key and reach > 1:
            if child := node.children.get(key):
                before = max(child.values)
                self.simulate(child, after, left - 1, reach - 1)
                gain += self.discount * max(child.values)
                revision = child.visits * (max(child.values) - before)  # of its earlier visits
            else:
                node.children[key] = History(after.legal)
        node.record(i, gain)
        node.values[i] += self.discount * revision / node.tries[i]

    def follow(self, place: Place, left: int) -> float:
        """The gain in one play that takes the best action at each node, and learns nothing."""
        node: History | None = self.root
        total, weight = 0.0, 1.0
        while node and max(node.values) > 0:
            place, gain, key = self._step(node, node.values.index(max(node.values)), place, left)
            total, weight, left = total + weight * gain, weight * self.discount, left - 1
            node = node.children.get(key)
        return total

    def _step(self, node: History, i: int, place: Place, left: int) -> tuple[Place, float, Any]:
        """The next place, the gain, and the key of the next node, which is None at the end."""
        after, reward, _ = self.sampler.step(place, node.actions[i], self.rng)
        gain = reward - self.estimate(place, left)
        if not after.legal or left == 1:
            return after, gain, None
        key = i, self.sampler.percept(after, node.actions[i], self.rng)
        return after, gain + self.discount * self.estimate(after, left - 1), key


def repeat(sampler: Sampler, place: Place, action: Any, steps: int, rng: Random) -> float:
    """The return of taking one action again and again, or where it is illegal, the first legal."""
    total, weight, discount = 0.0, 1.0, float(sampler.world.discount)
    for left in range(steps, 0, -1):
        if not place.legal:
            break
        taken = action if action in place.legal else place.legal[0]
        after, reward, certain = sampler.step(place, taken, rng)
        if after is place and certain:  # so every later step is this one
            times = left if discount == 1 else (1 - discount**left) / (1 - discount)
            return total + weight * reward * times
        place, total, weight = after, total + weight * reward, weight * discount
    return total
