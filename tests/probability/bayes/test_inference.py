import math
import pickle
import tracemalloc
from itertools import combinations, pairwise, product

import pytest
from pytest import approx

from peaslab.common import BudgetError, InputError
from peaslab.probability import BayesNet, ImpossibleEvidenceError
from peaslab.probability.bayes import textbook
from peaslab.probability.bayes.tuned import exact, junction

CALLS = {"John": True, "Mary": True}


def test_both_neighbours_call(burglary):
    answers = (
        burglary.query("Burglary", CALLS),
        textbook.enumeration(burglary, "Burglary", CALLS).distribution,
        textbook.elimination(burglary, "Burglary", CALLS).distribution,
    )
    assert [round(answer.probability(True), 3) for answer in answers] == [0.284] * 3


def test_the_traces_show_the_working(burglary):
    terms = textbook.enumeration(burglary, "Burglary", CALLS, trace=True).trace
    assert sum(row["P(all)"] for _, row in terms) == approx(burglary.probability(CALLS))
    factors = textbook.elimination(burglary, "Burglary", CALLS, ["Alarm"], trace=True).trace
    assert factors[5][0] == "f6(Burglary, Earthquake) = sum over Alarm of f3 × f4 × f5"
    assert list(factors[-1][1].values.values()) == approx([0.00059224, 0.0014919], rel=1e-4)


@pytest.mark.parametrize("heavy", [False, True], ids=["one tree", "as if it were large"])
def test_every_exact_answer_agrees_with_the_joint_distribution(generated, heavy, monkeypatch):
    if heavy:
        monkeypatch.setattr(exact, "SMALL", 0)
        monkeypatch.setattr(exact, "HEAVY", 0)
        monkeypatch.setattr(junction, "INDEXED", 0)
    impossible = 0
    for seed in range(60):
        case = generated(seed, zeros=0.25)
        for given in (case.evidence() for _ in range(3)):
            net, hidden = case.net, [name for name in case.names if name not in given]
            assert net.probability(given) == approx(case.p(given))
            if case.p(given) == 0:
                with pytest.raises(ImpossibleEvidenceError) as caught:
                    net.marginals(given)
                clash, impossible = caught.value.clash, impossible + 1
                assert clash.items() <= given.items() and case.p(clash) == 0
                assert all(case.p({n: s for n, s in clash.items() if n != x}) > 0 for x in clash)
                continue
            one, two = hidden[0], hidden[-1]
            answers = [*net.marginals(given).items(), (one, net.query(one, given))]
            for method in (textbook.enumeration, textbook.elimination):
                answers.append((two, method(net, two, given).distribution))
            for name, answer in answers:
                for state in case.states[name]:
                    assert answer.probability(state) == approx(case.p({name: state}, given))
            both = net.query([two, one], given)
            for a, b in product(case.states[two], case.states[one]):
                assert both.probability((a, b)) == approx(case.p({two: a, one: b}, given))
            best = net.most_probable(given)
            most = max(p for e, p in case.joint if given.items() <= e.items()) / case.p(given)
            assert (best.probability, case.p(best.states, given)) == approx((most, most))
    assert impossible > 10


def test_two_factors_with_equal_values_both_count():
    sensor = ["Fire"], {True: 0.9, False: 0.3}
    net, given = BayesNet({"Fire": 0.5, "A": sensor, "B": sensor}), {"A": True, "B": True}
    assert net.query("Fire", given).probability(True) == approx(0.9)
    assert textbook.elimination(net, "Fire", given).distribution.probability(True) == approx(0.9)


def test_impossible_evidence_is_named_by_every_method():
    net = BayesNet({"A": 0.5, "B": (["A"], {True: 1.0, False: 0.0}), "C": 0.5, "D": 0.5})
    given = {"A": True, "C": True, "B": False}
    for ask in (
        lambda: net.query("D", given),
        lambda: net.most_probable(given),
        lambda: textbook.enumeration(net, "D", given),
        lambda: textbook.likelihood_weighting(net, "D", given),
        *(
            lambda m=m: net.estimate("D", given, method=m)
            for m in ("rejection", "weighting", "gibbs")
        ),
    ):
        with pytest.raises(ImpossibleEvidenceError, match=r"A=True.*B=False cannot all") as caught:
            ask()
    assert pickle.loads(pickle.dumps(caught.value)).clash == {"A": True, "B": False}


