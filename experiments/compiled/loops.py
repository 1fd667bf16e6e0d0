"""The compiled loops. They draw the very numbers that the runner would, from the same streams."""

from typing import Any

import numpy as np

from peaslab.agents.learning.tabular import rules
from peaslab.common.compiling import kernel
from peaslab.probability.streams import AGENT, SENSOR, START, WORLD, bits, draw


def stream(key: Any, number: int) -> Any:
    return bits(key, np.uint64(number))


def pick(first: Any, probability: Any, group: int, key: Any, position: int) -> int:
    """`Distribution.pick`, among the entries `first[group] : first[group + 1]`."""
    chosen, last = np.int64(first[group]), first[group + 1] - 1
    if chosen < last:
        luck = draw(key, np.uint64(position))
        for entry in range(chosen, last):
            luck -= probability[entry]
            chosen += luck >= 0  # counting, with no branch for the processor to guess wrong
    return int(chosen)


def pick_any(first: Any, probability: Any, group: int, key: Any, position: int) -> int:
    """`pick`, where no group is empty. If each has just one entry, there is nothing to look up."""
    return (
        group if len(probability) < len(first) else pick(first, probability, group, key, position)
    )


def pick_start(starts: Any, key: Any) -> int:
    """`pick` for a long list, by walking the running totals from a good guess."""
    luck, count = draw(stream(key, START), np.uint64(0)), len(starts.probability)
    chosen = int(luck * count)
    while chosen > 0 and luck < starts.before[chosen]:
        chosen -= 1
    while chosen < count - 1 and luck >= starts.before[chosen + 1]:
        chosen += 1
    if min(luck - starts.before[chosen], starts.before[chosen + 1] - luck) > count * 2.0**-50:
        return chosen
    return pick(starts.span, starts.probability, 0, stream(key, START), 0)  # rounding could decide


@kernel(allocates=False)
def learn(world: Any, starts: Any, learner: Any, run: Any, scores: Any) -> tuple[int, int]:
    """A `TabularLearner`'s episodes. Gives the steps taken, and the episodes cut short."""
    q, tries, taken, truncated = learner.q, learner.tries, 0, 0
    method, discount, _, patience, by_reversals, exploration, _ = learner.settings
    for episode in range(len(scores)):
        alpha, amount = learner.alphas[episode], learner.amounts[episode]
        settings = rules.Settings(
            method, discount, alpha, patience, by_reversals, exploration, amount
        )
        key = stream(run.key, run.first + episode)
        luck, noise, own = stream(key, WORLD), stream(key, SENSOR), stream(key, AGENT)
        state = starts.state[pick_start(starts, key)]
        row, end = perceive(world, state, noise, 0)
        score, weight, time, action, ahead = 0.0, 1.0, 0, 0, 0.0

        while row < end and time < run.limit:  # a terminal state has no actions
            if time == 0 or method != rules.SARSA:
                action = rules.choose(
                    q[row:end], tries[row:end], draw(own, np.uint64(time)), settings
                )
            choice, place = world.first_choice[state] + action, row + action
            outcome = pick_any(world.first_outcome, world.probability, choice, luck, time)
            state, reward = world.next_state[outcome], world.reward[outcome]
            score, weight, time = score + weight * reward, weight * run.discount, time + 1

            row, end = perceive(world, state, noise, time)
            if row < end and method == rules.SARSA:
                action = rules.choose(
                    q[row:end], tries[row:end], draw(own, np.uint64(time)), settings
                )
            ahead = (
                rules.outlook(q[row:end], tries[row:end], action, settings) if row < end else 0.0
            )
            if method == rules.MONTE_CARLO:
                learner.visited[time - 1], learner.earned[time - 1] = place, reward
            else:
                rules.update(
                    q, tries, learner.swings, place, rules.target(reward, ahead, settings), settings
                )

        for step in range(time - 1 if method == rules.MONTE_CARLO else -1, -1, -1):
            ahead = rules.target(learner.earned[step], ahead, settings)
            rules.update(q, tries, learner.swings, learner.visited[step], ahead, settings)
        scores[episode], taken, truncated = score, taken + time, truncated + (row < end)
    return taken, truncated


def perceive(world: Any, state: int, noise: Any, time: int) -> tuple[Any, Any]:
    """Where the values for the percept that a state gives begin and end."""
    row = world.row[pick_any(world.first_percept, world.percept_probability, state, noise, time)]
    return np.int64(row), row + np.int64(world.first_choice[state + 1] - world.first_choice[state])


@kernel(allocates=False)
def roll(chain: Any, starts: Any, in_turn: bool, run: Any, lanes: Any, rows: Any) -> int:
    """Fill a row for each episode with its score, length and ending. Gives the number cut short.

    Within an episode each look-up waits for the last, so many episodes take each step together,
    and the processor overlaps their waits.
    """
    truncated = 0
    for first in range(0, len(rows), len(lanes)):
        live = min(len(lanes), len(rows) - first)
        for place in range(live):
            lane, number = lanes[place], run.first + first + place
            key = stream(run.key, number)
            lane.luck, lane.noise, lane.own = (
                stream(key, WORLD),
                stream(key, SENSOR),
                stream(key, AGENT),
            )
            start = number % len(starts.state) if in_turn else pick_start(starts, key)
            edge = pick_any(chain.first_edge, chain.percept_probability, start, lane.noise, 0)
            lane.episode, lane.node, lane.drawn, lane.score = (
                first + place,
                chain.next_node[edge],
                0,
                0,
            )

        time, weight = 0, 1.0
        while live:
            for place in range(live - 1, -1, -1):
                lane = lanes[place]
                node = lane.node
                if chain.ended[node] or time == run.limit:
                    row = rows[lane.episode]
                    row[0], row[1], row[2] = lane.score, time, chain.ended[node]
                    truncated, live = truncated + (not chain.ended[node]), live - 1
                    lanes[place] = lanes[live]
                    continue
                choice = pick(
                    chain.first_choice, chain.action_probability, node, lane.own, lane.drawn
                )
                lane.drawn += chain.first_choice[node + 1] - chain.first_choice[node] > 1
                outcome = pick(chain.first_outcome, chain.probability, choice, lane.luck, time)
                edge = pick_any(
                    chain.first_edge, chain.percept_probability, outcome, lane.noise, time + 1
                )
                lane.node = chain.next_node[edge]
                lane.score += weight * chain.reward[outcome]
            time, weight = time + 1, weight * run.discount
    return truncated
