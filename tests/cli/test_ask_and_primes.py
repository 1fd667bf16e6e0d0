import io
import json

import pytest


@pytest.fixture
def rules(tmp_path):
    path = tmp_path / "family.pl"
    path.write_text(
        "parent(ann, bob). parent(bob, 'Cy').\nup(X, Z) :- parent(X, Y), parent(Y, Z).\n"
    )
    return path


def test_answers_yes_and_no(peaslab, rules):
    assert peaslab("ask", rules, "parent(X, Y)").out == "X = ann, Y = bob\nX = bob, Y = 'Cy'\n"
    assert peaslab("ask", rules, "up(ann, _)").out == "yes\n"
    assert peaslab("ask", rules, "up(bob, _)").out == "no\n"
    assert "and more" in peaslab("ask", rules, "between(1, inf, X)", "--limit", 2).out


def test_each_answer_has_its_own_proof(peaslab, rules):
    out = peaslab("ask", rules, "parent(X, _)", "--why").out
    assert "parent(ann, bob)   [fact]" in out and "parent(bob, 'Cy')   [fact]" in out
    assert "parent('Cy', Z)   [no such fact]" in peaslab("ask", rules, "up(bob, _)", "--why").out


def test_json(peaslab, rules):
    report = json.loads(peaslab("ask", rules, "up(ann, X), Y = f([1])", "--why", "--json").out)
    assert report["answers"] == [{"X": "Cy", "Y": {"name": "f", "args": [[1]]}}]
    assert report["complete"] and report["proofs"][0][0]["conclusion"] == "parent(ann, bob)"


def test_the_prompt_carries_on_after_a_mistake(peaslab, rules, monkeypatch):
    typed = "parnt(X, Y)\ntell parent('Cy', di).\nup(bob, X).\nwhy not up(di, X)\nquit\nup(_, _)\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    code, out, err = peaslab("ask", rules)
    assert code == 0 and "did you mean 'parent'" in err
    assert out.startswith("X = di\n") and "no such fact" in out and "yes" not in out


def test_a_mistake_in_the_file_names_its_place(peaslab, rules):
    rules.write_text("p(a).\np(b c).\n")
    code, _, err = peaslab("ask", rules, "p(X)")
    assert code == 1 and "family.pl, line 2, column 5: Expected" in err


def test_primes(peaslab):
    assert peaslab("primes").out.split()[-1] == "47"
    assert json.loads(peaslab("primes", 2, "--twins", "--json").out) == [[3, 5], [5, 7]]
    assert peaslab("primes", "--goldbach", 20).out == "3 + 17\n7 + 13\n"
    assert peaslab("primes", "--test", 561, "--test", 7, "--test", 1).out.splitlines() == [
        "561 is not prime: 3 * 11 * 17",
        "7 is prime",
        "1 is not prime",
    ]


def test_a_prolog_file_is_an_agent(peaslab, tmp_path):
    (path := tmp_path / "tidy.pl").write_text("action('Suck') :- dirty, !.  action('Right').")
    assert "[action('Suck') :- dirty, !]" in peaslab("run", "vacuum", "-a", path, "--steps", 3).out
