"""Depth-first search on wheels: try new squares, nearer ones first, and back out of dead ends.

It crosses each of the 64 squares at most twice, so it always arrives within the limit.
"""

from peaslab.agents import because

MOVES = {"north": (-1, 0), "south": (1, 0), "east": (0, 1), "west": (0, -1)}
BACK = {"north": "south", "south": "north", "east": "west", "west": "east"}


class Explorer:
    def __init__(self):
        self.here, self.visited, self.way_back = (0, 0), {(0, 0)}, []

    def beyond(self, heading):
        down, right = MOVES[heading]
        return self.here[0] + down, self.here[1] + right

    def act(self, percept):
        clear = [h for h in MOVES if getattr(percept.around, h) in ("empty", "owner")]
        if new := [heading for heading in clear if self.beyond(heading) not in self.visited]:
            heading, reason = max(new, key=percept.bearing.count), "a new square"
            self.way_back.append(BACK[heading])
        else:
            heading, reason = self.way_back.pop(), "a dead end, so back out"
        self.here = self.beyond(heading)
        self.visited.add(self.here)
        return because(heading, reason)


agent = Explorer()
