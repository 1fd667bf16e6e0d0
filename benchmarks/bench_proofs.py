"""Pelletier's problems 1 to 46, from text to verdict, beside NLTK's resolution prover.

NLTK has no budget and may never return, so it gets two seconds for each problem. The race is on
those that it proves. Our time includes checking each proof.
"""

import signal
from collections.abc import Iterator

from nltk.inference.resolution import ResolutionProver
from nltk.sem import Expression

from benchmarks.harness import Row, race
from benchmarks.pelletier import NLTK, PROBLEMS, translate
from peaslab.logic.firstorder import prove


def ours(problems: list[list[str]]) -> list[bool]:
    return [prove(premises, conclusion).holds for *premises, conclusion in problems]


def theirs(problems: list[list[str]]) -> list[bool]:
    parsed = ([Expression.fromstring(sentence) for sentence in each] for each in problems)
    return [ResolutionProver().prove(conclusion, premises) for *premises, conclusion in parsed]


def nltk_proves(problem: list[str]) -> bool:
    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, 2)
    try:
        return theirs([problem])[0]
    except Exception:  # out of time, or one of its own failures
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def rows() -> Iterator[Row]:
    translated = {n: [translate(each, NLTK) for each in PROBLEMS[n]] for n in PROBLEMS}
    proved = [number for number in PROBLEMS if nltk_proves(translated[number])]
    yield race(
        f"First-order proofs: the {len(proved)} of Pelletier's first 46 problems that NLTK proves",
        "NLTK",
        lambda: ours([PROBLEMS[number] for number in proved]),
        lambda: theirs([translated[number] for number in proved]),
        target=10,
    )