def test_much_evidence_does_not_underflow():
    sensors = {f"S{i}": (["Cause"], {True: 0.01, False: 0.99}) for i in range(1001)}
    net = BayesNet({"Cause": 0.5} | sensors)
    given = {name: i < 500 for i, name in enumerate(sensors)}
    assert net.query("Cause", given).probability(True) == approx(0.99)
    assert net.log_probability(given) == approx(500 * math.log(0.0099) + math.log(0.5))


def test_a_dense_net_is_refused_before_the_memory_is_taken_and_can_be_sampled():
    roots = {f"R{i}": 0.5 for i in range(40)}
    pairs = {f"{a}{b}": ([a, b], lambda a, b: 0.5 + 0.01 * a) for a, b in combinations(roots, 2)}
    net, given = BayesNet(roots | pairs), dict.fromkeys(pairs, True)
    tracemalloc.start()
    with pytest.raises(BudgetError, match=r"too dense.*net\.estimate"):
        net.marginals(given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    right = 1.02**39 / (1 + 1.02**39)
    assert net.estimate("R0", given, samples=3000).probability(True) == approx(right, abs=0.04)
    assert net.query("R0", {"R0R1": True}).probability(True) == approx(0.51 / 1.01)


def test_d_separation_is_independence_in_a_net_of_random_numbers(generated):
    for seed in range(150):
        case = generated(seed, least=2)
        given = case.evidence()
        one, two, *_ = (name for name in case.names[::-1] if name not in given)
        apart = case.p({one: "a"}, given) * case.p({two: "a"}, given)
        verdict = case.net.d_separated(one, two, given)
        assert verdict.holds == (abs(case.p({one: "a", two: "a"}, given) - apart) < 1e-13)
        if not verdict:
            nodes, path = case.net.nodes, verdict.path
            assert (path[0], path[-1]) == (one, two) and len(set(path)) == len(path)
            assert all(a in nodes[b].parents or b in nodes[a].parents for a, b in pairwise(path))


def test_a_common_effect_opens_a_path(burglary):
    assert burglary.d_separated("Burglary", "Earthquake")
    said = str(burglary.d_separated("Burglary", "Earthquake", ["John"]))
    assert said == "Given John, this path is open: Burglary → Alarm ← Earthquake."


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({}, "one or more variables"),
        ({"A": {"x": 0.5, "y": 0.4}}, r"P\(A\).*0\.9"),
        ({"A": 1.5}, r"P\(A\)"),
        ({"A": math.nan}, r"P\(A\)"),
        ({"A": [0.5, 0.5]}, "dict"),
        ({"A": (0.5, 0.5)}, "dict"),
        ({"A": 0.5, "B": (["A"], {True: 0.5})}, "no row for A=False"),
        ({"A": 0.5, "B": (["A"], [0.1, 0.2])}, "table of B"),
        ({"A": 0.5, "B": (["A"], lambda: 0.5)}, "table of B.*A"),
        ({"A": 0.5, "B": (["A"], lambda a: None)}, "None"),
        ({"Rain": 0.5, "B": (["Rian"], {})}, "Rain"),
        ({"A": (["B"], {}), "B": (["A"], {})}, "circle"),
    ],
)
def test_a_bad_net_is_refused_with_the_cause(variables, message):
    with pytest.raises(InputError, match=message):
        BayesNet(variables)


def test_a_bad_question_is_refused_with_the_cause(burglary):
    with pytest.raises(InputError, match=r"no variable 'Alarn'.*Alarm"):
        burglary.query("Alarn")
    with pytest.raises(InputError, match="John has no state 'maybe'"):
        burglary.query("Alarm", {"John": "maybe"})
    with pytest.raises(InputError, match="Alarm has no state"):
        burglary.query("Alarm").probability("yes")


def test_an_answer_is_read_like_a_dict_and_a_percentage_is_refused():
    assert BayesNet({"Rain": 0.25}).query("Rain")[False] == 0.75
    with pytest.raises(InputError, match=r"P\(Rain\) is 25"):
        BayesNet({"Rain": 25})
