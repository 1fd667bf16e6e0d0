"""Linear regression as a learned utility, and k-means to make continuous percepts discrete.

Both agents are paid by the same cost matrix, and neither is shown a label: each learns from reward.
Give a table with its label last, such as the Pima diabetes data. With none, this uses the Wisconsin
breast cancer table (Wolberg, Street and Mangasarian) that comes with scikit-learn.
"""

import argparse
from collections import defaultdict

from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LinearRegression

from peaslab.agents import Agent, MinMax, QLearningAgent, SimpleReflexAgent, because
from peaslab.environments import LabelledData, uniform
from peaslab.experiments import confusion, train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", nargs="?", help="a CSV file whose last column is 1 for ill, else 0")
table = parser.parse_args().table

costs = {(1, 0): 5}  # a missed illness; a false alarm costs 1
if table:
    world = LabelledData.from_file(table, costs=costs)
else:
    inputs, benign = load_breast_cancer(return_X_y=True)
    world = LabelledData(inputs, 1 - benign, costs=costs)


class UtilityLearner(Agent):
    """Acts at random, and then fits each action's reward as a linear function of the percept."""

    def __init__(self):
        self.tried = defaultdict(list)

    def act(self, percept):
        return uniform(self.legal_actions())

    def learn(self, percept, action, reward, next_percept, terminated):
        self.tried[action].append((percept, reward))

    def frozen(self):
        lines = {
            action: LinearRegression().fit(*zip(*pairs, strict=True))
            for action, pairs in self.tried.items()
        }

        def highest_utility(percept):
            utility = {
                a: float(line.intercept_ + line.coef_ @ percept) for a, line in lines.items()
            }
            return because(max(utility, key=utility.get), utility)

        return SimpleReflexAgent(highest_utility)


print("Linear regression as a learned utility")
print(confusion(world, train(world, UtilityLearner(), episodes=3000).agent))

# No row ever comes twice, so a Q-table of rows is useless. A table of kinds of row is not.
scale = MinMax.fit(world.training.inputs)
centres = KMeans(12, random_state=0).fit(scale(world.training.inputs)).cluster_centers_


class Clustered(LabelledData):
    """The same rows, but the agent senses only which centre is the nearest."""

    def percept(self, state):
        row = scale(super().percept(state))
        return int(((centres - row) ** 2).sum(axis=1).argmin())


clustered = Clustered(*world.training, test=world.testing, costs=costs)
print("\nQ-learning on k-means clusters")
print(confusion(clustered, train(clustered, QLearningAgent(), episodes=5000).agent))
