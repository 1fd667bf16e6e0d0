"""Q-learning with a table, exploring at random."""


class QLearner:
    def __init__(self, alpha=0.5, epsilon=0.1):
        self.alpha, self.epsilon = alpha, epsilon
        self.q = {}  # (state, action): value. A pair that is not here has the value 0

    def begin(self, world, steps, rng):
        self.actions, self.discount, self.rng = world.actions, world.discount, rng

    def act(self, state):
        if self.rng.random() < self.epsilon:
            return self.rng.choice(self.actions)
        return max(self.actions, key=lambda action: self.q.get((state, action), 0))

    def learn(self, state, action, reward, next_state, terminated):
        future = max(self.q.get((next_state, choice), 0) for choice in self.actions)
        target = reward if terminated else reward + self.discount * future
        old = self.q.get((state, action), 0)
        self.q[state, action] = old + self.alpha * (target - old)


agent = QLearner()
