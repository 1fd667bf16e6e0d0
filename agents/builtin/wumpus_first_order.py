"""The wumpus agent in first-order logic: the cave's rules are stated once, for all squares.

It plans as the propositional agent does. Only what it tells and asks is different.
"""

from itertools import combinations

from peaslab.agents.builtin.wumpus import WumpusAgent
from peaslab.environments.builtin.hazards.caves import exits
from peaslab.environments.builtin.hazards.wumpus import LEFT, WumpusPercept
from peaslab.environments.builtin.layouts import Square
from peaslab.logic.firstorder import FirstOrderKB, ProofResult

# Around(s, a, b, c, d) names the four things next to the square s. Each is a square or Wall.
RULES = """
    forall s, a, b, c, d  Around(s, a, b, c, d) =>
        (Breezy(s) <=> Pit(a) | Pit(b) | Pit(c) | Pit(d))
    forall s, a, b, c, d  Around(s, a, b, c, d) =>
        (Smelly(s) <=> Wumpus(s) | Wumpus(a) | Wumpus(b) | Wumpus(c) | Wumpus(d))
    ~Pit(Wall) & ~Wumpus(Wall)
    forall s, t  Different(s, t) => ~(Wumpus(s) & Wumpus(t))
    forall s  Visited(s) => ~Pit(s)
    forall s  VisitedBeforeScream(s) => ~Wumpus(s)
    forall s  Missed(s) => ~Wumpus(s)
    forall s  ~Pit(s) & (~Wumpus(s) | Scream) => Safe(s)
"""


class FirstOrderWumpusAgent(WumpusAgent):
    """Tells a FirstOrderKB nothing but facts, and enters the squares that it proves safe."""

    name = "first-order"
    kb: FirstOrderKB

    def new_base(self) -> FirstOrderKB:
        return FirstOrderKB(RULES)

    def tell_shot(self, scream: bool, passed: list[Square]) -> None:
        self.kb.tell("Scream" if scream else [f"Missed({list(square)})" for square in passed])

    def tell_square(self, square: Square, percept: WumpusPercept) -> None:
        here, near = list(square), exits(square, self.size)
        sides = [str(list(near[way])) if way in near else "Wall" for way in LEFT]
        self.kb.tell(
            f"Around({here}, {', '.join(sides)})",
            f"Visited({here})",
            f"{'' if percept.breeze else '~'}Breezy({here})",
            f"{'' if percept.stench else '~'}Smelly({here})",
            [f"VisitedBeforeScream({here})"] if self.wumpus_alive else [],
        )

    def tell_one_wumpus(self, square: Square) -> None:
        pairs = combinations(sorted(self.suspects), 2)
        self.kb.tell([f"Different({list(one)}, {list(other)})" for one, other in pairs])

    def why_safe(self, square: Square) -> ProofResult | None:
        return self.kb.why(f"Safe({list(square)})")

    def why_no_pit(self, square: Square) -> ProofResult | None:
        return self.kb.why(f"~Pit({list(square)})")

    def is_proved(self, kind: str, square: Square) -> bool:
        return self.kb.entails(f"{kind}({list(square)})")
