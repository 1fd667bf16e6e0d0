"""Value iteration and policy iteration, as in Russell and Norvig's chapter on complex decisions.

A *utility* is a dict with a number for each state. A *policy* is a dict with an action for each
state that is not terminal. `solve` gives the same answers sooner, and for more kinds of world.

>>> mdp = MDP({"in": {"quit": [(1, "out", 10)], "stay": [(2 / 3, "in", 4), (1 / 3, "out", 4)]},
...            "out": {}})
>>> found = value_iteration(mdp)
>>> round(found.utility["in"], 6), found.policy
(12.0, {'in': 'stay'})
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from peaslab.agents.mdp.model import MDP
from peaslab.common import BudgetError, InputError, brief
from peaslab.common.checks import require_counts, require_positive
from peaslab.common.traces import Rounds

__all__ = ["MDP", "policy_evaluation", "policy_iteration", "q_value", "value_iteration"]

Utility = dict[Any, float]
Policy = dict[Any, Any]

ROUNDING = 1e-15  # floats cannot show a change that is a smaller share of a utility
TIE = 1e-11  # actions whose values differ by this share of the largest utility are equally good
MAX_EQUATIONS = 5_000


@dataclass(frozen=True)
class Solved:
    """The best utilities and a policy that gets them. `trace` is empty unless it was asked for."""

    utility: Utility
    policy: Policy
    trace: Rounds = field(repr=False, compare=False)


def q_value(mdp: MDP, state: Any, action: Any, utility: Utility) -> float:
    """Q(s, a) = Σ P(s' | s, a) [R(s, a, s') + γ U(s')]"""
    outcomes = mdp.moves[state][action]
    return sum(p * (reward + mdp.discount * utility[after]) for p, after, reward in outcomes)


def value_iteration(
    mdp: MDP, *, tolerance: float = 1e-9, trace: bool = False, max_sweeps: int = 100_000
) -> Solved:
    """Apply the Bellman update to every state of `mdp`, until the error is below `tolerance`.

    With no discount the error has no such bound, so it goes on until the utilities stop changing.
    `trace=True` keeps the utilities after each sweep. Over `max_sweeps` raises `BudgetError`.
    """
    _require_mdp(mdp)
    require_positive(tolerance=tolerance)
    require_counts(max_sweeps=max_sweeps)
    utility, rounds, gamma = dict.fromkeys(mdp.moves, 0.0), Rounds(), mdp.discount
    for sweep in range(1, max_sweeps + 1):
        updated = {
            state: max((q_value(mdp, state, action, utility) for action in actions), default=0.0)
            for state, actions in mdp.moves.items()
        }
        change = max(abs(updated[state] - utility[state]) for state in mdp.moves)
        utility = updated
        if trace:
            rounds.append((f"sweep {sweep}", utility))
        if change * gamma <= tolerance * (1 - gamma) or change <= ROUNDING * _largest(utility):
            return Solved(utility, _best_policy(mdp, utility), rounds)
    raise BudgetError("Value iteration", max_sweeps, "sweeps", "max_sweeps", "use solve")


def policy_iteration(mdp: MDP, policy: Policy | None = None, *, trace: bool = False) -> Solved:
    """Evaluate a policy, switch to any action that then looks better, and repeat until none does.

    `policy` is the one to begin with. `trace=True` keeps each round's policy and its utilities.
    """
    _require_mdp(mdp)
    policy, rounds = _first_policy(mdp) if policy is None else dict(policy), Rounds()
    unchanged = False
    while not unchanged:
        utility = policy_evaluation(mdp, policy)
        if trace:
            number = len(rounds) // 2 + 1
            rounds += [(f"policy {number}", dict(policy)), (f"utility {number}", utility)]
        unchanged = True
        for state, actions in _best_actions(mdp, utility).items():
            if policy[state] not in actions:
                policy[state], unchanged = actions[0], False
    return Solved(utility, _best_policy(mdp, utility, policy), rounds)


def policy_evaluation(mdp: MDP, policy: Policy) -> Utility:
    """The utility of following `policy` in `mdp`: solve U(s) = Q(s, policy[s]) for all s."""
    _require_policy(mdp, policy)
    number = {state: n for n, state in enumerate(mdp.moves)}
    equations, rewards = np.identity(len(number)), np.zeros(len(number))
    for state, action in policy.items():
        for p, after, reward in mdp.moves[state][action]:
            equations[number[state], number[after]] -= mdp.discount * p
            rewards[number[state]] += p * reward
    return dict(zip(mdp.moves, np.linalg.solve(equations, rewards).tolist(), strict=True))


def _best_actions(mdp: MDP, utility: Utility) -> dict[Any, list[Any]]:
    """The actions of highest Q-value, in each state that is not terminal."""
    best, tie = {}, TIE * _largest(utility)
    for state, actions in mdp.moves.items():
        if q := {action: q_value(mdp, state, action, utility) for action in actions}:
            top = max(q.values())
            best[state] = [action for action in q if q[action] >= top - tie]
    return best


def _largest(utility: Utility) -> float:
    return max(map(abs, utility.values()))


# The book's proofs assume a discount below 1, or else that a good policy always ends the episode.
# The rest of this file makes sure of that.


def _first_policy(mdp: MDP) -> Policy:
    """The first action of each state or, with no discount, one that leads towards the end."""
    choices = {state: list(actions) for state, actions in mdp.moves.items() if actions}
    first = {state: actions[0] for state, actions in choices.items()}
    return first if mdp.discount < 1 else first | mdp.ways_to_end(choices)


def _best_policy(mdp: MDP, utility: Utility, policy: Policy | None = None) -> Policy:
    """A policy that gets the utilities. With no discount, it must not go round for ever."""
    best = _best_actions(mdp, utility)
    if mdp.discount < 1:
        return policy or {state: actions[0] for state, actions in best.items()}
    policy, staying = policy or mdp.ways_to_end(best), mdp.can_stay(best)
    for state in best:
        if state not in policy or (state in staying and utility[state] < -TIE * _largest(utility)):
            raise _endless(state)
    return policy


def _require_policy(mdp: MDP, policy: Policy) -> None:
    _require_mdp(mdp)
    if len(mdp.moves) > MAX_EQUATIONS:
        raise InputError(f"Policy evaluation takes at most {MAX_EQUATIONS:,} states; use solve.")
    for state in [*policy, *(state for state, actions in mdp.moves.items() if actions)]:
        if state not in policy or policy[state] not in mdp.moves.get(state, ()):
            raise InputError(
                f"The policy does not fit at {brief(state)}; it must give one of the state's "
                "actions for each state that is not terminal, and no others."
            )
    if mdp.discount == 1:
        ending = mdp.ways_to_end({state: [action] for state, action in policy.items()})
        for state in policy:
            if state not in ending:
                raise _endless(state)


def _require_mdp(mdp: Any) -> None:
    if not isinstance(mdp, MDP):
        raise InputError(f"This takes an MDP, not {brief(mdp)}; use MDP(moves) or MDP.of(world).")


def _endless(state: Any) -> InputError:
    return InputError(
        f"With no discount, the episode may go on for ever from {brief(state)}, which the "
        "textbook's algorithms do not allow for; give a discount below 1, or use solve."
    )
