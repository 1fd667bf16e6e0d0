"""The language of rule files: what it means, and what it says about mistakes."""

import json
import random
import re

import pytest
from hypothesis import given, strategies as st

from peaslab.common import BudgetError, InputError, PeaslabError
from peaslab.logic import KnowledgeBase, Term
from peaslab.logic.terms.syntax import STANDARD, String
from peaslab.logic.terms.writing import write

COURSE = r"""
    /* A first course. */
    :- dynamic seen/1, gone/0.
    :- discontiguous age/2.
    :- table fib/2, near/1.
    age(ann, 30). age('Bob O''Neil', 41). % two on a line
    likes(_, "ice cream").
    age(cy, 30).
    fib(0, 0). fib(1, 1).
    fib(N, F) :- N > 1, A is N - 1, B is N - 2, fib(A, X), fib(B, Y), F is X + Y.
    sign(X, S) :- ( X > 0 -> S = pos ; X < 0 -> S = neg ; S = zero ).
    size([], 0).
    size([_ | T], N) :- size(T, M), N is M + 1.
    add(z, N, N).
    add(s(M), N, s(K)) :- add(M, N, K).
    peer(X, Y) :- X \= Y, age(X, A), age(Y, A).
    queens(N, Qs) :- numlist(1, N, Ns), permutation(Ns, Qs), safe(Qs).
    safe([]).
    safe([Q | Qs]) :- \+ (nth1(D, Qs, R), abs(Q - R) =:= D), safe(Qs).
    link(a, b). link(b, a). link(b, c).
    route(X, X, _, [X]).
    route(X, Z, Seen, [X | P]) :- link(X, Y), not(member(Y, Seen)), route(Y, Z, [Y | Seen], P).
    near(at(X)) :- link(X, Y), near(at(Y)).
    near(at(c)).
    walk(X, X, []).
    walk(X, Z, [Y | P]) :- link(X, Y), walk(Y, Z, P).
"""


@pytest.fixture(scope="module")
def course():
    return KnowledgeBase.from_text(COURSE)


@pytest.mark.parametrize(
    ("query", "answers"),
    [
        ("age(X, 41)", "'Bob O\\'Neil'"),
        ("likes(ann, X)", '"ice cream"'),
        ("seen(X) ; gone", ""),
        ("fib(80, X)", "23416728348467685"),
        ("member(_N, [2, -2, 0]), sign(_N, X)", "pos neg zero"),
        ("size([a, b, c], X)", "3"),
        ("add(X, _, s(s(z)))", "z s(z) s(s(z))"),
        ("peer(ann, X)", "cy"),
        ("queens(4, X)", "[2, 4, 1, 3] [3, 1, 4, 2]"),
        ("route(a, c, [a], X)", "[a, b, c]"),
        ("once((length(X, _), walk(a, c, X)))", "[b, c]"),
        ("near(at(X))", "a b c"),
        ("age(X, _), not age(X, 30)", "'Bob O\\'Neil'"),
        ("dif(X, a), member(X, [a, b])", "b"),
        ("_A == _B ; _A \\== _B, X = 1", "1"),
        ("between(1, inf, X), X * X > 50 -> true", "8"),
        ("append(X, [c], [a, b, c])", "[a, b]"),
        ("length(X, 2), X = [a | [b]]", "[a, b]"),
        ("select(b, [a, b, c], X)", "[a, c]"),
        ("findall(A, age(_, A), X)", "[30, 41, 30]"),
        ("setof(A, N ^ age(N, A), X)", "[30, 41]"),
        ("bagof(N, age(N, _A), X)", "[ann, cy] ['Bob O\\'Neil']"),
        ("aggregate_all(count, age(_, _), X)", "3"),
        ("aggregate_all(sum(A), age(_, A), X)", "101"),
        ("aggregate_all(max(A), age(_, A), X) ; aggregate_all(min(A), age(_, A), X)", "41 30"),
        ("aggregate_all(max(A), seen(A), X)", ""),
        ("forall(age(_, A), A >= 30), X = yes", "yes"),
        ("msort([f(b), b, 2, [1], a, 1.5, b], X)", "[1.5, 2, a, b, b, f(b), [1]]"),
        ("X is 1 + 2 * 3 - 4 / 2", "5"),
        ("X is 7 / 2 ; X is -7 // 2 ; X is -7 mod 2 ; X is -7 rem 2", "3.5 -3 1 -1"),
        ("X is 2 ^ 3 ^ 2 ; X is 10 - 3 - 2 ; X is 3 -1 ; X is round(-2.5)", "512 5 2 -3"),
        ("11 is 2 * X + 1", "5"),
        ("between(1, 9, X), prime(X)", "2 3 5 7"),
    ],
)
def test_what_a_first_course_writes(course, query, answers):
    assert " ".join(write(answer["X"]) for answer in course.ask(query)) == answers
    assert (course.why(query) is None) == (course.why_not(query) is not None) == (not answers)


