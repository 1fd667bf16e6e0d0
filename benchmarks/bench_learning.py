"""Rollouts beside gymnax, and Q-learning beside Gymnasium with a NumPy loop."""

import math

import gymnasium
import numpy as np

from benchmarks.harness import race
from peaslab.agents import GreedyAgent, QLearningAgent, RandomAgent, TabularLearner
from peaslab.environments import Environment, chance, from_gymnasium, uniform
from peaslab.experiments import compare, evaluate, train

AT_ONCE, BATCHES, LIMIT = 4096, 4, 500
TAXI = {"alpha": 0.5, "epsilon": 0.1, "discount": 0.99}
TAXI_EPISODES = 100_000


class FourRooms(Environment):
    """gymnax's four rooms: with chance 4/9 a move is replaced by a random one."""

    actions = ((-1, 0), (0, 1), (1, 0), (0, -1))

    def __init__(self, is_open):
        self.is_open = is_open

    def start(self):
        return 4, 1

    def transition(self, state, action):
        anywhere = uniform(self.move(state, other) for other in self.actions)
        return chance(4 / 9, anywhere, self.move(state, action))

    def move(self, state, action):
        row, column = state[0] + action[0], state[1] + action[1]
        return (row, column) if self.is_open[row][column] else state

    def reward(self, state, action, next_state):
        return self.terminal(next_state)

    def terminal(self, state):
        return state == (8, 9)


def rollouts():
    import gymnax
    import jax

    env, settings = gymnax.make("FourRooms-misc")
    world = FourRooms(np.asarray(env.env_map).tolist())

    def walk(key):
        def step(state, key):
            acting, stepping = jax.random.split(key)
            action = env.action_space(settings).sample(acting)
            _, state, reward, *_ = env.step(stepping, state, action, settings)
            return state, reward

        first, rest = jax.random.split(key)
        _, rewards = jax.lax.scan(
            step, env.reset(first, settings)[1], jax.random.split(rest, LIMIT)
        )
        return rewards.max()  # whether the first episode reached the goal

    walks = jax.jit(jax.vmap(walk))
    keys = jax.random.split(jax.random.key(0), (BATCHES, AT_ONCE))
    walks(keys[0]).block_until_ready()
    # gymnax starts a new episode when one ends, so we run as many episodes as take as many steps.
    steps = BATCHES * AT_ONCE * LIMIT
    episodes = math.ceil(steps / evaluate(world, RandomAgent(), LIMIT).length)
    return race(
        f"Rollouts from tables: {steps / 1e6:.1f}M random steps in four rooms",
        "gymnax, jitted, 4,096 at once",
        lambda: compare(world, [RandomAgent()], episodes, LIMIT).summary[0]["mean"],
        lambda: np.mean([walks(batch) for batch in keys]),
        5,
        same=lambda ours, theirs: abs(ours - theirs) < 0.02,  # four standard errors
    )


def numpy_q_learning(episodes, alpha, epsilon, discount):
    """`epsilon` is a function of the episode's number."""
    env, rng, q = gymnasium.make("Taxi-v4"), np.random.default_rng(0), np.zeros((500, 6))
    env.reset(seed=0)
    for episode in range(episodes):
        (state, _), over, exploring = env.reset(), False, epsilon(episode)
        while not over:
            action = int(rng.integers(6) if rng.random() < exploring else q[state].argmax())
            after, reward, terminated, truncated, _ = env.step(action)
            target = reward if terminated else reward + discount * q[after].max()
            q[state, action] += alpha * (target - q[state, action])
            state, over = after, terminated or truncated
    return GreedyAgent({state: dict(enumerate(row)) for state, row in enumerate(q.tolist())})


def same_score(world):
    def score(agent):
        return evaluate(world, agent, 200).score

    return lambda ours, theirs: math.isclose(score(ours), score(theirs))


def q_learning():
    taxi = from_gymnasium("Taxi-v4")
    return race(
        f"Q-learning on Taxi, {TAXI_EPISODES:,} episodes",
        "Gymnasium with a NumPy loop",
        lambda: train(taxi, QLearningAgent(**TAXI), TAXI_EPISODES, 200).agent,
        lambda: numpy_q_learning(TAXI_EPISODES, **TAXI | {"epsilon": lambda _: TAXI["epsilon"]}),
        300,
        same=same_score(taxi),
        repeat=5,
    )


def default_q_learning():
    """Taxi has no chance, so the default learner takes steps of size 1, as the peer then does."""
    taxi, count = from_gymnasium("Taxi-v4"), TAXI_EPISODES
    return race(
        f"QLearningAgent() with no options on Taxi, {count:,} episodes",
        "Gymnasium with a NumPy loop",
        lambda: train(taxi, QLearningAgent(), count).agent,
        lambda: numpy_q_learning(count, 1, lambda episode: 1 - episode / (count - 1), 1),
        300,
        same=same_score(taxi),
        repeat=5,
    )


class Subclass(QLearningAgent):
    pass


class OwnRule(TabularLearner):
    def update(self, q, state, action, reward, after):
        target = reward + self.discount * max(q[after])
        q[state][action] += self.alpha * (target - q[state][action])


def users_learner(kind, job):
    taxi = from_gymnasium("Taxi-v4")
    return race(
        f"{job} on Taxi, {TAXI_EPISODES:,} episodes",
        "the built-in QLearningAgent",
        lambda: train(taxi, kind(**TAXI), TAXI_EPISODES, 200).agent.q,
        lambda: train(taxi, QLearningAgent(**TAXI), TAXI_EPISODES, 200).agent.q,
        1 / 3,
        repeat=5,
    )


def rows():
    yield q_learning()
    yield default_q_learning()
    yield users_learner(Subclass, "A user's subclass")
    yield users_learner(OwnRule, "A user's update rule")
    yield rollouts()
