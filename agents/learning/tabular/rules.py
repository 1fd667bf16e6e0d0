"""How a tabular learner chooses and how it updates, after Sutton and Barto's textbook.

`q` holds the value of each action that is legal at one percept, and `tries` how often each has been
updated. An action is a position in them. The agents call these functions on lists, and the fast
path compiles the very same ones for arrays, so they keep to numbers and plain loops.
"""

import math
from typing import Any, NamedTuple

Q_LEARNING, SARSA, EXPECTED_SARSA, MONTE_CARLO = range(4)
EPSILON_GREEDY, SOFTMAX, UCB = range(3)


class Settings(NamedTuple):
    """All that the rules need to know during one episode."""

    method: int
    discount: float
    alpha: float
    patience: float  # if above 0, the step size falls as an action is tried more often
    by_reversals: bool  # if so, it falls each time that an action's error changes sign
    exploration: int
    amount: float  # ε, the temperature, or the weight of UCB's bonus


def target(reward: float, ahead: float, settings: Settings) -> float:
    """What an action turned out to be worth: its reward, and then whatever lay ahead."""
    return reward + settings.discount * ahead


def update(q: Any, tries: Any, swings: Any, action: int, target: float, settings: Settings) -> None:
    """Move an action's value a step towards a target.

    `swings` has the sign of each action's last error, and its size is 1 more than the reversals.
    """
    error, step_size = target - q[action], settings.alpha
    if settings.patience > 0:
        step_size *= settings.patience / (settings.patience + tries[action])
    if settings.by_reversals and error != 0:
        count = abs(swings[action]) + (error * swings[action] <= 0)
        swings[action] = count if error > 0 else -count
        step_size /= count
    q[action] += step_size * error
    tries[action] += 1


def outlook(q: Any, tries: Any, next_action: int, settings: Settings) -> float:
    """What the next percept is taken to be worth. This is where the methods differ."""
    if settings.method == Q_LEARNING:
        return highest(q)
    if settings.method == SARSA:
        return float(q[next_action])
    return expected(q, tries, settings)


def choose(q: Any, tries: Any, luck: float, settings: Settings) -> int:
    """The action that the exploring policy takes, given one random number in [0, 1)."""
    if settings.exploration == EPSILON_GREEDY:
        epsilon = settings.amount
        if luck < epsilon:  # whichever side it falls, luck is scaled to [0, 1) and used again
            return int(luck / epsilon * len(q))
        return best(q, (luck - epsilon) / (1 - epsilon))

    top, total = weigh(q, tries, settings)
    luck *= total
    chosen = 0
    for action in range(len(q)):
        share = weight(q, tries, action, top, settings)
        if share > 0 and luck >= 0:
            chosen = action
        luck -= share
    return chosen


def expected(q: Any, tries: Any, settings: Settings) -> float:
    """The mean value of the action that `choose` would take."""
    mean = 0.0
    if settings.exploration == EPSILON_GREEDY:
        for action in range(len(q)):
            mean += q[action] / len(q)
        return settings.amount * mean + (1 - settings.amount) * highest(q)

    top, total = weigh(q, tries, settings)
    for action in range(len(q)):
        mean += q[action] * weight(q, tries, action, top, settings) / total
    return mean


def highest(q: Any) -> float:
    top: float = q[0]
    for action in range(1, len(q)):
        if q[action] > top:
            top = q[action]
    return top


def best(q: Any, luck: float) -> int:
    """The action of highest value. Luck breaks ties, or a table of zeros would go one way only."""
    top, ties, chosen = highest(q), 0, 0
    for action in range(len(q)):
        is_top = q[action] == top  # sums, not branches, which the processor would guess wrong
        ties, chosen = ties + is_top, chosen + is_top * action
    if ties > 1:
        skip = int(luck * ties)
        for action in range(len(q)):
            if q[action] == top:
                if skip == 0:
                    return action
                skip -= 1
    return chosen


def weigh(q: Any, tries: Any, settings: Settings) -> tuple[float, float]:
    """For softmax and UCB: the highest appeal of any action, and the sum of the weights."""
    top, total = -math.inf, 0.0
    for action in range(len(q)):
        top = max(top, appeal(q, tries, action, settings))
    for action in range(len(q)):
        total += weight(q, tries, action, top, settings)
    return top, total


def weight(q: Any, tries: Any, action: int, top: float, settings: Settings) -> float:
    """How likely an action is, beside the most appealing one."""
    own = appeal(q, tries, action, settings)
    if settings.exploration == SOFTMAX and settings.amount > 0:
        return math.exp((own - top) / settings.amount)
    return 1.0 if own == top else 0.0


def appeal(q: Any, tries: Any, action: int, settings: Settings) -> float:
    """An action's value, to which UCB adds a bonus for having been tried little."""
    if settings.exploration != UCB:
        return float(q[action])
    if tries[action] == 0:
        return math.inf
    visits = 0
    for other in range(len(tries)):
        visits += tries[other]
    return float(q[action]) + settings.amount * math.sqrt(math.log(visits) / tries[action])
