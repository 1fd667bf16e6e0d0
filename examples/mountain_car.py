"""Sutton and Barto's mountain car (figure 10.2): too weak to climb, it must learn to swing."""

import math

from peaslab.agents import LinearSarsaAgent, TileCoding
from peaslab.environments import Environment, uniform
from peaslab.experiments import sweep


class MountainCar(Environment):
    actions = (-1, 0, 1)  # the throttle
    enough_steps = 2000

    def start(self):
        return uniform([(-0.6 + i / 500, 0.0) for i in range(100)])

    def transition(self, state, throttle):
        position, speed = state
        speed = min(max(speed + 0.001 * throttle - 0.0025 * math.cos(3 * position), -0.07), 0.07)
        return (position + speed, speed) if position + speed > -1.2 else (-1.2, 0.0)

    def reward(self, state, throttle, next_state):
        return -1

    def terminal(self, state):
        return state[0] >= 0.5


if __name__ == "__main__":
    tiles = TileCoding([1.7 / 8, 0.14 / 8], tilings=8)
    settings = {"epsilon": 0, "discount": 1, "features": tiles}
    results = sweep(
        MountainCar(),
        LinearSarsaAgent,
        {"alpha": [0.1, 0.5]},
        settings=settings,
        train=100,
        curve="length",
        seeds=2,
        episodes=1,
    )
    print("Steps to the top, in the last 20 episodes:")
    print(results.curves.query("episode >= 80").groupby("alpha", observed=True).length.mean())
    results.plot_curves("mountain_car.png")
