"""The loops of a hidden Markov model over a sequence, on arrays.

`codes[t]` is the number of the percept at time t, and `fits[code, state]` is the chance of that
percept in that state. A *message* is what the other percepts say about the state at time t: the
earlier ones in a forward pass, and the later ones in a backward pass. One loop serves for both,
since a backward pass is a forward pass over the reversed percepts, with the moves turned round.

The two quick loops take the states four at a time, which stores a quarter as many numbers and is
over twice as fast. `Arrays.padded` adds impossible states, to make their number a multiple of four.
"""

from math import exp, inf, log
from typing import Any

from peaslab.common.compiling import kernel

FAINT = 1e-100  # a product of three numbers this small is still a float


def _work(moves: Any, fits: Any, codes: Any, *others: Any) -> int:
    return int(moves.size * len(codes))


loop = kernel(work=_work, views=True, allocates=False)


@loop
def scaled_pass(
    moves: Any, fits: Any, codes: Any, messages: Any, totals: Any, weights: Any
) -> bool:
    """Fill in the messages after the first, and each percept's chance given those before it.

    It gives up, and returns False, if a state becomes so faint that it might be lost by underflow.
    `weights` is room for one number a state.
    """
    size = len(moves)
    for time in range(len(codes)):
        total = 0.0
        for state in range(size):
            weights[state] = weight = messages[time, state] * fits[codes[time], state]
            if 0 < weight < FAINT:
                return False
            total += weight
        if total == 0:
            return False
        totals[time], scale = total, 1 / total
        for s in range(0, size, 4):
            a, b, c, d = weights[s], weights[s + 1], weights[s + 2], weights[s + 3]
            for after in range(size):
                first = a * moves[s, after] + b * moves[s + 1, after]
                second = c * moves[s + 2, after] + d * moves[s + 3, after]
                messages[time + 1, after] += (first + second) * scale
    return True


@loop
def log_pass(moves: Any, fits: Any, codes: Any, messages: Any, totals: Any, weights: Any) -> None:
    """The same with the log of every number. It is slower, but nothing can underflow."""
    size = len(moves)
    for time in range(len(codes)):
        total = -inf
        for state in range(size):
            weights[state] = messages[time, state] + fits[codes[time], state]
            total = _log_sum(total, weights[state])
        totals[time] = total
        for state in range(size if total > -inf else 0):
            for after in range(size):
                onward = weights[state] - total + moves[state, after]
                if onward > -inf:
                    messages[time + 1, after] = _log_sum(messages[time + 1, after], onward)


def _log_sum(a: float, b: float) -> float:
    """log(exp(a) + exp(b))"""
    low, high = min(a, b), max(a, b)
    return high if low == -inf else high + log(1 + exp(low - high))


@loop
def best_path(moves: Any, fits: Any, codes: Any, scores: Any, path: Any) -> None:
    """The Viterbi algorithm, on logs. `scores[t, state]` becomes that of the best path to there."""
    size = len(moves)
    for time in range(len(codes)):
        for state in range(size):
            scores[time, state] += fits[codes[time], state]
        for s in range(0, size, 4):
            a, b = scores[time, s], scores[time, s + 1]
            c, d = scores[time, s + 2], scores[time, s + 3]
            for after in range(size):
                first = max(a + moves[s, after], b + moves[s + 1, after])
                second = max(c + moves[s + 2, after], d + moves[s + 3, after])
                scores[time + 1, after] = max(scores[time + 1, after], max(first, second))
    # Finding each step again on the way back is much quicker than keeping a pointer for every one.
    for time in range(len(codes) - 1, -1, -1):
        best = -inf
        for state in range(size):
            score = scores[time, state]
            if time + 1 < len(codes):
                score += moves[state, path[time + 1]]
            if score > best:
                best, path[time] = score, state
