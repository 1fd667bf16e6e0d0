import pytest

from peaslab.experiments.grading import check_posterior
from peaslab.probability import BayesNet

RINGS = {(True, True): 0.95, (True, False): 0.94, (False, True): 0.29, (False, False): 0.001}
BURGLARY = BayesNet(
    {
        "Burglary": 0.001,
        "Earthquake": 0.002,
        "Alarm": (["Burglary", "Earthquake"], RINGS),
        "John": (["Alarm"], {True: 0.9, False: 0.05}),
        "Mary": (["Alarm"], {True: 0.7, False: 0.01}),
    }
)


@pytest.mark.points(4)
def test_enumeration_gives_the_posterior(student):
    check_posterior(student.enumeration, BURGLARY)


@pytest.mark.points(3)
def test_elimination_gives_the_posterior(student):
    check_posterior(student.elimination, BURGLARY)


@pytest.mark.points(2)
def test_elimination_copes_with_a_chain_of_forty(student):
    days = {f"Day{n}": ([f"Day{n - 1}"], {True: 0.9, False: 0.2}) for n in range(1, 40)}
    check_posterior(student.elimination, BayesNet({"Day0": 0.5} | days))


@pytest.mark.hidden
def test_other_nets(student, variant):
    check_posterior(student.elimination, seed=variant)
