"""Proofs, failures, traces and search trees of programs with cuts and side effects."""

import base64
import gzip
import json
import re

import kanren
import pytest

from peaslab.logic import KnowledgeBase, conde, eq, membero, run, var
from peaslab.views import replay_query

TREATS = """
    likes(ann, tea).  likes(ann, pie).  likes(ann, jam).
    sweet(pie).  sweet(jam).
    treat(P, X) :- likes(P, X), sweet(X), !.
    treat(_, water).
    grade(N, G) :- N >= 50, !, G = pass.
    grade(_, fail).
    loop(X) :- loop(f(X)).
    :- dynamic count/1.
    count(0).
    tick(M) :- retract(count(N)), M is N + 1, assertz(count(M)), write(tick).
"""


@pytest.fixture
def kb():
    return KnowledgeBase.from_text(TREATS)


def test_a_proof_goes_through_a_cut(kb):
    proof = kb.why("treat(ann, X)")
    assert proof.conclusion == "treat(ann, pie)"
    assert [each.conclusion for each in proof.premises] == ["likes(ann, pie)", "sweet(pie)"]


def test_why_not_blames_the_cut_that_hid_a_clause(kb):
    lines = str(kb.why_not("grade(70, fail)"))
    assert "!   [so no other way is tried]" in lines
    assert "✗ fail = pass" in lines


def test_explaining_prints_and_changes_nothing(kb, capsys):
    assert kb.why("tick(M)").conclusion == "tick(1)"
    assert not kb.why_not("tick(_), count(0)").holds
    assert "✓ M = 1" in str(kb.search_tree("tick(M)"))
    assert (list(kb.ask("count(N)")), capsys.readouterr().out) == ([{"N": 0}], "")


def test_a_trace_shows_the_four_ports(peaslab, tmp_path):
    (path := tmp_path / "treats.pl").write_text(TREATS)
    assert peaslab("ask", path, "treat(ann, X)", "--trace").out.splitlines() == [
        "Call: (1) treat(ann, X)",
        "  Call: (2) likes(ann, X)",
        "  Exit: (2) likes(ann, tea)",
        "  Call: (2) sweet(tea)",
        "  Fail: (2) sweet(tea)",
        "  Redo: (2) likes(ann, X)",
        "  Exit: (2) likes(ann, pie)",
        "  Call: (2) sweet(pie)",
        "  Exit: (2) sweet(pie)",
        "Exit: (1) treat(ann, pie)",
        "X = pie",
    ]


@pytest.mark.parametrize(
    ("query", "removed"),
    [
        ("treat(ann, X)", ["likes(ann, jam)", "treat(_, water)"]),
        ("treat(bob, X)", []),
        ("grade(70, pass)", []),
        ("grade(70, G)", ["grade(_, fail)"]),
        ("sweet(X), once(likes(ann, Y))", ["likes(ann, pie)", "likes(ann, jam)"] * 2),
        ("(X = 1 ; X = 2), (X > 0 -> true ; fail)", []),
        ("((true -> X = 1) ; X = 2), true", []),
        ("(X = 1, (X > 0 -> true), ! ; X = 2)", ["the other side of ;"]),
        ("member(X, [1, 2]), !", ["any other answers"]),
    ],
)
def test_a_search_tree_has_the_answers_and_what_cuts_removed(kb, query, removed):
    tree = kb.search_tree(query)
    assert [line.text[2:] for line in tree.lines if line.kind == "removed"] == removed
    assert sum(line.kind == "answer" for line in tree.lines) == len(list(kb.ask(query)))
    assert not tree.truncated


def test_a_tree_ends_at_an_error(kb):
    last = kb.search_tree("grade(ten, G)").lines[-1]
    assert (last.kind, "needs a number, not ten" in last.text) == ("error", True)


def test_the_tree_of_an_endless_query_is_saved_before_the_query_is_stopped(peaslab, tmp_path):
    (path := tmp_path / "treats.pl").write_text(TREATS)
    page = tmp_path / "tree.html"
    code, _, err = peaslab("ask", path, "loop(a)", "--save", page, "--max-steps", 500_000)
    assert code != 0
    assert "loop/1" in err
    assert "steps of a longer search" in page.read_text(encoding="utf-8")


def test_a_replay_grows_a_node_at_a_time_and_keeps_atoms_as_text(kb):
    kb.tell("likes(cy, '</script><b>'). sweet('</script><b>').")
    page = replay_query(kb.search_tree("treat(cy, X), X \\== '<b>'")).html()
    assert "<b>" not in page
    data = json.loads(gzip.decompress(base64.b64decode(re.search(r"H4sI[\w+/=]+", page)[0])))
    trees = [note["tree"] for label, note in data["notes"] if label == "Tree"]
    assert [len(tree) for tree in trees[:3]] == [1, 2, 3]
    assert trees[-1][-1][1:] == ["✂ treat(_, water)", "removed"]


@pytest.mark.parametrize("runner", [run, kanren.run])
def test_any_predicate_is_a_goal(kb, runner):
    treat, grade, append = map(kb.relation, ("treat", "grade", "append"))
    x, y = var(), var()
    assert runner(0, x, treat("ann", x)) == ("pie",)
    assert runner(0, (x, y), membero(x, (10, 90)), grade(x, y)) in [
        ((10, "fail"), (90, "pass")),
        ((90, "pass"), (10, "fail")),
    ]
    assert set(runner(0, x, append(x, y, (1, 2)))) == {(), (1,), (1, 2)}
    assert len(runner(3, x, append(x, y, var()))) == 3


@pytest.mark.parametrize(("either", "equal"), [(conde, eq), (kanren.conde, kanren.eq)])
def test_rules_call_kanren_goals(kb, either, equal):
    kb.define("coin", lambda x: either([equal(x, "heads")], [equal(x, "tails")]), relation=True)
    kb.tell("toss(X) :- coin(X), X \\== heads, !.")
    assert list(kb.ask("findall(X, coin(X), Sides), toss(Y)")) == [
        {"Sides": ("heads", "tails"), "Y": "tails"}
    ]
