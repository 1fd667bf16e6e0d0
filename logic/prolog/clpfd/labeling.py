"""labeling/2: the search that gives each variable a value.

Each decision is a frame of the machine's, so cuts, budgets and goals such as dif work as anywhere.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any

from peaslab.logic.constraints.incremental.domains import INF, SUP, Ends, is_finite, size, without
from peaslab.logic.constraints.incremental.foresight import Foresight
from peaslab.logic.constraints.incremental.store import ConstraintStore, IntVar, current
from peaslab.logic.prolog.cells import deref, fresh, functor
from peaslab.logic.prolog.clpfd.expressions import equate
from peaslab.logic.prolog.clpfd.solver import change, domain_of, variable
from peaslab.logic.prolog.errors import error, need_list, out_of_domain
from peaslab.logic.prolog.machine import Frame, Machine

DECISION_COST = 10  # in steps
DRY_SPELL = 600  # steps without an answer, after which the solver is asked where the answers lie
HEAD_START = 8000  # steps for the solver, besides about as much time as labeling has just spent
FEW_VARIABLES = 4
STRETCH = 100  # variables


_domain, _merged = attrgetter("domain"), attrgetter("merged")
_size = lru_cache(maxsize=1 << 14)(size)

# The next variable is the leftmost of those with the least key.
_SELECTIONS: dict[str, Callable[[list[IntVar]], list[Any]]] = {
    "leftmost": lambda xs: [0],
    "ff": lambda xs: list(map(_size, map(_domain, xs))),
    "ffc": lambda xs: [(_size(x.domain), -x.degree) for x in xs],
    "min": lambda xs: [x.domain[0] for x in xs],
    "max": lambda xs: [-x.domain[-1] for x in xs],
}
_KINDS = {
    **dict.fromkeys([*_SELECTIONS, "random_variable"], "selection"),
    **dict.fromkeys(["up", "down", "random_value"], "order"),
    **dict.fromkeys(["step", "enum", "bisect"], "branching"),
}


@dataclass
class Incumbent:
    """The best value so far of a variable that is to be least (sign 1) or greatest (sign -1)."""

    variable: IntVar
    sign: int
    value: int | None = None


class Guide:
    """Calls on `Foresight` when labeling goes long without an answer, with ever more patience."""

    def __init__(self, m: Machine, xs: list[IntVar]) -> None:
        self.foresight = Foresight(xs)
        self.patience, self.answers = DRY_SPELL + self.foresight.cost, 0
        self.since: int | None = m.budget.steps

    def allows(self, m: Machine, at_answer: bool) -> bool:
        foresight = self.foresight
        if foresight.solutions is None and not foresight.is_useless:
            if at_answer:
                self.answers, self.since = self.answers + 1, None
                foresight.is_useless = self.answers > 1
            elif self.since is None:  # what followed the answer was not labeling's work
                self.since = m.budget.steps
            elif m.budget.steps - self.since > self.patience:
                foresight.look(HEAD_START + self.patience // 4)
                self.patience *= 8
        return foresight.is_open()


@dataclass(frozen=True)
class LabelingOptions:
    selection: str = "leftmost"
    order: str = "up"
    branching: str = "step"
    objectives: tuple[tuple[IntVar, int], ...] = ()
    to_beat: Incumbent | None = None
    guide: Guide | None = None


def labeling(m: Machine, options: Any, cells: Any, k: Frame) -> Frame | None:
    listed, items = need_list(options, m.spend), need_list(cells, m.spend)
    if not all(is_finite(domain_of(item)) for item in items):
        message = "Labeling needs a finite domain for each variable; give one, as in X in 1..9."
        raise error("instantiation_error", lambda: message)
    chosen: dict[str, Any] = {}
    objectives = []
    for option in listed:
        name, arity = functor(option)
        if name in ("min", "max") and arity == 1:
            if not equate(m, cost := fresh(), option[1]):
                return None
            objectives.append((variable(m, cost), 1 if name == "min" else -1))
        elif type(name) is not str or name not in _KINDS or arity != name.startswith("random"):
            raise out_of_domain("labeling_option", option)
        elif _KINDS[name] in chosen:
            fault = "nonrepeating" if chosen[_KINDS[name]] == name else "consistent"
            raise out_of_domain(f"{fault}_labeling_options", options)
        else:
            chosen[_KINDS[name]] = name
            if arity:
                m.database.seed = hash(domain_of(option[1]))
    xs = [variable(m, item) for item in items if type(deref(item)) is not int]
    return _optimise, LabelingOptions(**chosen, objectives=tuple(objectives)), xs, k


def _search(options: LabelingOptions, xs: list[IntVar], k: Frame) -> Frame:
    """Each decision looks through its list, so from left to right it is a stretch at a time."""
    if options.selection != "leftmost" or not xs:
        return _select, options, xs, k
    for start in reversed(range(0, len(xs), STRETCH)):
        k = _select, options, xs[start : start + STRETCH], k
    return k


def _select(m: Machine, frame: Frame) -> Any:
    _, options, xs, k = frame
    if options.to_beat and not _must_improve(m, options.to_beat):
        return None
    if any(map(_merged, xs)):
        xs = list(map(current, xs))
    xs = [x for x in xs if x.domain[0] != x.domain[-1]]
    m.spend(DECISION_COST + len(xs) // 8)
    if options.guide and not options.guide.allows(m, at_answer=not xs and k[0] is not _select):
        return None
    if not xs:
        return k
    if options.guide and len(options.guide.foresight.solutions or ()) == 1:
        return k if change(m, options.guide.foresight.take_only_solution) else None
    if options.selection == "random_variable":
        x = m.database.draw().choice(xs)
    else:
        keys = _SELECTIONS[options.selection](xs)
        x = xs[keys.index(min(keys))]
    if options.branching != "bisect":
        return _try_value(m, (_try_value, options, xs, x, x.domain, k))
    low, high = x.ends
    middle = min(abs(low + high) // 2 * (-1 if low + high < 0 else 1), high - 1)
    first, second = ((INF, middle), (middle + 1, SUP))[:: -1 if options.order == "down" else 1]
    m.push((_narrow, x, second, (_select, options, xs, k)))
    return _narrow, x, first, (_select, options, xs, k)


def _try_value(m: Machine, frame: Frame) -> Frame | None:
    """After a value, `step` rules it out and chooses a variable afresh. `enum` tries the next."""
    _, options, xs, x, untried, k = frame
    if options.order == "random_value":
        generator = m.database.draw()
        i = generator.randrange(0, len(untried), 2)
        value = generator.randint(untried[i], untried[i + 1])
    else:
        value = untried[0 if options.order == "up" else -1]
    onward, others = (_select, options, xs, k), without(untried, value)
    if options.branching == "step":
        m.choices.append((len(m.trail), (_leave_only, x, others, onward)))
    elif others:
        m.push((_try_value, options, xs, x, others, k))
    return onward if change(m, ConstraintStore.update, x, (value, value)) else None


def _leave_only(m: Machine, frame: Frame) -> Any:
    _, x, rest, k = frame
    return k if change(m, ConstraintStore.update, x, rest) else None


def _narrow(m: Machine, frame: Frame) -> Any:
    _, x, allowed, k = frame
    return k if _keep(m, x, allowed) else None


def _keep(m: Machine, x: IntVar, allowed: Ends) -> bool:
    return change(m, ConstraintStore.keep, current(x), allowed)


# ---- min(Cost) and max(Cost): find the best value, give the answers that have it, and so on


def _optimise(m: Machine, frame: Frame) -> Frame:
    _, options, xs, k = frame
    if not options.objectives:
        # Goals that freeze has put off may print or throw, even in a branch that has no answer.
        if len(xs) > FEW_VARIABLES and m.observer is None:
            options = replace(
                options, guide=Guide(m, [x for x in map(current, xs) if x.value is None])
            )
        return _search(options, xs, k)
    best = Incumbent(*options.objectives[0])
    m.push((_answer_from_best, options, xs, best, k))
    return _search(replace(options, to_beat=best), xs, (_record, best, k))


def _must_improve(m: Machine, best: Incumbent) -> bool:
    if best.value is None:
        return True
    low, high = (INF, best.value - 1) if best.sign > 0 else (best.value + 1, SUP)
    d = current(best.variable).domain
    return (low <= d[0] and d[-1] <= high) or _keep(m, best.variable, (low, high))


def _record(m: Machine, frame: Frame) -> None:
    best = frame[1]
    best.value = current(best.variable).value
    if best.value is None:
        message = (
            "The expression in min or max has no value after labeling; label its variables too."
        )
        raise error("instantiation_error", lambda: message)


def _answer_from_best(m: Machine, frame: Frame) -> Frame | None:
    _, options, xs, best, k = frame
    if best.value is None:
        return None
    worse = without((INF, SUP), best.value)
    m.push((_narrow, best.variable, worse, (_optimise, options, xs, k)))
    ties = _optimise, replace(options, objectives=options.objectives[1:]), xs, k
    return _narrow, best.variable, (best.value, best.value), ties
