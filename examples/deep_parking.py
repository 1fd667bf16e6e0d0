"""A network carries what it learned over to parking lots that it has not seen. A table cannot."""

import argparse

from peaslab.agents import DeepQAgent, ImitationAgent, QLearningAgent, reflex_driver
from peaslab.environments import ParkingLots
from peaslab.experiments import evaluate, train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=500)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

lots = ParkingLots(view=1)
learners = {
    "Q-table": QLearningAgent(),
    "deep Q": DeepQAgent(),
    "imitating the reflex driver": ImitationAgent(reflex_driver(), rounds=20),
}
print(f"On {len(lots.worlds)} new lots, after {options.episodes:,} episodes in others:")
for name, learner in learners.items():
    agent = train(lots, learner, options.episodes, steps=50, seed=options.seed).agent
    print(f"  {name:<28}{evaluate(lots, agent, steps=50).score:7.1f}")
