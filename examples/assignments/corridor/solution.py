"""Go to the nearer end, sweep to the other, and rest."""

from peaslab.agents import because


class Sweeper:
    def __init__(self):
        self.unseen = {0, 1, 2, 3}

    def act(self, percept):
        _, here = percept.location
        self.unseen.discard(here)
        if percept.dirty:
            return because("Suck", "this square is dirty")
        if not self.unseen:
            return because("NoOp", "every square is clean")
        end = min(min(self.unseen), max(self.unseen), key=lambda square: abs(square - here))
        return because("Left" if end < here else "Right", f"square {end} may be dirty")


agent = Sweeper()
