"""Fetch the owner. assignment.py describes the world.

This driver heads straight for the owner, whatever is in the way. Make it avoid cars and
pedestrians. It will need to remember where it has been, or it will be stuck in a dead end.
"""


class Explorer:
    def act(self, percept):
        return percept.bearing[0]


agent = Explorer()
