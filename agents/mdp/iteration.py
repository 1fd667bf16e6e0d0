"""Value iteration and policy iteration on arrays, for worlds of any size and kind.

Read the plain versions in textbook.py first. These give the same answers as `solve`, with the same
proof of their accuracy, but take longer.
With a step limit there is only one algorithm: a Bellman update for each step, from the last.
"""

import numpy as np

from peaslab.agents.mdp.solution import Solution
from peaslab.agents.mdp.tuned.bellman import TOLERANCE, near_enough
from peaslab.agents.mdp.tuned.graphs import ending_policy
from peaslab.agents.mdp.tuned.linear import chain_values
from peaslab.agents.mdp.tuned.process import Floats, Process
from peaslab.common import BudgetError
from peaslab.environments.core.contract import Environment
from peaslab.environments.derived.tables import Tables


def value_iteration(
    problem: Tables | Environment,
    steps: int | None = None,
    *,
    discount: float | None = None,
    tolerance: float = TOLERANCE,
    max_sweeps: int = 100_000,
) -> Solution:
    """Apply the Bellman update to every state, again and again.

    The arguments are those of `solve`. Past `max_sweeps` sweeps, it raises `BudgetError`.
    """

    def iterate(mdp: Process, target: float) -> Floats:
        utility = np.zeros(mdp.size)
        for _ in range(max_sweeps):
            updated, _ = mdp.best(mdp.q_values(utility))
            change, utility = np.abs(updated - utility).max(), updated
            if near_enough(change, target, utility):
                return utility
        raise BudgetError("Value iteration", max_sweeps, "sweeps", "max_sweeps", "use solve")

    return Solution(problem, steps, discount, tolerance, iterate)


def policy_iteration(
    problem: Tables | Environment,
    steps: int | None = None,
    *,
    discount: float | None = None,
    tolerance: float = TOLERANCE,
    max_rounds: int = 10_000,
) -> Solution:
    """Evaluate a policy, switch to any action that then looks better, and repeat.

    The arguments are those of `solve`. Past `max_rounds` rounds, it raises `BudgetError`.
    """

    def iterate(mdp: Process, target: float) -> Floats:
        _, policy = mdp.best(mdp.reward)
        for _ in range(max_rounds):
            if mdp.discount == 1:  # a policy that never ends has no finite utility to improve on
                policy = ending_policy(mdp, policy)
            utility = chain_values(mdp.following(policy))
            advantages = mdp.advantages(utility)
            gain, better = mdp.best(advantages)
            gain[mdp.live] -= advantages[policy[mdp.live]]
            if near_enough(gain.max(), target, utility):
                return utility
            policy = np.where(gain > 0, better, policy)
        raise BudgetError("Policy iteration", max_rounds, "rounds", "max_rounds", "use solve")

    return Solution(problem, steps, discount, tolerance, iterate)
