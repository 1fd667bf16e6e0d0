"""Varied worlds on which the tabular learners' defaults are measured.

The defaults were tuned on `TUNING` alone. `HELD_OUT` shows how well they carry over, so do not
tune on it. `python -m benchmarks.panel` prints its figures.
The optimum may use the number of steps left, which no table sees, so the step limits are generous.
"""

import math

from benchmarks import toy_text
from peaslab import agents
from peaslab.environments import (
    Bandit,
    CliffWalking,
    Environment,
    GridWorld,
    ParkingLot,
    RouteWorld,
    chance,
    uniform,
    weighted,
)
from peaslab.experiments import evaluate, optimum, train
from peaslab.experiments.running.loop import step_limit


class Gambler(Environment):
    """Many actions, no discount: stake coins on a losing bet, until they are 0 or 100."""

    actions = tuple(range(1, 51))

    def start(self):
        return 50

    def legal(self, coins):
        return self.actions[: min(coins, 100 - coins)]

    def transition(self, coins, stake):
        return chance(0.4, coins + stake, coins - stake)

    def reward(self, coins, stake, after):
        return after == 100

    def terminal(self, coins):
        return coins in (0, 100)


class Maze(Environment):
    """A sparse reward, and nothing to pay for wandering. `slip` sends a move sideways."""

    actions = ((0, -1), (1, 0), (0, 1), (-1, 0))

    def __init__(self, text, slip=0.0, steps=100):
        self.rows, self.slip, self.enough_steps = text.split(), slip, steps

    def start(self):
        return next((r, row.index("S")) for r, row in enumerate(self.rows) if "S" in row)

    def transition(self, place, move):
        sideways = uniform([self.moved(place, move[::-1]), self.moved(place, (-move[1], -move[0]))])
        return chance(self.slip, sideways, self.moved(place, move))

    def moved(self, place, move):
        row, column = toy_text.shift(place, move, len(self.rows), len(self.rows[0]))
        return place if self.rows[row][column] == "#" else (row, column)

    def reward(self, place, move, after):
        return self.rows[after[0]][after[1]] == "G"

    def terminal(self, place):
        return self.rows[place[0]][place[1]] in "GH"


class Machine(Environment):
    """No end: a machine earns less as it wears, and may break down."""

    actions = ("run", "service", "replace")

    def start(self):
        return 0

    def transition(self, wear, action):
        if action == "run":
            return 9 if wear == 9 else chance(0.01 * wear, 9, chance(0.4, wear + 1, wear))
        return 0 if action == "replace" else max(0, wear - 2)

    def reward(self, wear, action, after):
        return {"run": 10 - wear if after < 9 else -20, "service": -2, "replace": -25}[action]


class Shop(Environment):
    """No end and many actions: order stock for a random demand, and pay to keep it."""

    actions = tuple(range(13))

    def start(self):
        return 0, 0  # the stock, and the last sales

    def percept(self, state):
        return state[0]

    def legal(self, state):
        return self.actions[: 13 - state[0]]

    def transition(self, state, order):
        stock = state[0] + order
        demand = weighted({n: math.comb(8, n) / 256 for n in range(9)})
        return demand.map(lambda wanted: (stock - min(stock, wanted), min(stock, wanted)))

    def reward(self, state, order, after):
        return 5 * after[1] - 2 * order - 6 * (order > 0) - 0.5 * after[0]


class River(Environment):
    """No end: a small sure reward downstream, and a large one against the current."""

    actions = ("down", "up")

    def start(self):
        return 0

    def transition(self, place, action):
        down = max(0, place - 1)
        if action == "down":
            return down
        return chance(0.35, min(5, place + 1), chance(0.05 / 0.65, down, place))

    def reward(self, place, action, after):
        return {(0, "down"): 0.005, (5, "up"): 1}.get((place, action), 0)


class Courier(Environment):
    """Rare disasters: speeding saves time on each of ten roads, and pays on only some of them."""

    actions = ("slow", "fast")

    def start(self):
        return 0

    def transition(self, road, action):
        risk = (0.001, 0.02)[road % 2] if action == "fast" else 0
        return chance(risk, -1, road + 1)

    def reward(self, road, action, after):
        return -500 if after < 0 else -1 if action == "fast" else -4

    def terminal(self, road):
        return road in (-1, 10)


class TwentyOne(Environment):
    """Short and noisy: draw cards up to 21, to beat a dealer who stops at 17."""

    actions = ("draw", "stop")
    cards = weighted({value: (4 if value == 10 else 1) / 13 for value in range(1, 11)})

    def start(self):
        return uniform([(mine, shown, None) for mine in range(8, 21) for shown in range(1, 11)])

    def transition(self, state, action):
        mine, shown, _ = state
        if action == "draw":
            return self.cards.map(
                lambda card: (mine + card, shown, -1 if mine + card > 21 else None)
            )
        totals = {shown: 1.0}
        for total in range(shown, 17):
            reached = totals.pop(total, 0)
            for card in range(1, 11):
                more = reached * (4 if card == 10 else 1) / 13
                totals[total + card] = totals.get(total + card, 0) + more
        return weighted(totals).map(
            lambda his: (mine, shown, 1 if his > 21 else (mine > his) - (mine < his))
        )

    def reward(self, state, action, after):
        return after[2] or 0

    def terminal(self, state):
        return state[2] is not None


