"""Counterfactual regret minimisation (CFR) and best responses, on a game's tree and plain dicts.

A *profile* has both players' strategies: `profile[information set][action]` is a probability.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from peaslab.environments.derived.extensive import (
    ChanceNode,
    EndNode,
    ExtensiveForm,
    InformationSet,
    TreeNode,
)

Profile = dict[InformationSet, dict[Any, float]]


def cfr(game: ExtensiveForm, plus: bool = True) -> Iterator[Profile]:
    """The average profile after each iteration. In a zero-sum game it tends to an equilibrium.

    The players take turns to add up their regrets: how much more each action would have won than
    their strategy did. Then they play each action in proportion to its positive regret. With
    `plus` this is CFR+, which forgets negative regrets and counts later iterations for more.

    >>> from itertools import islice
    >>> from peaslab.environments import KuhnPoker
    >>> game = ExtensiveForm(KuhnPoker())
    >>> *_, profile = islice(cfr(game), 200)
    >>> round(expected_score(game.root, profile, 0), 3)
    -0.056
    """
    sets = [info for by_history in game.information_sets for info in by_history.values()]
    regrets = {info: dict.fromkeys(info.actions, 0.0) for info in sets}
    played = {info: dict.fromkeys(info.actions, 0.0) for info in sets}

    def walk(node: TreeNode, player: int, mine: float, others: float) -> float:
        """A node's value. The player leads here with probability `mine`, and all else `others`."""
        if isinstance(node, EndNode):
            return node.scores[player]
        if isinstance(node, ChanceNode):
            return sum(p * walk(child, player, mine, others * p) for child, p in node.outcomes)
        strategy = current[node.info]
        branches = zip(strategy.items(), node.children, strict=True)
        if node.info.player != player:
            return sum(p * walk(child, player, mine, others * p) for (_, p), child in branches)
        values = {a: walk(child, player, mine * p, others) for (a, p), child in branches}
        value = sum(strategy[action] * values[action] for action in values)
        for action in values:
            regrets[node.info][action] += others * (values[action] - value)
            played[node.info][action] += (iteration if plus else 1) * mine * strategy[action]
        return value

    iteration = 0
    while True:
        iteration += 1
        for player in (0, 1):
            current = {info: in_proportion(regrets[info]) for info in sets}
            walk(game.root, player, 1.0, 1.0)
            for info in sets if plus else ():
                regrets[info] = {a: max(regret, 0.0) for a, regret in regrets[info].items()}
        yield {info: in_proportion(played[info]) for info in sets}


def in_proportion(weights: dict[Any, float]) -> dict[Any, float]:
    """Regret matching: probabilities in proportion to the positive weights, or else all equal."""
    total = sum(max(weight, 0.0) for weight in weights.values())
    return {a: max(w, 0.0) / total if total else 1 / len(weights) for a, w in weights.items()}


def expected_score(node: TreeNode, profile: Profile, player: int) -> float:
    """What a player can expect from a node on, if everyone follows the profile."""
    if isinstance(node, EndNode):
        return node.scores[player]
    return sum(p * expected_score(child, profile, player) for child, p in _branches(node, profile))


def best_response_score(game: ExtensiveForm, profile: Profile, player: int) -> float:
    """The most that a player can expect, if the others follow the profile.

    It must take one action in all the nodes of an information set, so it weighs each node by the
    probability that chance and the others lead there.
    """
    members: dict[InformationSet, list[tuple[list[TreeNode], float]]] = defaultdict(list)

    def gather(node: TreeNode, reach: float) -> None:
        if isinstance(node, EndNode):
            return
        if isinstance(node, ChanceNode) or node.info.player != player:
            for child, p in _branches(node, profile):
                gather(child, reach * p)
        else:
            members[node.info].append((node.children, reach))
            for child in node.children:
                gather(child, reach)

    @cache
    def best_action(info: InformationSet) -> int:
        def worth(action: int) -> float:
            return sum(reach * value(children[action]) for children, reach in members[info])

        return max(range(len(info.actions)), key=worth)

    def value(node: TreeNode) -> float:
        if isinstance(node, EndNode):
            return node.scores[player]
        if isinstance(node, ChanceNode) or node.info.player != player:
            return sum(p * value(child) for child, p in _branches(node, profile))
        return value(node.children[best_action(node.info)])

    gather(game.root, 1.0)
    return value(game.root)


def _branches(node: Any, profile: Profile) -> list[tuple[TreeNode, float]]:
    if isinstance(node, ChanceNode):
        return node.outcomes
    return list(zip(node.children, profile[node.info].values(), strict=True))
