"""A valet that takes an order, turns it into a goal, and plans a route. In doubt, it asks again.

It learns from a table of sentences, or from a folder of WAV clips, with a label for each place.
The default is orders.csv, whose sentences were written by a language model and are model-labelled.
"""

import argparse
import math
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from peaslab.agents import ClassifierAgent, ModelBasedAgent, because
from peaslab.agents.search import search
from peaslab.common import PeaslabError
from peaslab.environments import Cells, Environment, LabelledData, ParkingLot, uniform
from peaslab.experiments import evaluate, train

ORDERS = Path(__file__).with_name("orders.csv")
LOT = ParkingLot.from_text(["*......", ".##.##.", ".......", ".##.##.", "......@"])
SQUARES = [(0, 6), (4, 0), (4, 6), (2, 3), (0, 3), (4, 3), (2, 6), (2, 0), (1, 6), (3, 0)]
ASKING, MISUNDERSTANDING = 3, 30  # costs, where driving one square costs 1
PATIENCE = 1  # the most times that the valet asks


class Errand(NamedTuple):
    wish: object  # the label of the place that the owner has in mind
    row: int | None  # the test row that the owner has just said
    square: tuple[int, int] = (0, 0)
    stopped: bool = False


class Heard(NamedTuple):
    order: object  # a sentence or a clip, or None if nothing was said
    square: tuple[int, int]


class Errands(Environment):
    """The owner wants the car at some place, and says so. If asked, the owner says it again."""

    actions = (*LOT.actions, "ask", "stop")

    def __init__(self, data):
        self.orders, self.wishes = list(data.percepts()), data.testing.labels
        self.places = dict(zip(data.actions, SQUARES, strict=False))

    def start(self):
        return uniform(Errand(wish, row) for row, wish in enumerate(self.wishes))

    def transition(self, state, action):
        if action == "ask":  # any of the test rows with this label, which may be the same one
            rows = [row for row, wish in enumerate(self.wishes) if wish == state.wish]
            return uniform(state._replace(row=row) for row in rows)
        if action == "stop":
            return state._replace(row=None, stopped=True)
        return state._replace(row=None, square=LOT.transition(state.square, action))

    def percept(self, state):
        return Heard(None if state.row is None else self.orders[state.row], state.square)

    def reward(self, state, action, next_state):
        if action == "stop":
            return 0 if state.square == self.places[state.wish] else -MISUNDERSTANDING
        return -ASKING if action == "ask" else -LOT.cost(state.square, action, next_state.square)

    def terminal(self, state):
        return state.stopped

    def picture(self, state):
        rows = [row.replace("@", ".") for row in LOT.picture(state.square).rows]
        return Cells(rows, {"*": "agent", "#": "car", ".": "empty"}, f"wanted: {state.wish}")


def valet(reader, places, patience=PATIENCE):
    """Its memory is the orders that it has heard, and where it is."""

    @cache
    def belief(orders):
        """Bayes' rule, taking different orders as independent. A repeat tells nothing new."""
        heard = [reader.probabilities(order) for order in dict.fromkeys(orders)]
        weights = {place: math.prod(each[place] + 1e-9 for each in heard) for place in places}
        return {place: weight / sum(weights.values()) for place, weight in weights.items()}

    @cache
    def route(start, goal):
        return search(LOT, start=start, goal=lambda square: square == goal).actions

    def update(memory, last_action, percept):
        said = () if percept.order is None else (percept.order,)
        return memory[0] + said, percept.square

    def decide(memory):
        orders, square = memory
        goal, sure = max(belief(orders).items(), key=lambda pair: pair[1])
        risk = (1 - sure) * MISUNDERSTANDING
        doubt = f"{goal} has a chance of {sure:.2f}, so a misunderstanding would cost {risk:.1f}"
        if risk > ASKING and len(orders) <= patience:
            return because("ask", f"{doubt}, and asking costs {ASKING}")
        plan = route(square, places[goal])
        return because(plan[0] if plan else "stop", f"{doubt}; plan: {' '.join(plan)}")

    return ModelBasedAgent(((), None), update, decide, name="valet")


def scores(data, reader):
    """The exact mean scores of a valet that never asks, and of one that may."""
    world = Errands(data)
    return [evaluate(world, valet(reader, world.places, n), steps=30).score for n in (0, PATIENCE)]


def converse(agent, orders):
    """Give the valet your own orders. Each after the first answers its question."""
    memory = agent.memory
    for order in orders:
        memory = agent.update(memory, None, Heard(order, (0, 0)))
        action, reason = agent.decide(memory, Errands.actions)
        print(f"You: {order}\nValet: {'Sorry, where?' if action == 'ask' else 'Yes.'} ({reason})")
        memory = memory if action == "ask" else agent.memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orders", nargs="*", help="sentences or WAV files to try")
    parser.add_argument("--data", default=ORDERS, help="a table, or a folder of clips")
    parser.add_argument("--test", default=0.25, help="another, or a pattern such as '*_anna_*'")
    options = parser.parse_args()

    data = LabelledData.from_file(options.data, test=options.test)
    if len(data.actions) > len(SQUARES):
        sys.exit(f"The lot has {len(SQUARES)} places, but the data has {len(data.actions)} labels.")
    reader, places = train(data, ClassifierAgent()).agent, Errands(data).places
    if options.orders:
        converse(valet(reader, places), options.orders)
    else:
        print(
            "Mean score, never asking: {:.2f}; asking in doubt: {:.2f}".format(
                *scores(data, reader)
            )
        )


if __name__ == "__main__":
    try:
        main()
    except PeaslabError as error:
        sys.exit(str(error))
