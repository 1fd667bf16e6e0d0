"""Code for the goals that succeed at most once, and so need no call of their own.

Unification and arithmetic on whole numbers are written out in place. Any other built-in test is a
plain call of its Python function.
"""

from typing import Any

from peaslab.logic.prolog.cells import Ref, arguments, functor, variables
from peaslab.logic.prolog.compiler.terms import TermCoder, is_large
from peaslab.logic.prolog.functions import FUNCTIONS

COMPARE = {"<": "<", ">": ">", "=<": "<=", ">=": ">=", "=:=": "==", "=\\=": "!="}
_EXACT = {"+": "+", "-": "-", "*": "*", "/\\": "&", "\\/": "|", "xor": "^"}
_BY_POSITIVE = {"mod": "%", "div": "//", ">>": ">>"}  # as Python's, if the right side is above 0
_TYPES = {"var": "is Ref", "nonvar": "is not Ref", "integer": "is int", "atom": "is str"}
WORD = 2**62  # a larger result is worked out again by `equate`, which charges for its size


class InlineCoder(TermCoder):
    def test(self, goal: Any, function: Any, origin: str, may_wait: bool) -> None:
        """Run a built-in goal. `origin` is a statement that notes its place, for any error."""
        (name, arity), args = functor(goal), arguments(goal)
        if (name, arity) == ("=", 2):
            self._unify(*args)
        elif (name, arity) == ("is", 2):
            self._equate(args[0], args[1], origin, may_wait)
        elif arity == 2 and name in COMPARE:
            self._compare(goal, origin, may_wait)
        elif arity == 1 and name in _TYPES:
            self.source.line(f"ok = type({self.follow(self.build(args[0]))}) {_TYPES[name]}")
        else:
            built = ", ".join(["m", *map(self.build, args)])
            self.source.line(f"{origin}; ok = {self.source.constant(function)}({built})")

    def _unify(self, left: Any, right: Any) -> None:
        if self.is_new(right) or (type(left) is Ref and not self.is_new(left)):
            left, right = right, left
        value = self.source.name("v")
        self.source.line(f"{value} = {self.build(right)}")
        self.match(left, value)

    def _compare(self, goal: Any, origin: str, may_wait: bool) -> None:
        name, left, right = goal
        sides = f"{self.source.constant(name)}, {self.build(left)}, {self.build(right)}"
        in_general = f"{origin}; ok = check(m, {sides}, {may_wait})"
        if quick := self._on_integers(left, right):
            condition, (a, b) = quick
            self.source.line(f"if {condition}: ok = {a} {COMPARE[name]} {b}")
        self.source.line(f"else: {in_general}" if quick else in_general)

    def fail_early(self, goal: Any) -> bool:
        """Try a comparison before its turn, as one that fails spares building the head's outputs.

        Returns whether it could be tried, for which its variables must exist.
        """
        name, arity = functor(goal)
        if name not in COMPARE or arity != 2 or any(map(self.is_new, variables(goal))):
            return False
        if quick := self._on_integers(*arguments(goal)):
            condition, (a, b) = quick
            self.source.line(f"if ok and {condition}: ok = {a} {COMPARE[name]} {b}")
        return True

    def _equate(self, result: Any, expression: Any, origin: str, may_wait: bool) -> None:
        source, built = self.source, self.build(expression)
        if not (quick := self._on_integers(expression)):
            source.line(f"{origin}; ok = equate(m, {self.build(result)}, {built}, {may_wait})")
            return
        condition, (value,) = quick
        is_new = self.is_new(result)
        target = None if is_new else self.build(result)
        number = source.name("v")
        if may_grow := not _is_a_small_step(expression):
            condition += f" and {-WORD} < ({number} := {value}) < {WORD}"
        with source.block(f"if {condition}"):
            if not may_grow:
                source.line(f"{number} = {value}")
            if target:
                with self._if_unbound(target) as cell:
                    self._write(cell, number)
                source.line(f"else: ok = type({cell}) is int and {cell} == {number}")
        with source.block("else"):
            if is_new:
                source.line(f"{number} = Ref(); {number}.ref = {number}.hooks = None")
                self.names[result] = number
            source.line(f"{origin}; ok = equate(m, {target or number}, {built}, {may_wait})")

    def _on_integers(self, *expressions: Any) -> tuple[str, list[str]] | None:
        """A condition, and Python expressions that are right if it holds. None if none are."""
        whole = ("expressions", *expressions)
        if is_large(whole):
            return None
        inputs = {variable: self.source.name("t") for variable in variables(whole)}
        conditions = [_holds_integer(self.names[each], name) for each, name in inputs.items()]
        texts = [self._integer(each, inputs, conditions) for each in expressions]
        if not all(texts):
            return None
        return " and ".join(conditions) or "True", texts

    def _integer(self, term: Any, inputs: dict[Ref, str], conditions: list[str]) -> str:
        """The Python for an expression over whole numbers, or "" if it needs `evaluate`."""
        if type(term) is not tuple:
            return self.source.constant(term) if type(term) is int else inputs.get(term, "")
        name, *args = term
        texts = [self._integer(arg, inputs, conditions) for arg in args]
        if not all(texts) or len(texts) > 2:
            return ""
        if len(texts) == 1:
            return {"-": f"(-{texts[0]})", "abs": f"abs({texts[0]})"}.get(name, "")
        a, b = texts
        if name in _EXACT:
            return f"({a} {_EXACT[name]} {b})"
        if name in (*_BY_POSITIVE, "//", "rem"):
            conditions.append(f"{b} > 0")
        if name in _BY_POSITIVE:
            return f"({a} {_BY_POSITIVE[name]} {b})"
        if name in ("//", "rem", "min", "max"):
            call = f"{self.source.constant(FUNCTIONS[name, 2])}({a}, {b})"
            is_simple = name == "//" and a.isidentifier() and b.isidentifier()
            return f"({a} // {b} if {a} >= 0 else {call})" if is_simple else call
        return ""


def _holds_integer(value: str, name: str) -> str:
    """A test that also gives the number a name. It is mostly the value itself, or one step away."""
    further = f"type({name} := {name}.ref) is int or type({name} := deref({name})) is int"
    return f"(type({name} := {value}) is int or type({name}) is Ref and ({further}))"


def _is_a_small_step(expression: Any) -> bool:
    """Whether it is like N + 1 or N mod 10, which no loop can use to make a huge number."""
    match expression:
        case ("+" | "-" | "mod" | "//", Ref(), int(constant)):
            return abs(constant) < WORD
    return False
