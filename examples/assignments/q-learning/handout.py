"""Q-learning. Check your work: peaslab grade assignment.py handout.py --student "Your Name"

Your agent trains for 500 episodes in each of two worlds, without seeing their rules. It is then
judged with `epsilon` set to 0, and learns no more. The percept is the state. For random choices,
use `self.rng.random()` and `self.rng.choice(items)`.
"""


class QLearner:
    def __init__(self, alpha=0.5, epsilon=0.1):
        self.alpha, self.epsilon = alpha, epsilon
        self.q = {}  # (state, action): value. A pair that is not here has the value 0

    def begin(self, world, steps, rng):
        self.actions, self.discount, self.rng = world.actions, world.discount, rng

    def act(self, state):
        """With the probability `epsilon` a random action, or else one of the highest value."""
        return self.rng.choice(self.actions)

    def learn(self, state, action, reward, next_state, terminated):
        """Update `q[state, action]`, with the step size `alpha`."""
        raise NotImplementedError


agent = QLearner()
