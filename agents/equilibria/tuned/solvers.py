"""CFR+ and the linear program, for a zero-sum game in sequence form."""

from collections.abc import Iterator

import numpy as np

from peaslab.agents.equilibria.matrices import maximin
from peaslab.agents.equilibria.tuned.sequences import SequenceForm, Sequences, Vector


def cfr_on_arrays(game: SequenceForm, plus: bool = True) -> Iterator[list[Vector]]:
    """Both players' average plans after each iteration, as in the textbook's `cfr`."""
    regrets = [np.zeros(own.size) for own in game.sequences]
    played = [np.zeros(own.size) for own in game.sequences]
    policies = [own.even for own in game.sequences]
    plans = [own.plan(own.even) for own in game.sequences]
    noise = 1e-16 * game.spread  # rounding must not break a tie between actions
    iteration = 0
    while True:
        iteration += 1
        for player, own in enumerate(game.sequences):
            gains = game.gains(player, plans[1 - player])
            values = own.back_up(gains, policies[player])
            new = gains[1:] - values[own.owner]
            regrets[player][1:] += np.where(abs(new) > noise, new, 0)
            played[player] += (iteration if plus else 1) * plans[player]
            positive = np.maximum(regrets[player], 0, out=regrets[player] if plus else None)
            policies[player] = own.policy(positive)
            plans[player] = own.plan(policies[player])
        yield [total / total[0] for total in played]


def linear_program(game: SequenceForm) -> list[Vector]:
    """Both players' plans in an equilibrium."""
    from scipy.sparse import coo_array

    shape = game.sequences[0].size, game.sequences[1].size
    payoffs = coo_array((game.payoffs[0], game.places), shape)
    plans = maximin(payoffs, *map(_rules_of_a_plan, game.sequences))
    # The solver meets the rules only to within its tolerance.
    return [own.plan(own.policy(plan)) for own, plan in zip(game.sequences, plans, strict=True)]


def _rules_of_a_plan(own: Sequences) -> object:
    """Sequence 0 has probability 1, and each set shares out that of the sequence before it."""
    from scipy.sparse import coo_array

    rows = np.r_[0, own.owner + 1, np.arange(len(own.sets)) + 1]
    columns = np.r_[np.arange(own.size), own.parent]
    return coo_array((np.r_[np.ones(own.size), -np.ones(len(own.sets))], (rows, columns)))