def test_a_program_may_define_its_own_member():
    kb = KnowledgeBase.from_text("member(ann, club). in(X) :- member(X, club).")
    assert list(kb.ask("in(X)")) == [{"X": "ann"}]
    assert not kb.holds("member(a, [a])")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.strip().removesuffix("."),
        lambda text: text.replace(", ", " ,\t").replace(" :- ", "\u00a0:-\n\n"),
        lambda text: KnowledgeBase.from_text(text).to_text(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(course, saved, tmp_path):
    (tmp_path / "rules.pl").write_bytes(saved(COURSE).encode())
    assert KnowledgeBase.from_file(tmp_path / "rules.pl") == course


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(a).\n  p(b", "line 2, column 6: Expected ',' or ')' but found the end"),
        ("p(a). p(a,,b).", "line 1, column 11: Expected a term but found ','"),
        ("p(a)\np(b).", "may lack its full stop"),
        ("p(X) :- X <= 3.", "write =< in place of <="),
        ("Parent(a).", "which is a variable; write parent"),
        ("p('a).", "column 3: This quote never ends"),
        ("p(a). /* b", "column 7: This comment never ends"),
        ("p :- q, 3.", "3 cannot be a goal"),
        ("X = Y :- q(X, Y).", "=/2 is built in, so it cannot be defined"),
        ("p(a).\n:- q(b).", "line 2: There is no predicate q/1"),
        ("p(a).\n:- use_module(library(sockets)).", "line 2: Cannot load library(sockets)"),
        ("p(a), p(b).", "end each fact with a full stop"),
        ("p :- " + "\\+ " * 200 + "q.", "Goals may nest 100 deep"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_added(text, message):
    kb = KnowledgeBase()
    with pytest.raises(InputError, match=re.escape(message)):
        kb.tell(text)
    assert kb == KnowledgeBase()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("ages(X, Y)", "no predicate ages/2 (did you mean 'age'?)"),
        ("age(X)", "no predicate age/1, only age/2"),
        ("X is foo + 1", "needs a number, not foo"),
        ("X is 1 / 0", "Cannot work out 1 / 0"),
        ("X is 2.0 ** 9999", "too large"),
        ("X is eval('print(1)')", "Arithmetic needs a number"),
        ("X is sqroot(4)", "no arithmetic function sqroot/1 (did you mean 'sqrt/1'?)"),
        ("X > 3", "X > 3 needs a value"),
    ],
)
def test_a_bad_query_is_an_error_rather_than_no(course, query, message):
    with pytest.raises(InputError, match=re.escape(message)):
        list(course.ask(query))


@pytest.mark.parametrize(
    "query", ["up(0)", "nat(X)", "length(L, N), N < 0", "X is 9 ^ 9 ^ 9", "square(2)"]
)
def test_an_endless_query_names_a_budget(query):
    rules = """
        up(N) :- M is N + 1, up(M).
        nat(z). nat(s(N)) :- nat(N).
        square(N) :- M is N * N, square(M).
    """
    with pytest.raises(BudgetError):
        list(KnowledgeBase.from_text(rules, max_steps=20_000).ask(query))


@pytest.mark.parametrize("padding", [0, 1000])
def test_bad_arithmetic_in_a_rule_names_its_line(padding):
    kb = KnowledgeBase.from_text("n(a).\n\nbig(X) :- n(X), X > 5000.")
    kb.tell_rows("n", range(padding))
    with pytest.raises(InputError, match="line 3: Arithmetic needs a number, not a;"):
        list(kb.ask("big(X)"))


def test_deeply_nested_text():
    depth = 10_000
    kb = KnowledgeBase.from_text(f"deep({'s(' * depth}z{')' * depth}). sum({'1+' * depth}0).")
    kb.tell("count(z, 0). count(s(X), N) :- count(X, M), N is M + 1.")
    assert list(kb.ask("deep(_T), count(_T, N), sum(_E), N is _E")) == [{"N": depth}]


names = st.text(max_size=4) | st.sampled_from(
    [*STANDARD.infix, *STANDARD.prefix, "not", "[]", "{}", "!", "."]
)
terms = st.recursive(
    names
    | names.map(String)
    | st.integers()
    | st.floats(allow_nan=False)
    | st.booleans()
    | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3).map(tuple)
        | st.builds(Term, names, st.lists(inner, min_size=1, max_size=2))
    ),
    max_leaves=12,
)


