"""Code that builds terms, and code that matches them.

A term that is known when compiling needs no general unification. For [H | T] the code asks whether
the value is a list cell, and takes it apart, or an unbound variable, and binds it. A variable that
is met for the first time just becomes a name for the value in its place.

Code that can fail leaves its outcome in the variable `ok`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from peaslab.logic.prolog.cells import NIL, Ref, symbols, variables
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

    def match(self, term: Any, value: str, indexed: bool = False, depth: int = 0) -> None:
        """Unify a term with the value that has this name. `ok` is true beforehand.

        If it is `indexed`, then it is `free`, or it has the term's name and its length is `size`.
        """
        source = self.source
        if self.is_new(term):
            self.names[term] = value
        elif type(term) is Ref:
            self._match_known(self.names[term], value)
        elif type(term) is tuple and (depth >= MAX_DEPTH or is_large(term)):
            source.line(f"ok = m.unify({self.build(term)}, {value})")
        else:
            self._match_constant_top(term, value, indexed, depth)

    def _match_constant_top(self, term: Any, value: str, indexed: bool, depth: int) -> None:
        source, before = self.source, dict(self.names)
        with source.block("if free") if indexed else self._if_unbound(value) as name:
            value = name or value
            self._bind(value, term)
        made, self.names = self.names, before
        with source.block("else"):
            if type(term) is not tuple:
                source.line(f"ok = {self.looks_like(term, value)}")
                return
            same = f"size == {len(term)}" if indexed else self.looks_like(term, value)
            with source.block(f"if {same}"):
                self._take_apart(term, value, made, depth)
            source.line("else: ok = False")
        self.names = made

    @contextmanager
    def _if_unbound(self, value: str) -> Iterator[str]:
        """Like `follow` and then an `if`, but with one test of the type in place of two."""
        source, name = self.source, self.source.name("t")
        source.line(f"{name} = {value}")
        with source.block(f"while type({name}) is Ref"):
            with source.block(f"if {name}.ref is None"):
                yield name
                source.line("break")
            source.line(f"{name} = {name}.ref")

    def looks_like(self, term: Any, value: str) -> str:
        """A test that a value, which is not a variable, is the same as a term at its top."""
        constant = self.source.constant
        if type(term) is tuple:
            same_name = f"{value}[0] == {constant(term[0])}"
            return f"type({value}) is tuple and {same_name} and len({value}) == {len(term)}"
        if type(term) in (int, float):  # for Python, 1 == 1.0
            return f"type({value}) is {constant(type(term))} and {value} == {constant(term)}"
        return f"{value} {'is' if term is NIL else '=='} {constant(term)}"

    def _match_known(self, known: str, value: str) -> None:
        """Mostly an output is given a value, or two constants meet, which needs no `unify`."""
        source, a = self.source, self.follow(known)
        with self._if_unbound(value) as b:
            with source.block(f"if type({a}) is Ref"):
                source.line(f"ok = m.unify({a}, {b})")
            source.line(f"elif type({a}) is tuple and m.occurs({b}, {a}): ok = False")
            with source.block("else"):
                self._write(b, a)
        with source.block("else"):
            source.line(f"if type({a}) is tuple: ok = m.unify({a}, {b})")
            source.line(f"elif type({a}) is not Ref: ok = {a} == {b} and type({a}) is type({b})")
            source.line(f"elif type({b}) is tuple and m.occurs({a}, {b}): ok = False")
            with source.block("else"):
                self._write(a, b)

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
            with source.if_ok():
                new = [each for each in variables(arg) if each not in self.names]
                self.match(arg, part, depth=depth + 1)
                for each in new:
                    source.line(f"if ok: {made[each]} = {self.names[each]}")
                    self.names[each] = made[each]
