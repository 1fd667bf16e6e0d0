"""Clean the corridor. assignment.py describes the world.

This reflex agent cannot tell when the work is done. Give it a memory, so that it cleans every
square with as few moves as it can, and then rests. Each episode starts with a fresh copy of it.
"""


class Sweeper:
    def __init__(self):
        pass  # what must it remember?

    def act(self, percept):
        _, column = percept.location
        if percept.dirty:
            return "Suck"
        return "Right" if column == 0 else "Left"


agent = Sweeper()
