from itertools import combinations, permutations, product
from random import Random

import pytest

from peaslab.experiments.grading import check_function


def problems(seed):
    """Random problems of two to five variables, the smallest first."""
    rng, found = Random(seed), []
    for size in [2, 3, 4, 5] * 50:
        domains = {x: set(range(1, rng.randint(2, 3) + 1)) for x in "ABCDE"[:size]}
        allowed = {}
        for x, y in combinations(domains, 2):
            if rng.random() < 0.7:
                pairs = {pair for pair in product(domains[x], domains[y]) if rng.random() < 0.55}
                allowed[x, y], allowed[y, x] = pairs, {(b, a) for a, b in pairs}
        found.append((domains, allowed))
    return sorted(found, key=lambda problem: len(repr(problem)))


def supported(domains, allowed):
    """What arc consistency means, with no care for speed."""
    for (x, y), pairs in allowed.items():
        for a in domains[x] - {a for a, b in pairs if b in domains[y]}:
            return supported(domains | {x: domains[x] - {a}}, allowed)
    return domains if all(domains.values()) else None


def is_solution(values, domains, allowed):
    if not isinstance(values, dict) or any(values.get(x) not in domains[x] for x in domains):
        return False
    return all((values[x], values[y]) in pairs for (x, y), pairs in allowed.items())


def check_solutions(student, seed):
    for domains, allowed in problems(seed):
        every = (dict(zip(domains, row, strict=True)) for row in product(*domains.values()))
        example = next((each for each in every if is_solution(each, domains, allowed)), None)
        given = f"The input was:\n    {domains}\n    {allowed}"
        found = student.solve({x: set(values) for x, values in domains.items()}, allowed)
        if found is None:
            assert example is None, f"solve returned None, but {example} is a solution.\n{given}"
        else:
            assert is_solution(found, domains, allowed), f"{found} is not a solution.\n{given}"


@pytest.mark.points(4)
def test_ac3_removes_every_value_with_no_support(student):
    check_function(student.ac3, supported, problems(0))


@pytest.mark.points(3)
def test_solve_finds_a_solution_if_there_is_one(student):
    check_solutions(student, 0)


@pytest.mark.points(2)
def test_solve_places_twelve_queens(student):
    rows = range(12)
    domains = {row: set(rows) for row in rows}
    allowed = {
        (x, y): {(a, b) for a, b in permutations(rows, 2) if abs(a - b) != abs(x - y)}
        for x, y in permutations(rows, 2)
    }
    found = student.solve({row: set(rows) for row in rows}, allowed)
    assert is_solution(found, domains, allowed), f"{found} does not place 12 queens safely."


@pytest.mark.hidden
def test_other_problems(student, variant):
    check_function(student.ac3, supported, problems(variant))
    check_solutions(student, variant)
