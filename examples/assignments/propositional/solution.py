"""DPLL with unit clauses, and entailment by contradiction."""

BREEZE = "Breeze <=> PitA | PitB"
CAUTION = "Move => Safe"
ONE_PIT = "(PitA | PitB | PitC) & ~(PitA & PitB) & ~(PitA & PitC) & ~(PitB & PitC)"


def dpll(clauses):
    if not clauses:
        return set()
    shortest = min(clauses, key=len)
    if not shortest:
        return None
    first = shortest[0]
    for literal in [first] if len(shortest) == 1 else [first, -first]:
        rest = [[x for x in clause if x != -literal] for clause in clauses if literal not in clause]
        model = dpll(rest)
        if model is not None:
            return model | {literal}
    return None


def entails(clauses, literal):
    return dpll([*clauses, [-literal]]) is None
