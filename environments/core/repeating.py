"""Using a transition's answer again, where a proof shows that nobody could tell.

Most worlds build the same few distributions again and again, which is most of the cost of a step.
A rule with no chance is usually quicker to run than to look up, so it is left alone.
A rule that prints, logs or reads anything that can change has no proof, and runs at every step.
"""

import marshal
import sys
from contextlib import suppress
from typing import Any

from peaslab.environments.core.proving import RuleProof, UnprovedError, require_fixed
from peaslab.probability.distributions import Distribution, outcomes

WAIT = 500  # steps in one world, before a proof is worth its time
# Keeping an answer costs credit, the more for large states, and each use of one earns 1.
CREDIT, BYTES_A_CREDIT = 1000, 50
MOST = 20_000  # answers and states
_NOTHING = None, object(), None


class Repeater:
    """Stands in for `world.transition`, for as long as it `is_useful`."""

    def __init__(self, world: Any) -> None:
        self.world, self.is_useful, self.credit = world, True, CREDIT
        self.forget()

    def __reduce__(self) -> tuple[Any, ...]:
        return Repeater, (self.world,)  # a copy has another world, and needs its own proof

    def forget(self) -> None:
        self.answers: dict[Any, tuple[Any, Any, Any]] = {}  # each with its state and action
        self.states: dict[bytes, Any] = {}  # by their bytes, which tell 1 from 1.0 and True
        self.proof: RuleProof | None = None
        self.wait = WAIT

    def transition(self, state: Any, action: Any) -> Any:
        if (proof := self.proof) is not None:
            try:
                if not proof.holds():
                    self.forget()
                answer, its_state, its_action = self.answers.get((state, action), _NOTHING)
                if its_state is state and its_action is action:  # equal values may still differ
                    self.credit += 1
                    return answer
            except Exception:  # such as when something that the rule read has been deleted
                self.forget()
        self.wait -= 1
        return self.world.transition(state, action) if self.wait >= 0 else self._keep(state, action)

    def _keep(self, state: Any, action: Any) -> Any:
        with suppress(UnprovedError, RecursionError):  # first, since a rule may replace itself
            self.proof = self.proof or RuleProof(self.world, "transition")
        answer = self.world.transition(state, action)
        with suppress(UnprovedError, RecursionError):
            has_room = self.credit > 0 and len(self.states) + len(self.answers) < MOST
            if has_room and self.proof and self.proof.has_chance and self.proof.has_same_code():
                require_fixed((state, action, pairs := outcomes(answer)))
                pairs = tuple((self._one_of(after), p) for after, p in pairs)
                answer = Distribution(pairs) if isinstance(answer, Distribution) else pairs[0][0]
                self.answers[state, action] = answer, state, action
                return answer
        self.is_useful = False
        self.forget()
        return answer

    def _one_of(self, state: Any) -> Any:
        """The one object that stands for this state, so that `is` can recognise it."""
        key = marshal.dumps(state, 2)
        self.credit -= 1 + len(key) // BYTES_A_CREDIT
        return self.states.setdefault(key, state)


_latest = Repeater(None)


def repeater(world: Any) -> Repeater | None:
    """What to use in an episode. It is kept for the next, if that is in the same world."""
    global _latest
    monitoring = getattr(sys, "monitoring", None)
    if sys.gettrace() or (monitoring and monitoring.get_tool(monitoring.DEBUGGER_ID)):
        return None  # a breakpoint in the rule must be met at every step
    if (found := _latest).world is not world:
        found = _latest = Repeater(world)
    elif found.proof and not found.proof.has_same_code():
        found.forget()
    return found if found.is_useful else None
