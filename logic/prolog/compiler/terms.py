"""Code that builds terms, and code that matches them.

A term that is known when compiling needs no general unification. For [H | T] the code asks whether
the value is a list cell, and takes it apart, or an unbound variable, and binds it. A variable that
is met for the first time just becomes a name for the value in its place.

Code that can fail leaves its outcome in the variable `ok`.
"""

from itertools import islice
from typing import Any

from peaslab.logic.prolog.cells import Ref, symbols, variables
from peaslab.logic.prolog.compiler.source import Source

LARGE = 60  # symbols; a larger term is copied from a pattern, as Python limits nesting
MAX_DEPTH = 4  # to which a term is taken apart by code of its own


def is_large(term: Any) -> bool:
    return next(islice(symbols(term), LARGE, None), None) is not None


class TermCoder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.names: dict[Ref, str] = {}  # the variables that exist at this point in the code

    def create(self, variable: Ref) -> None:
        name = self.names[variable] = self.source.name("v")
        self.source.line(f"{name} = Ref(); {name}.ref = {name}.hooks = None")

    def is_new(self, term: Any) -> bool:
        return type(term) is Ref and term not in self.names

    def build(self, term: Any) -> str:
        """An expression for a term. Its new variables are made first."""
        inside = variables(term)
        for variable in inside:
            if variable not in self.names:
                self.create(variable)
        if type(term) is Ref:
            return self.names[term]
        constant = self.source.constant
        if not inside:
            return constant(term)
        if is_large(term):
            given = ", ".join(f"{constant(each)}: {self.names[each]}" for each in inside)
            return f"rebuild({constant(term)}, Renaming({{{given}}}).__getitem__, m.spend)"
        return f"({', '.join(map(self.build, term))})"

    def follow(self, value: str, into: str | None = None) -> str:
        """A name for a value, after following any variables that are bound."""
        name = into or self.source.name("t")
        if name != value:
            self.source.line(f"{name} = {value}")
        self.source.line(
            f"while type({name}) is Ref and {name}.ref is not None: {name} = {name}.ref"
        )
        return name

    def match(self, term: Any, value: str, followed: bool = False, depth: int = 0) -> None:
        """Unify a term with the value that has this name. `ok` is true beforehand."""
        source = self.source
        if self.is_new(term):
            self.names[term] = value
        elif type(term) is Ref:
            self._match_known(self.names[term], value)
        elif type(term) is tuple and (depth >= MAX_DEPTH or is_large(term)):
            source.line(f"ok = m.unify({self.build(term)}, {value})")
        else:
            value = value if followed else self.follow(value)
            with source.block(f"if type({value}) is Ref"):
                before = dict(self.names)
                self._bind(value, term)
                made, self.names = self.names, before
            if type(term) is not tuple:
                source.line(f"else: ok = {self.looks_like(term, value)}")
                return
            with source.block(f"elif {self.looks_like(term, value)}"):
                self._take_apart(term, value, made, depth)
            source.line("else: ok = False")
            self.names = made

    def looks_like(self, term: Any, value: str) -> str:
        """A test that a value, which is not a variable, is the same as a term at its top."""
        constant = self.source.constant
        if type(term) is tuple:
            same_name = f"{value}[0] == {constant(term[0])}"
            return f"type({value}) is tuple and {same_name} and len({value}) == {len(term)}"
        if type(term) in (int, float):  # for Python, 1 == 1.0
            return f"type({value}) is {constant(type(term))} and {value} == {constant(term)}"
        return f"{value} == {constant(term)}"

    def _match_known(self, known: str, value: str) -> None:
        """Mostly an output is given a constant, or two constants meet, which needs no call."""
        source = self.source
        a, b = self.follow(known), self.follow(value)
        with source.block(f"if type({a}) is not int and type({a}) is not str"):
            source.line(f"ok = m.unify({a}, {b})")
        with source.block(f"elif type({b}) is Ref"):
            self._write(b, a)
        source.line(f"else: ok = type({a}) is type({b}) and {a} == {b}")

    def _bind(self, variable: str, term: Any) -> None:
        # The occurs check: only what the term takes from elsewhere could hold the variable.
        old = dict.fromkeys(self.names[each] for each in variables(term) if each in self.names)
        cyclic = " or ".join(
            f"type({name}) is not int and type({name}) is not str and m.occurs({variable}, {name})"
            for name in old
        )
        built = self.build(term)
        if not cyclic:
            return self._write(variable, built)
        self.source.line(f"if {cyclic}: ok = False")
        with self.source.block("else"):
            return self._write(variable, built)

    def _write(self, variable: str, value: str) -> None:
        self.source.line(f"{variable}.ref = {value}; m.trail.append({variable})")
        self.source.line(f"if {variable}.hooks: ok = m.wake({variable})")

    def _take_apart(self, term: Any, value: str, made: dict[Ref, str], depth: int) -> None:
        """Match the arguments. The variables end up with the names that `_bind` gave them."""
        source = self.source
        parts, nested = [], []
        for arg in term[1:]:
            if self.is_new(arg):
                self.names[arg] = made[arg]
                parts.append(made[arg])
            else:
                parts.append(source.name("t"))
                nested.append((arg, parts[-1]))
        source.line(f"_, {', '.join(parts)} = {value}")
        for arg, part in nested:
            with source.block("if ok"):
                new = [each for each in variables(arg) if each not in self.names]
                self.match(arg, part, depth=depth + 1)
                for each in new:
                    source.line(f"if ok: {made[each]} = {self.names[each]}")
                    self.names[each] = made[each]