class Lure(Environment):
    """A small prize beside the start, and a large one at the far end of a corridor."""

    actions = (-1, 1)

    def start(self):
        return 2

    def transition(self, place, move):
        return chance(0.9, place + move, place)

    def reward(self, place, move, after):
        return {0: 1, 10: 10}.get(after, 0)

    def terminal(self, place):
        return place in (0, 10)


class AnyTaxi(toy_text.Taxi):
    enough_steps = 200

    def start(self):
        squares = [(row, column) for row in range(5) for column in range(5)]
        trips = [(fare, to) for fare in range(4) for to in range(4) if fare != to]
        return uniform([(square, *trip) for square in squares for trip in trips])


class Fishery(Environment):
    """No end, and a discount: a large catch today leaves fewer fish to breed, or none."""

    actions, discount = (0, 1, 2, 3, 4), 0.95

    def start(self):
        return 6

    def legal(self, fish):
        return self.actions[: fish + 1]

    def transition(self, fish, catch):
        left = fish - catch
        grown = min(15, left + round(0.6 * left * (1 - left / 16)))
        return chance(0.15, max(0, grown - 2), grown)

    def reward(self, fish, catch, after):
        return catch - 0.05 * catch**2


class Seller(Environment):
    """When to stop: take today's offer for a house, or pay to wait, for at most twelve days."""

    actions = ("sell", "wait")

    def start(self):
        return uniform([(0, offer) for offer in range(10)])

    def transition(self, state, action):
        if action == "sell" or state[0] == 11:
            return 12, 0
        return uniform([(state[0] + 1, offer) for offer in range(10)])

    def reward(self, state, action, after):
        return 100 + 5 * state[1] if action == "sell" else -1

    def terminal(self, state):
        return state[0] == 12


class Climber(Environment):
    """A long way with setbacks: a tired climber may fall to the last camp, and resting is slow."""

    actions = ("climb", "leap", "rest")
    enough_steps = 300

    def start(self):
        return 0, 0  # the height, and the tiredness

    def transition(self, state, action):
        height, tired = state
        if action == "rest":
            return height, max(0, tired - 2)
        gain = 1 if action == "climb" else 3
        higher = min(24, height + gain), min(5, tired + gain)
        return chance(0.04 * gain * (1 + tired), (height - height % 8, tired), higher)

    def reward(self, state, action, after):
        return -1

    def terminal(self, state):
        return state[0] == 24


TUNING = {
    "gambler": Gambler(),
    "small lake": toy_text.TabledFrozenLake(),
    "slippery lot": ParkingLot(slip=0.1),
    "machine": Machine(),
    "maze": Maze(".......#G ..#....#. S.#....#. ..#...... .....#... ........."),
    "taxi": AnyTaxi(),
    "courier": Courier(),
    "lure": Lure(),
    "grid": GridWorld(),
    "large lake": Maze(
        "S....... ........ ...H.... .....H.. ...H.... .HH...H. .H..H.H. ...H...G", 2 / 3, 200
    ),
    "shop": Shop(),
    "icy pond": Maze("S..H.. ...... .H...H ...H.. H..... ..H..G", 0.4, 1000),
    "river": River(),
    "twenty-one": TwentyOne(),
    "cliff": CliffWalking(),
    "large lot": ParkingLot.generate(seed=3, slip=0.05),
    "bandit": Bandit(),
    "roads": RouteWorld(),
}
HELD_OUT = {"fishery": Fishery(), "seller": Seller(), "climber": Climber()}
KINDS = ("QLearning", "DoubleQLearning", "DynaQ", "Sarsa", "SarsaLambda", "ExpectedSarsa",
         "MonteCarlo")  # fmt: skip


def gap_closed(world, learner, seed):
    """How far a default training gets from random play (0) to the optimum (1), exactly."""
    steps, agent = step_limit(world, "auto"), train(world, learner, seed=seed).agent
    worst, best = evaluate(world, agents.RandomAgent(), steps).score, optimum(world, steps).score
    return (evaluate(world, agent, steps).score - worst) / (best - worst)


if __name__ == "__main__":
    for kind in KINDS:
        learner = getattr(agents, f"{kind}Agent")()
        shares = [f"{name} {gap_closed(world, learner, 0):.1%}" for name, world in HELD_OUT.items()]
        print(kind, *shares, sep="  ", flush=True)
