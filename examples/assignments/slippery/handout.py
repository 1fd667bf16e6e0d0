"""The slippery grid. assignment.py describes the world.

Work out each state's value in `begin`, and use the values to choose in `act`.
"""


class Planner:
    def begin(self, world, steps, rng):
        self.actions = world.actions

    def act(self, percept):
        return self.actions[0]


agent = Planner()