@given(terms)
def test_any_fact_saves_as_text_that_loads_back(term):
    kb = KnowledgeBase()
    kb.tell(Term("p", [term]))
    assert KnowledgeBase.from_text(kb.to_text()) == kb


def test_damaged_text_is_read_or_refused():
    rng, lines = random.Random(0), COURSE.strip().splitlines()
    pieces = re.findall(r"\w+|\S", COURSE) + list("!@#\\`\0é")
    refused = 0
    for _ in range(300):
        line = rng.choice(lines)
        at = rng.randrange(len(line))
        try:
            kb = KnowledgeBase.from_text(line[:at] + rng.choice(pieces) + line[at + 1 :])
        except PeaslabError:
            refused += 1
        else:
            assert KnowledgeBase.from_text(kb.to_text()) == kb
    assert 50 < refused < 250


@pytest.mark.parametrize("query", ["down(5)", "fib(5, F)", "more(N)"])
def test_runaway_recursion_is_named(query):
    rules = """
        down(N) :- M is N - 1, down(M).
        fib(N, F) :- A is N - 1, B is N - 2, fib(A, X), fib(B, Y), F is X + Y.
        more(0). more(N) :- more(M), N is M + 1.
    """
    with pytest.raises(BudgetError, match=query.split("(")[0] + r"/\d recurses for ever"):
        list(KnowledgeBase.from_text(rules, max_steps=100_000).ask(query))


def test_a_long_search_that_stays_shallow_has_the_whole_budget():
    assert KnowledgeBase(max_steps=50_000).holds("between(1, 20000, X), X >= 20000")
    with pytest.raises(BudgetError, match="put a bound"):
        KnowledgeBase(max_steps=50_000).holds("between(1, inf, X), X < 0")


def test_the_command_shows_what_an_unbound_variable_must_differ_from(peaslab, tmp_path):
    (path := tmp_path / "rules.pl").write_text("p(X, Y) :- dif(X, Y).")
    assert "X = _1, Y = _2, dif(_1, _2)" in peaslab("ask", str(path), "p(X, Y)").out
    report = json.loads(peaslab("ask", str(path), "p(X, Y)", "--json").out)
    assert report["answers"] == [{"X": "_1", "Y": "_2"}]
    assert report["conditions"] == [["dif(_1, _2)"]]


def test_recursion_down_a_list_is_not_taken_for_a_runaway():
    kb = KnowledgeBase.from_text(COURSE, max_steps=100_000)
    assert list(kb.ask("numlist(1, 5000, _L), size(_L, N)")) == [{"N": 5000}]
