"""Rule text is never run as Python, reaches nothing outside, and cannot run for ever."""

import random
import re
import time
import tracemalloc

import pytest

from peaslab.common import BudgetError, InputError
from peaslab.logic import KnowledgeBase
from peaslab.logic.prolog.compiler import source_of
from peaslab.logic.terms.writing import atom

CODE = "__import__('pathlib').Path('ran').touch()"
AWKWARD = [
    *(f"{quote}+{CODE}+{quote}" for quote in ("'", '"', "'''", '"""')),
    *(CODE, f"x\n{CODE}\n#", f"x\r{CODE}", f"{{{CODE}}}", f"\\'); {CODE} #", "\\", "\0", "\u2028"),
    *("m", "k", "ok", "frame", "c1", "Ref", "None", "lambda", "__builtins__", "%s", "~w"),
]
TEMPLATE = """
    :- dynamic seen/1.
    NAME(NAME, NAME(X), [NAME | X]) :- X = NAME, ( X == NAME -> true ; fail ), \\+ X = other.
    NAME(N) :- N > 0, M is N - 1, NAME(M).
    NAME(0).
    go(X) :- NAME(X, _, _), NAME(2), assertz((seen(NAME) :- NAME(1))), G = (seen(X), true), G.
"""


@pytest.mark.parametrize("name", AWKWARD)
def test_an_atom_is_only_ever_data(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kb, plain = (KnowledgeBase.from_text(TEMPLATE.replace("NAME", atom(n))) for n in (name, "p"))
    assert list(kb.ask("go(X)")) == [{"X": name}]
    assert kb.why("go(X)").holds
    assert source_of(kb.program.procedure(name, 3)) == source_of(plain.program.procedure("p", 3))
    with pytest.raises(InputError):
        kb.holds(f"X is {atom(name)}(1, 2)")
    assert KnowledgeBase.from_text(kb.to_text()) == kb
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "goal",
    [
        *("shell('touch ran')", "process_create(path(touch), [ran], [])", "getenv('HOME', _)"),
        *("open(ran, write, _)", "tell(ran)", "see('other.pl')", "delete_file('other.pl')"),
        *("consult(other)", "[other]", "ensure_loaded(other)", "include(other)"),
        *("use_module(other)", "use_module(library('../other'))", "use_module(library(socket))"),
        *("format(ran, 'x', [])", "write(ran, x)", "tcp_socket(_)", "py_call(print(1))"),
        *("eval('1')", "exec('1')", "'__import__'(os)", "G =.. [shell, 'touch ran'], G"),
    ],
)
def test_rules_cannot_reach_files_or_programs(goal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (other := tmp_path / "other.pl").write_text("secret(1).")
    with pytest.raises(InputError):
        KnowledgeBase().holds(goal)
    with pytest.raises(InputError, match="line 2"):
        KnowledgeBase.from_text(f"p.\n:- {goal}.")
    assert list(tmp_path.iterdir()) == [other]


def test_halt_ends_the_query_and_not_python():
    assert list(KnowledgeBase().ask("member(X, [1, 2]), ( X > 1 -> halt ; true )")) == [{"X": 1}]


def test_written_text_cannot_drive_the_terminal(capsys):
    KnowledgeBase().holds(r"write('\e[2J')")
    assert "\x1b" not in capsys.readouterr().out


LOOPS = {
    "a cut": "up(N, N) :- !.  up(I, N) :- J is I + 1, up(J, N).",
    "a condition": "up(I, N) :- ( I < N -> inc(I, J), up(J, N) ; true ).  inc(I, J) :- J is I + 1.",
    "two guards": "up(I, N) :- I >= N.  up(I, N) :- I < N, succ(I, J), arg(1, f(J), K), up(K, N).",
}


def peak_memory(program, steps):
    kb = KnowledgeBase.from_text(program)
    tracemalloc.start()
    try:
        assert kb.holds(f"up(0, {steps})")
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("steps", [100_000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_tail_recursion_runs_in_constant_memory(loop, steps):
    assert peak_memory(LOOPS[loop], steps) < 6_000_000


def test_deep_recursion_does_not_use_pythons_stack():
    kb = KnowledgeBase.from_text("len([], 0).  len([_ | T], N) :- len(T, M), N is M + 1.")
    assert list(kb.ask("length(_L, 100000), len(_L, N)")) == [{"N": 100_000}]


ENDLESS = [
    "loop(N) :- M is N + 1, loop(M).",
    "loop(N) :- loop(s(N)).",
    "loop(N) :- M is N + 1, loop(M), true(M).  true(_).",
    "loop(N) :- append([a], [N], L), loop(L).  loop(_).",
    "loop(N) :- catch(loop(N), _, true).",
    "loop(N) :- \\+ loop(N).",
    "loop(N) :- findall(x, loop(N), _).",
    "loop(N) :- maplist(loop, [N]).",
    "loop(N) :- assertz(seen(N)), loop(N).",
    "loop(N) :- atom_concat(N, N, M), loop(M).",
    "loop(N) :- dif(N, X), loop(X), !.",
    "loop(_) :- repeat, fail.",
    "loop(_) :- between(1, inf, X), X < 0.",
    "loop(_) :- length(L, _), L == a.",
]


@pytest.mark.parametrize("program", ENDLESS)
def test_an_endless_query_is_stopped_and_named(program):
    with pytest.raises(BudgetError, match="loop/1"):
        KnowledgeBase.from_text(program, max_steps=100_000).holds("loop(0)")


@pytest.mark.slow
@pytest.mark.parametrize("program", ENDLESS)
def test_the_default_budget_stops_an_endless_query_soon(program):
    began = time.process_time()
    with pytest.raises(BudgetError):
        KnowledgeBase.from_text(program).holds("loop(0)")
    assert time.process_time() - began < 10


PIECES = [
    *"()[]{},|.'\"`\\%!;_ \n\t\0é¬\ufeff",
    *(
        ". ",
        ":-",
        "-->",
        "?-",
        "/*",
        "*/",
        "0'",
        "0x",
        "1e",
        "1.0",
        "36'",
        "99'9",
        "\\x",
        "\\u",
        "\\7",
    ),
    *(
        "a",
        "X",
        "f(",
        "- ",
        "\\+",
        "->",
        "=",
        "is",
        "dynamic",
        "table",
        "op(",
        "200",
        "xfy",
        "@true",
    ),
]


@pytest.mark.filterwarnings("ignore:.*directive")
@pytest.mark.parametrize("count", [3000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_any_text_is_read_or_refused_with_a_line(count):
    generator, good = random.Random(0), TEMPLATE.replace("NAME", "p")
    for number in range(count):
        text = "".join(generator.choices(PIECES, k=generator.randint(1, 12)))
        if number % 10 == 0:
            at = generator.randrange(len(good))
            text = good[:at] + text[:3] + good[at + generator.randrange(4) :]
        elif number % 10 == 1:
            text = generator.randbytes(20).decode("latin-1")
        try:
            kb = KnowledgeBase.from_text(text)
        except InputError as problem:
            assert re.match(r"line \d+", str(problem)), repr(text)
        else:
            assert KnowledgeBase.from_text(kb.to_text()) == kb, repr(text)


@pytest.mark.parametrize("piece", ["(", "[", "f(", "- ", "'", "/*", "a,", "0", "a:-", "\\", "% \n"])
def test_a_long_run_of_one_piece_is_read_or_refused(piece):
    try:
        assert len(KnowledgeBase.from_text("p :- " + piece * 20_000 + "a.")) == 1
    except InputError as problem:
        assert problem.line == 1
