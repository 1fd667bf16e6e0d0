"""Forward-backward for one sequence: on scaled numbers where that is safe, and else on logs.

Scaling keeps a belief's sum at 1, but a state whose share falls below 1e-308 becomes 0 for good,
even if later percepts would bring it back. So the passes turn to logs well before that.
"""

from typing import Any, NamedTuple

import numpy as np

from peaslab.common.arrays import Array
from peaslab.probability.hmm.passes import FAINT, log_pass, scaled_pass


class Arrays(NamedTuple):
    """A model, with its states and percepts numbered."""

    start: Array
    moves: Array  # [state, next state]
    fits: Array  # [percept, state], and then a row of ones for a missing percept

    def padded(self) -> "Arrays":
        """The same model with up to three impossible states, so that they come in fours."""
        size = len(self.start)
        if not (extra := -size % 4):
            return self
        start, moves = np.zeros(size + extra), np.zeros((size + extra, size + extra))
        fits = np.zeros((len(self.fits), size + extra))
        start[:size], moves[:size, :size], fits[:, :size] = self
        return Arrays(start, moves, fits)

    def logs(self) -> "Arrays":
        with np.errstate(divide="ignore"):  # the log of 0 is -inf, as it should be
            return Arrays(*map(np.log, self))


class Messages:
    """The forward messages of the percepts numbered `codes`, and if asked, the backward ones."""

    def __init__(self, model: Arrays, codes: Any, backward: bool = False) -> None:
        self.model, self.codes, self.size = model.padded(), codes, len(model.start)
        self.in_logs = any(((part > 0) & (part < FAINT)).any() for part in model)
        if self.in_logs or not self._run(backward):
            self.model, self.in_logs = self.model.logs(), True
            self._run(backward)
        self.log_likelihood = float((self.totals if self.in_logs else np.log(self.totals)).sum())

    def filtered(self) -> Array:
        return self._beliefs(self.forward)[:, : self.size]

    def smoothed(self) -> Array:
        return self._beliefs(self.forward, self.backward)[:, : self.size]

    def expected_moves(self) -> Array:
        """How often each move is expected to have been made."""
        _, moves, fits = self.model
        if not self.in_logs:
            before, after = self._beliefs(self.forward)[:-1], (fits[self.codes] * self.backward)[1:]
            totals = np.einsum("ts,ts->t", self.forward[1:], after)
            counts: Array = moves * (before.T @ (after / totals[:, None]))
            return counts[: self.size, : self.size]
        before, after = self.forward + fits[self.codes], fits[self.codes] + self.backward
        counts = np.zeros(moves.shape)
        for time in range(1, len(self.codes)):
            pairs = before[time - 1][:, None] + moves + after[time]
            pairs = np.exp(pairs - pairs.max())
            counts += pairs / pairs.sum()
        return counts[: self.size, : self.size]

    def _run(self, backward: bool) -> bool:
        start, moves, fits = self.model
        done, self.forward, self.totals = self._pass(start, moves, self.codes)
        if done and backward:
            done, messages, _ = self._pass(fits[-1], moves.T.copy(), self.codes[::-1].copy())
            self.backward = messages[::-1]
        return done

    def _pass(self, first: Array, moves: Array, codes: Any) -> tuple[bool, Array, Array]:
        shape = len(codes) + 1, len(first)
        messages = np.full(shape, -np.inf) if self.in_logs else np.zeros(shape)
        messages[0], totals = first, np.zeros(len(codes))
        loop = log_pass if self.in_logs else scaled_pass
        done = loop(moves, self.model.fits, codes, messages, totals, np.zeros(len(first)))
        return self.in_logs or done, messages[:-1], totals

    def _beliefs(self, *messages: Array) -> Array:
        """The product of each percept's fit and the messages, scaled to sum to 1 at each time."""
        weights: Array = self.model.fits.take(self.codes, axis=0)
        for message in messages:
            (np.add if self.in_logs else np.multiply)(weights, message, out=weights)
        if self.in_logs:
            weights = np.exp(weights - weights.max(axis=1, keepdims=True))
        weights *= 1 / np.einsum("ts->t", weights)[:, None]
        return weights
