"""The delete relaxation: the same task, except that a fact, once true, stays true.

What is left is a list of rules, "these facts give those, at this cost". Facts are numbered, and
some are made up, so that all of ADL fits that one form:

- "f is false" is a fact of its own, given by whatever deletes f;
- "one of these options holds" is given, for free, by each of the options;
- "this action was done" is given by the action, and needed by its conditional effects;
- `TRUE` is needed by a rule that needs nothing else, and `GOAL` is given by the goal.

An action with several outcomes gives all of them. So a plan of the real task is also a plan of the
relaxed one, and a relaxed cost is never too high.
"""

from collections.abc import Hashable, Iterable, Set
from typing import NamedTuple

from peaslab.environments.adapters.pddl.task import Condition, Effect, PlanningTask, signed

TRUE, GOAL = 0, 1


class RelaxedRule(NamedTuple):
    needs: tuple[int, ...]
    gives: tuple[int, ...]
    cost: float = 0


class Relaxation:
    """The rules for options and the goal come first, each after those that it needs. Then action
    `i` has the rules from `first_rule[i]` up to `first_rule[i + 1]`: its own, then its effects'.
    """

    def __init__(self, task: PlanningTask) -> None:
        self.numbers: dict[Hashable, int] = {"true": TRUE, "goal": GOAL}
        self.literals: dict[tuple[str, bool], int] = {}  # the real facts that some rule needs
        self.rules: list[RelaxedRule] = []
        goal = self._needs([task.goal])
        self.rules.append(RelaxedRule(goal or (TRUE,), (GOAL,)))
        parts = [
            [(self._needs(when), effect) for when, effect in action.effect.parts()]
            for action in task.actions
        ]
        needs = [self._needs([action.precondition]) for action in task.actions]
        self.first_rule = [len(self.rules)]
        for action, before, ((_, effect), *more) in zip(task.actions, needs, parts, strict=True):
            done = (self._number(action.name),) if more else ()
            self.rules.append(
                RelaxedRule(before or (TRUE,), done + self._gives(effect), action.cost)
            )
            self.rules += [RelaxedRule(done + when, self._gives(inner)) for when, inner in more]
            self.first_rule.append(len(self.rules))

        self.needed_by: list[list[int]] = [[] for _ in self.numbers]
        self.given_by: list[list[int]] = [[] for _ in self.numbers]
        for number, rule in enumerate(self.rules):
            for fact in rule.needs:
                self.needed_by[fact].append(number)
            for fact in rule.gives:
                self.given_by[fact].append(number)

    def _number(self, name: Hashable) -> int:
        return self.numbers.setdefault(name, len(self.numbers))

    def _needs(self, conditions: Iterable[Condition]) -> tuple[int, ...]:
        needs = []
        for condition in conditions:
            for literal in signed(condition.true, condition.false):
                if literal not in self.literals:
                    self.literals[literal] = self._number(literal)
                needs.append(self.literals[literal])
            for choice in condition.choices:
                if choice not in self.numbers:
                    options = [self._needs([option]) for option in choice]
                    chosen = self._number(choice)
                    self.rules += [RelaxedRule(option, (chosen,)) for option in options]
                needs.append(self.numbers[choice])
        return tuple(dict.fromkeys(needs))

    def _gives(self, effect: Effect) -> tuple[int, ...]:
        return tuple(filter(None, map(self.literals.get, effect.literals())))  # only TRUE is 0

    def start(self, state: Set[str]) -> list[int]:
        """The numbers of what is true in a state."""
        literals = self.literals.items()
        return [TRUE, *(number for (fact, sign), number in literals if (fact in state) == sign)]

    def reachable(self, state: Set[str]) -> set[int]:
        """All that can be made true from a state."""
        waiting, unmet = self.start(state), [len(rule.needs) for rule in self.rules]
        reached = set(waiting)
        while waiting:
            for number in self.needed_by[waiting.pop()]:
                unmet[number] -= 1
                if not unmet[number]:
                    waiting += (new := set(self.rules[number].gives) - reached)
                    reached |= new
        return reached

    def may_hold(self, condition: Condition, reached: Set[int]) -> bool:
        """Whether a part of the goal is among what was `reached`."""
        plain = signed(condition.true, condition.false)
        if any(self.literals.get(literal, TRUE) not in reached for literal in plain):
            return False
        choices = condition.choices
        return all(any(self.may_hold(each, reached) for each in choice) for choice in choices)
