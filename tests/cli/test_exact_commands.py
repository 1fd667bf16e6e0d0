import json

import pytest
from pytest import approx

PIT = "state([4, 2])"


def test_average_gives_the_best_and_each_agents_regret(peaslab):
    found = json.loads(
        peaslab("average", "vacuum", "-a", "reflex", "-s", "move_cost=1", "--json").out
    )
    assert found["optimum"] == approx({"low": 2, "high": 2})
    assert found["agents"] == [{"agent": "reflex", "average": approx(1), "regret": approx(1)}]


def test_verify_saves_an_agents_counterexample(peaslab, tmp_path):
    question = "--never", PIT, "--eventually", "state([4, 3])", "--save", tmp_path / "pit.html"
    found = json.loads(peaslab("verify", "grid", "-a", "utility", *question, "--json").out)
    assert (found["holds"], found["probability"]) == (False, approx(0.986301))
    assert len(found["actions"]) == 6 and (tmp_path / "pit.html").exists()


def test_verify_takes_rules_and_python_functions(peaslab, tmp_path):
    (rules := tmp_path / "rules.pl").write_text(f"fallen :- {PIT}.")
    (code := tmp_path / "places.py").write_text("def home(state):\n    return state == (4, 3)\n")
    question = "--never", "fallen", "--knowledge", rules, "--eventually", f"{code}:home"
    assert peaslab("verify", "grid", *question).out == "The best agent always gets there safely.\n"


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "--never"), (["--never", "nothing.py:f"], "nothing.py")]
)
def test_a_bad_question_is_one_clear_line(peaslab, arguments, message):
    code, _, err = peaslab("verify", "grid", *arguments)
    assert code == 1 and message in err
