"""Ways to choose an action while learning, after chapter 2 of Sutton and Barto's textbook.

`values` holds the value of each action that is legal at one percept, and `tries` how often each was
taken. An action is a position in them, and `draw` is a random number in [0, 1). Long trainings
compile these very functions, so they keep to numbers and plain loops.
"""

import math
from typing import Any


def best(values: Any, draw: float) -> int:
    """The action of highest value. Ties go by chance, or a table of zeros would go one way only."""
    top, runner_up, chosen = values[0], -math.inf, 0
    for action in range(1, len(values)):
        runner_up = max(runner_up, min(top, values[action]))
        chosen = action if values[action] > top else chosen
        top = max(top, values[action])
    if runner_up == top:
        ties = 0
        for value in values:
            ties += value == top
        skip = int(draw * ties)
        for action in range(len(values)):
            if values[action] == top:
                if skip == 0:
                    return action
                skip -= 1
    return chosen


def epsilon_greedy(values: Any, epsilon: float, draw: float) -> int:
    """With probability ε any action, and otherwise the best."""
    if draw < epsilon:  # whichever side it falls, the draw is scaled to [0, 1) and used again
        return int(draw / epsilon * len(values))
    return best(values, (draw - epsilon) / (1 - epsilon))


def epsilon_greedy_mean(values: Any, epsilon: float) -> float:
    """The mean value of the action that `epsilon_greedy` takes."""
    mean = 0.0
    for value in values:
        mean += value / len(values)
    return float(epsilon * mean + (1 - epsilon) * max(values))


def by_appeal(values: Any, tries: Any, temperature: float, ucb: float, draw: float) -> int:
    """Softmax if there is a temperature, and otherwise the action with the highest upper bound."""
    top, total = weigh(values, tries, temperature, ucb)
    draw *= total
    chosen = 0
    for action in range(len(values)):
        share = weight(appeal(values, tries, action, ucb), top, temperature)
        if share > 0 and draw >= 0:
            chosen = action
        draw -= share
    return chosen


def by_appeal_mean(values: Any, tries: Any, temperature: float, ucb: float) -> float:
    """The mean value of the action that `by_appeal` takes."""
    top, total = weigh(values, tries, temperature, ucb)
    mean = 0.0
    for action in range(len(values)):
        share = weight(appeal(values, tries, action, ucb), top, temperature)
        mean += values[action] * share / total
    return mean


def weigh(values: Any, tries: Any, temperature: float, ucb: float) -> tuple[float, float]:
    """The highest appeal of any action, and the sum of the weights."""
    top, total = -math.inf, 0.0
    for action in range(len(values)):
        top = max(top, appeal(values, tries, action, ucb))
    for action in range(len(values)):
        total += weight(appeal(values, tries, action, ucb), top, temperature)
    return top, total


def weight(own: float, top: float, temperature: float) -> float:
    """How likely an action of this appeal is, beside the most appealing one."""
    if temperature > 0:
        return math.exp((own - top) / temperature)
    return 1.0 if own == top else 0.0


def appeal(values: Any, tries: Any, action: int, ucb: float) -> float:
    """An action's value, plus UCB's bonus for having been tried little. -1 stands for no UCB."""
    if ucb < 0:
        return float(values[action])
    if tries[action] == 0:
        return math.inf
    return float(values[action] + ucb * math.sqrt(math.log(sum(tries)) / tries[action]))
