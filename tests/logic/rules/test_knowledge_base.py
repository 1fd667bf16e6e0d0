import copy
import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from peaslab.common import BudgetError, InputError
from peaslab.logic import KnowledgeBase, Term, lall, lto, membero, neq, noto, primeo, run, var

FAMILY = """
    parent(ann, bob).  parent(bob, cy).
    ancestor(X, Y) :- parent(X, Y).
    ancestor(X, Z) :- ancestor(X, Y), parent(Y, Z).
"""
CLOSURES = [
    "p(X, Z) :- p(X, Y), e(Y, Z). p(X, Y) :- e(X, Y).",
    "p(X, Z) :- e(X, Y), p(Y, Z). p(X, Y) :- e(X, Y).",
    "p(X, Z) :- p(X, Y), p(Y, Z). p(X, Y) :- e(X, Y).",
]
x, y, z = var("X"), var("Y"), var("Z")


def values(kb, query):
    return [value for answer in kb.ask(query) for value in answer.values()]


def chain(rules, length, **budgets):
    kb = KnowledgeBase.from_text(rules, **budgets)
    kb.tell_rows("e", [(n, n + 1) for n in range(length)])
    return kb


def test_tell_retract_and_ask():
    kb = KnowledgeBase.from_text(FAMILY)
    assert list(kb.ask("ancestor(ann, Who)")) == [{"Who": "bob"}, {"Who": "cy"}]
    assert (list(kb.ask("ancestor(ann, cy).")), list(kb.ask("?- ancestor(cy, _)"))) == ([{}], [])
    kb.tell("parent(cy, di)")
    assert kb.retract("parent(ann, bob)") == 1
    assert values(kb, "ancestor(X, di)") == ["cy", "bob"]
    assert run(0, x, kb.relation("ancestor")("bob", x)) == ("cy", "di")
    assert kb.retract("ancestor(A, C) :- ancestor(A, B), parent(B, C)") == 1
    assert values(kb, "ancestor(X, di)") == ["cy"]
    assert kb.retract("parent(_, _)") == 2
    assert not kb.holds("ancestor(_, _)")


def test_two_bases_share_nothing():
    kb = KnowledgeBase.from_text(FAMILY)
    assert kb.holds("ancestor(ann, cy)")
    again = KnowledgeBase.from_text(FAMILY)
    for twin in (again, copy.copy(kb), copy.deepcopy(kb), pickle.loads(pickle.dumps(kb))):
        assert twin == kb
        twin.tell("parent(cy, di)")
        assert twin.holds("ancestor(ann, di)") and not kb.holds("ancestor(ann, di)")
        assert twin != kb


@pytest.mark.parametrize("padding", [0, 1000])
def test_rules_without_recursion_answer_in_the_order_written(padding):
    kb = KnowledgeBase.from_text("do(suck) :- dirty(_). do(right) :- dirty(0). do(idle).")
    kb.tell_rows("dirty", range(padding + 2))
    assert values(kb, "do(A)") == ["suck", "right", "idle"]
    assert values(kb, "aggregate_all(count, do(_), N)") == [padding + 4]


def test_an_open_query_sees_the_facts_and_rules_that_it_started_with():
    kb = KnowledgeBase.from_text(FAMILY)
    answers = kb.ask("member(X, [ann, bob]), ancestor(X, Y)")
    assert next(answers) == {"X": "ann", "Y": "bob"}
    kb.tell("parent(cy, di)")
    kb.retract("parent(bob, cy)")
    assert values(kb, "ancestor(ann, Y)") == ["bob"]
    kb.tell("ancestor(bob, X) :- parent(X, _)")
    assert list(answers) == [{"X": "ann", "Y": "cy"}, {"X": "bob", "Y": "cy"}]


