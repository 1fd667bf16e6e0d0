"""Schelling's segregation model: a mild wish for neighbours like oneself splits a town in two."""

from statistics import mean

from peaslab.agents import because
from peaslab.environments import Cells, Stream, Walkers, uniform
from peaslab.experiments import simulate

SIDE = 20
STEPS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def beside(square, offset):
    return (square[0] + offset[0]) % SIDE, (square[1] + offset[1]) % SIDE


def shares_alike(homes):
    """For each resident, the share of its neighbours that are of its kind: odd or even."""
    kind_at = {home: resident % 2 for resident, home in enumerate(homes)}
    for home, kind in kind_at.items():
        near = [kind_at[square] for way in AROUND if (square := beside(home, way)) in kind_at]
        yield near.count(kind) / len(near) if near else 1.0


class Town(Walkers):
    """Walkers of two kinds, one to a square. Each senses how many of its neighbours are like it."""

    performance = "None: the residents only follow their rule."

    def __init__(self, count=220):
        super().__init__(count, SIDE, SIDE, crowding=0)

    def reset(self, key, start=None):
        self.rng = Stream(key)
        return super().reset(key, start or self.rng.sample(list(self.squares), len(self.players)))

    def percepts(self):
        return list(shares_alike(self.state))

    def percept(self, player):
        return self.percepts()[player]

    def step(self, actions):
        """A free square goes to one of those who want it, by lot. The others stay."""
        taken, allowed = set(self.state), ["stay"] * len(actions)
        for resident in self.rng.sample(self.players, len(actions)):
            if actions[resident] in STEPS:
                wish = beside(self.state[resident], STEPS[actions[resident]])
                if wish not in taken:
                    taken.add(wish)
                    allowed[resident] = actions[resident]
        return super().step(allowed)

    def picture(self, state):
        glyphs = {home: "xo"[resident % 2] for resident, home in enumerate(state)}
        rows = [[glyphs.get((x, y), ".") for x in range(SIDE)] for y in range(SIDE)]
        return Cells(rows, {"x": "one kind", "o": "the other kind", ".": "empty"})


def resident(wanted):
    def act(alike):
        if alike >= wanted:
            return because("stay", "enough of my neighbours are like me")
        return because(uniform(STEPS), "too few of my neighbours are like me")

    return act


town = Town()
print("wants alike  has alike, after 150 rounds")
for wanted in (0, 0.3, 0.5, 0.6):
    homes = simulate(town, resident(wanted), steps=150, record=False).last_state
    print(f"{wanted:11.0%}  {mean(shares_alike(homes)):9.0%}")
print(f"\n{town.picture(homes)}")
