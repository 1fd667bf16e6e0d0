import operator
import random
from decimal import Decimal
from itertools import product

import pytest

from peaslab.logic import Model, domain, maximise, run, unknowns


@pytest.mark.parametrize("seed", range(30))
def test_decimal_weights_agree_with_decimal_arithmetic(seed):
    rng, xs = random.Random(seed), unknowns("a b c")
    weights = [rng.randint(-30, 30) / 10 for _ in xs]
    target = rng.randint(-20, 20) / 10
    test = rng.choice([operator.eq, operator.le, operator.gt, operator.ne])
    rule = test(sum(w * x for w, x in zip(weights, xs, strict=True)), target)
    expected = {
        row
        for row in product(range(5), repeat=3)
        if test(
            sum(Decimal(str(w)) * v for w, v in zip(weights, row, strict=True)),
            Decimal(str(target)),
        )
    }
    for form in (rule, ~~rule):
        assert set(run(0, tuple(xs), domain(xs, range(5)), form)) == expected


def test_decimals_as_values_and_quotients():
    x, y = unknowns("x y")
    assert run(0, (x, y), domain([x, y], [0.1, 0.2]), x + y == 0.3, x < y) == ((0.1, 0.2),)
    assert run(0, x, domain(x, range(9)), x / 10 == 0.3) == (3,)


def test_a_basket_priced_in_decimals_equals_one_in_pence():
    rng, xs = random.Random(0), unknowns([f"x{i}" for i in range(25)])
    pence, worth = ([rng.randint(50, 999) for _ in xs] for _ in range(2))

    def best(unit):
        def total(figures):
            return sum(unit(n) * x for n, x in zip(figures, xs, strict=True))

        found = (
            Model(domain(xs, (0, 1)), total(pence) <= unit(4000), maximise(total(worth)))
            .solve()
            .first()
        )
        return sum(n * found[x] for n, x in zip(worth, xs, strict=True))

    assert best(lambda n: n / 100) == best(int)