@pytest.mark.parametrize("rules", CLOSURES)
def test_a_point_query_does_not_derive_the_whole_relation(rules):
    kb = chain(":- table p/2. " + rules, 300, max_facts=3000)  # the whole has 45,150 rows
    assert len(values(kb, "p(0, Y)")) == len(values(kb, "p(X, 300)")) == 300
    assert kb.holds("p(1, 299)") and not kb.holds("p(299, 1)")
    with pytest.raises(BudgetError, match="max_facts"):
        list(kb.ask("p(X, Y)"))
    assert kb.holds("p(1, 299)")


def test_a_change_costs_only_what_it_touches():
    tested = []

    class Counted(Fraction):
        def __hash__(self):
            tested.append(self)
            return int(self)

    kb = KnowledgeBase.from_text(CLOSURES[0] + r"open(Y) :- p(top, Y), \+ shut(Y). shut(1).")
    kb.tell(Term("e", ["top", Counted(0)]))
    kb.tell_rows("e", [(Counted(n // 2), Counted(n)) for n in range(1, 3000)])
    for step in range(3):  # the first change builds the indexes that changes need
        tested.clear()
        kb.tell(last := Term("e", [Counted(2999), f"new{step}"]))
        kb.tell(shut := Term("shut", [Counted(step + 5)]))
        assert kb.holds(f"open(new{step})") and not kb.holds(Term("open", shut.args))
        kb.retract(last)
        assert not kb.holds(f"open(new{step})")
    assert len(tested) < 200


def test_cutting_a_large_cycle():
    kb = chain(CLOSURES[1] + r"apart(X) :- e(X, _), \+ p(X, 0).", 600)
    kb.tell("e(600, 0)")
    assert values(kb, "apart(X)") == []
    kb.retract("e(300, 301)")
    assert values(kb, "apart(X)") == list(range(300))


def test_rules_as_python_goals():
    kb = KnowledgeBase()
    edge, path, odd_one = map(kb.relation, ["edge", "path", "odd_one"])
    for pair in [(1, 2), (2, 4), (4, 1), (4, 9)]:
        kb.tell(edge(*pair))
    kb.tell(path(x, z), path(x, y), edge(y, z))
    kb.tell(path(x, y), edge(x, y))
    assert KnowledgeBase.from_text(kb.to_text()) == kb
    kb.tell(odd_one(y), noto(primeo(y)), lto(y, 5), path(1, y), membero(y, range(9)))
    assert list(kb.ask(odd_one(x))) == [{"X": 1}, {"X": 4}]
    assert kb.why(odd_one(4)).conclusion == "odd_one(4)"
    with pytest.raises(InputError, match="Python goals"):
        kb.to_text()


def test_python_functions_as_predicates():
    kb = KnowledgeBase.from_text("good(N, S) :- even(N), square(N, S), between(1, 4, N).")
    kb.define("even", lambda n: n % 2 == 0)
    kb.define("square", lambda n: n * n, outputs=1)
    kb.define("letter", lambda word: iter(word), outputs=1)
    kb.define("among", membero, relation=True)
    assert values(kb, "good(_, S)") == [4, 16]
    assert values(kb, "letter(abba, L), among(L, [b, c])") == ["b"]
    with pytest.raises(InputError, match="Python function"):
        kb.tell("even(3)")


def test_facts_from_tables_and_graphs():
    kb = KnowledgeBase()
    kb.tell_rows("age", pd.DataFrame({"who": ["ann", "bob"], "years": [40, np.nan]}))
    kb.tell_rows("next", nx.path_graph(3))
    kb.tell_rows("step", nx.DiGraph([((0, 0), (0, 1))]))
    kb.tell_rows("cell", np.array([[1, 2]]))
    kb.tell_rows("flag", [1, True])
    assert values(kb, "age(_, A)") == [40, None]
    assert values(kb, "next(1, Y)") == [0, 2]
    assert values(kb, "step([0, 0], [_, Y])") == [1]
    assert [type(value) for value in values(kb, "cell(1, Y) ; flag(Y)")] == [int, int, bool]
    assert KnowledgeBase.from_text(kb.to_text()) == kb
    with pytest.raises(InputError, match="Row 2 of bad has 1 values"):
        kb.tell_rows("bad", [(1, 2), (3,)])


def test_a_proof_uses_the_rules_as_written():
    proof = KnowledgeBase.from_text(FAMILY).why("ancestor(ann, cy)")
    assert str(proof).splitlines() == [
        "ancestor(ann, cy)   [ancestor(X, Z) :- ancestor(X, Y), parent(Y, Z)]",
        "├─ ancestor(ann, bob)   [ancestor(X, Y) :- parent(X, Y)]",
        "│  └─ parent(ann, bob)   [fact]",
        "└─ parent(bob, cy)   [fact]",
    ]


@pytest.mark.parametrize("rules", CLOSURES)
def test_a_deep_proof_prints_and_pickles(rules):
    kb = chain(rules, 1500)
    kb.tell("e(1500, 0)")
    proof = kb.why("p(0, 1500)")
    assert sum(node.reason == "fact" for node in proof.nodes()) == 1500
    assert len(str(proof)) < 1_000_000
    assert pickle.loads(pickle.dumps(proof)) == proof


def test_a_proof_holds_only_what_it_needs():
    kb = KnowledgeBase.from_text(CLOSURES[0])
    kb.tell_rows("e", [(n // 2, n) for n in range(1, 1000)])
    assert sum(node.reason == "fact" for node in kb.why("p(0, 999)").nodes()) == 10


def test_why_not_names_the_goal_that_fails():
    kb = KnowledgeBase.from_text(r"""
        may_park(Car, Bay) :- \+ taken(Bay), permit(Car, Zone), zone(Bay, Zone).
        permit(red, north).  zone(1, north).  zone(2, south).  taken(1).
    """)
    assert [p.conclusion for p in kb.why_not("may_park(red, 2)").premises] == ["zone(2, north)"]
    (negation,) = kb.why_not("may_park(red, 1)").premises
    assert [(p.conclusion, p.holds) for p in negation.premises] == [("taken(1)", True)]
    assert [p.conclusion for p in kb.why_not("may_park(red, B)").premises] == ["\\+ taken(1)"]
    assert kb.why_not("permit(red, _)") is kb.why("permit(blue, _)") is None


def test_terms_may_nest_very_deep():
    depth = 20_000
    term = "z"
    for _ in range(depth):
        term = Term("s", [term])
    kb = KnowledgeBase()
    kb.tell(Term("deep", [term]))
    assert values(kb, "deep(s(X))") == [term.args[0]]
    assert len(kb.to_text()) > 3 * depth


@pytest.mark.parametrize("method", [KnowledgeBase.ask, KnowledgeBase.explain])
def test_answers_are_not_mistaken_for_yes(method):
    answers = method(KnowledgeBase.from_text("door(hall)."), "door(store)")
    with pytest.raises(InputError, match="use holds"):
        bool(answers)
    assert "list(" in repr(answers) and list(answers) == []


def test_a_rule_that_loads_a_file_is_told_how_to_name_it():
    with pytest.raises(InputError, match="--also"):
        KnowledgeBase.from_text("go :- consult(paths).").holds("go")


def test_a_python_relation_hands_its_open_neq_goals_to_the_rules():
    kb = KnowledgeBase.from_text("pick(X) :- other(X), member(X, [a, b, c]).")
    kb.define("other", lambda x: lall(neq(x, "a"), neq(x, "c")), relation=True)
    assert list(kb.ask("pick(X)")) == [{"X": "b"}]


def test_a_value_is_checked_against_many_dif_goals_at_once():
    kb = KnowledgeBase(max_steps=200_000)
    query = "numlist(1, 3000, _L), maplist(dif(X), _L), between(1, 3001, X)"
    assert list(kb.ask(query)) == [{"X": 3001}]
    query = "dif(X, 1), (dif(X, a) ; dif(Y, b), X = Y), member(X, [1, 1.0, a, b])"
    assert [answer["X"] for answer in kb.ask(query)] == [1.0, "b", 1.0, "a"]
