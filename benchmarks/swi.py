"""Putting the same goals to SWI-Prolog and to peaslab, so that the outcomes can be compared.

An outcome is text: what the goal wrote, and then the list of its first answers or its error. Both
sides make it with the same few clauses.
"""

import io
import re
import shutil
import subprocess
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from peaslab.common import BudgetError
from peaslab.logic import KnowledgeBase, Term
from peaslab.logic.terms.writing import atom

SWIPL = shutil.which("swipl")
MOST = 30  # answers to a goal
ENDLESS = "endless"

DRIVER = rf"""
outcome__(Text) :- catch(answers__(Text), Ball, thrown__(Ball)).
answers__(Text) :-
    atom_to_term(Text, Goal, Named), values__(Named, Values),
    findall(Values, (call_nth(Goal, N), (N =:= {MOST} -> ! ; true)), Found), show__(Found).
values__([], []).
values__([_ = Value | Named], [Value | Values]) :- values__(Named, Values).
thrown__(Ball) :- ( Ball = error(Formal, _) -> true ; Formal = Ball ), show__(thrown(Formal)).
show__(Term) :- copy_term(Term, Copy, _), numbervars(Copy, 0, _), nl, writeq(Copy).
"""
_EACH = f"""
each__(Texts) :- forall(lists:member(Text, Texts), (format("~n<outcome>~n"), bounded__(Text))).
bounded__(Text) :-
    Bounded = call_with_inference_limit(outcome__(Text), 200000, Why),
    catch(call_with_time_limit(10, Bounded), _, true),
    ( Why == inference_limit_exceeded -> format("~n{ENDLESS}") ; true ).
"""


def run_swipl(program: str, goal: str, seconds: float = 100) -> subprocess.CompletedProcess[str]:
    """Load a program in an empty folder, and run a goal."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.pl").write_text(":- encoding(utf8). " + program, encoding="utf-8")
        start = f"set_stream(user_output, encoding(utf8)), {goal}"
        return subprocess.run(
            [str(SWIPL), "-q", "-f", "none", "-g", start, "-t", "halt", "program.pl"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )


def their_outcomes(program: str, goals: list[str]) -> list[str]:
    listed = f"goals__([{', '.join(map(atom, goals))}])."
    finished = run_swipl("\n".join([DRIVER, _EACH, listed, program]), "goals__(G), each__(G)")
    return [_tidied(text) for text in finished.stdout.split("\n<outcome>\n")[1:]]


def our_outcomes(program: str, goals: list[str], max_steps: int = 3_000_000) -> list[str]:
    kb = KnowledgeBase.from_text(DRIVER + program, max_steps=max_steps)
    return [our_outcome(kb, goal) for goal in goals]


def our_outcome(kb: KnowledgeBase, goal: str) -> str:
    """`kb` must hold the clauses of DRIVER."""
    kb.program.column = 0
    with redirect_stdout(io.StringIO()) as written:
        try:
            kb.holds(Term("outcome__", [goal]))
        except BudgetError:
            return ENDLESS
    return _tidied(written.getvalue())


def ended_well(outcome: str) -> bool:
    return outcome.rpartition("\n")[2].startswith("[")


def _tidied(text: str) -> str:
    """Each Prolog has its own numbers for variables, and its own way to be stopped."""
    if re.search(rf"\n{ENDLESS}\Z|thrown\((inference_limit|time_limit|resource_error)", text):
        return ENDLESS
    return re.sub(r"_\d+", "_", text).strip("\n")
