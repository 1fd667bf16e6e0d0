"""Plan a day's food by projected gradient descent, and check it against SciPy.

The amounts x should make `NUTRIENTS @ x` meet a target, while staying within bounds. Each step goes
downhill on the squared miss, and is then *projected*: clipped back into the bounds.
"""

import argparse

import numpy as np
from scipy.optimize import lsq_linear

FOODS = {  # grams of protein, carbohydrate and fat in 100 g; the least and most grams to eat
    "rice": ((2.7, 28, 1), 0, np.inf),
    "potatoes": ((2.4, 20, 2.2), 0, np.inf),
    "oats": ((15, 56, 2), 0, np.inf),
    "chicken": ((29, 0, 3), 35, 155),
    "pork": ((15, 2, 6), 0, np.inf),
    "eggs": ((6, 0, 5), 0, np.inf),
    "bread": ((1, 5, 3), 0, np.inf),
}
NUTRIENTS, LEAST, MOST = (np.array(column) for column in zip(*FOODS.values(), strict=True))
NUTRIENTS = NUTRIENTS.T / 100
TOLERANCE = 1  # grams by which each nutrient may miss


def descend(matrix, target, least, most):
    """The x within the bounds that brings `matrix @ x` nearest to the target."""
    rate = 1 / np.linalg.norm(matrix, 2) ** 2  # the longest step that can never overshoot
    x = np.clip(np.zeros(len(least)), least, most)
    for _ in range(1_000_000):
        gradient = matrix.T @ (matrix @ x - target)
        x, before = np.clip(x - rate * gradient, least, most), x
        if np.abs(x - before).max() < 1e-10 * (1 + np.abs(target).max()):
            return x
    raise RuntimeError("The descent did not settle in a million steps.")


def plan(target):
    """Grams of each food, and whether they meet the target. If not, they come the nearest."""
    nearest = descend(NUTRIENTS, target, LEAST, MOST)
    if np.abs(NUTRIENTS @ nearest - target).max() <= TOLERANCE:
        return nearest, True
    # The nearest plan may put all of its miss on one nutrient, where another would spread it. So
    # try again with a free allowance for each nutrient, and see whether any miss is left.
    matrix, allowance = np.hstack([NUTRIENTS, np.eye(3)]), np.full(3, TOLERANCE)
    x = descend(matrix, target, np.r_[LEAST, -allowance], np.r_[MOST, allowance])
    return (x[:-3], True) if np.abs(matrix @ x - target).max() < 1e-3 else (nearest, False)


def report(target):
    grams, met = plan(target)
    print("Protein, carbohydrate and fat wanted:", target)
    print("  " + ", ".join(f"{food} {g:.0f} g" for food, g in zip(FOODS, grams, strict=True)))
    print("  gives", (NUTRIENTS @ grams).round(1))
    checked = lsq_linear(NUTRIENTS, target, bounds=(LEAST, MOST), method="bvls").x
    print("  SciPy's bounded least squares gives", (NUTRIENTS @ checked).round(1))
    print("  The target is met." if met else "  The target cannot be met; this comes nearest.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grams", type=float, nargs="*", help="protein, carbohydrate and fat")
    wanted = parser.parse_args().grams
    if len(wanted) not in (0, 3) or not all(0 <= grams < 1e5 for grams in wanted):
        parser.error("give three amounts in grams, such as 175 359 101")
    for target in [wanted] if wanted else [(175, 359, 101), (20, 10, 100)]:
        report(np.array(target, dtype=float))
