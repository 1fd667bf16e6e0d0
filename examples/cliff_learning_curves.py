"""Sutton and Barto's cliff (example 6.6): Q-learning finds the shorter path, but SARSA earns more
while it learns.
"""

from peaslab.agents import QLearningAgent, SarsaAgent
from peaslab.environments import CliffWalking
from peaslab.experiments import sweep

results = sweep(
    CliffWalking(),
    {"Q-learning": QLearningAgent, "SARSA": SarsaAgent},
    settings={"alpha": 0.25, "epsilon": 0.1},
    seeds=5,
    train=600,
    episodes=1,
)
print(results)
print(results.curves.query("episode >= 300").groupby("agent", observed=True).score.mean())
results.plot_curves("cliff.png")
