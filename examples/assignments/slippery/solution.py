"""Value iteration over the states that can be reached."""

from peaslab.agents import because
from peaslab.environments import outcomes


class Planner:
    def begin(self, world, steps, rng):
        self.moves = {}  # state: action: [(probability, reward, next state)]
        waiting = [world.start()]
        while waiting:
            state = waiting.pop()
            if state in self.moves or world.terminal(state):
                continue
            self.moves[state] = {}
            for action in world.actions:
                results = outcomes(world.transition(state, action))
                self.moves[state][action] = [
                    (p, world.reward(state, action, after), after) for after, p in results
                ]
                waiting += [after for after, _ in results]

        self.values, change = dict.fromkeys(self.moves, 0.0), 1.0
        while change > 1e-6:
            old = self.values
            self.values = {state: max(self.q(state).values()) for state in old}
            change = max(abs(self.values[state] - old[state]) for state in old)

    def q(self, state):
        """What each action is worth. A terminal state is worth nothing more."""
        return {
            action: sum(p * (reward + self.values.get(after, 0)) for p, reward, after in results)
            for action, results in self.moves[state].items()
        }

    def act(self, percept):
        worth = self.q(percept)
        return because(max(worth, key=worth.get), worth)


agent = Planner()
