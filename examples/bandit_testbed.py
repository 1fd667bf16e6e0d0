"""Sutton and Barto's ten-armed testbed (figure 2.2): a little exploring beats none."""

from statistics import NormalDist

import matplotlib.pyplot as plt
import numpy as np

from peaslab.agents import ByVisits, QLearningAgent
from peaslab.environments import Bandit, uniform
from peaslab.experiments import train

RUNS = 30  # the book has 2,000, which gives smoother lines
NOISE = [NormalDist().inv_cdf((i + 0.5) / 6) for i in range(6)]  # a bell curve, in equal slices

means = np.random.default_rng(0).normal(size=(RUNS, 10))
bandits = [Bandit([uniform([mean + x for x in NOISE]) for mean in arms]) for arms in means]
for epsilon in (0, 0.01, 0.1):
    learner = QLearningAgent(alpha=ByVisits(1), epsilon=epsilon, discount=0)  # sample averages
    runs = [
        train(bandit, learner, episodes=1, steps=1000, seed=seed, curve="best", by="step")
        for seed, bandit in enumerate(bandits)
    ]
    share = np.mean([run.curve for run in runs], axis=0)
    print(f"ε = {epsilon}: the best arm in {share[-100:].mean():.0%} of the last 100 pulls")
    plt.plot(share, label=f"ε = {epsilon}")
plt.legend()
plt.gca().set(xlabel="step", ylabel="share of best actions")
plt.savefig("bandit_testbed.png")
