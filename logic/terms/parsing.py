"""The tokens of one clause, parsed into a term by the priorities of its operators.

This is recursive descent, but a method that needs a subterm does not call for it. It yields the
loosest priority that it will take, and `parse` sends the subterm back. So terms may nest far deeper
than Python's stack.
"""

from collections.abc import Generator
from typing import Any

from peaslab.common import brief
from peaslab.logic.terms.syntax import CLAUSE, Operator, String, Syntax
from peaslab.logic.terms.terms import Term, cons, var
from peaslab.logic.terms.tokens import Mistake, Token

Wanted = tuple[int, bool]  # the loosest priority, and whether a comma or a bar ends the term
Parsing = Generator[Wanted, Any, Any]

_NOT = Operator(900, "fy")  # `not p` is read as not(p), as many textbooks write it
_CLOSERS = frozenset({")", "]", "}", ",", "|", "end"})
_HABITS = {"<=": "=<", "!=": "\\=", "&": ",", "&&": ",", "#": "% for a comment", "<-": ":-"}
_HABITS |= dict.fromkeys("‘’“”", "a straight quote") | {"and": ",", "or": ";", "=>": ">="}


def parse(tokens: list[Token], text: str, syntax: Syntax) -> Any:
    """The term that the tokens spell. Raises Mistake if they spell none."""
    parser = _Parser(tokens, text, syntax)
    stack, term = [parser.clause()], None
    while stack:
        try:
            stack.append(parser.term(*stack[-1].send(term)))
            term = None
        except StopIteration as finished:
            stack.pop()
            term = finished.value
    return term


class _Parser:
    def __init__(self, tokens: list[Token], text: str, syntax: Syntax) -> None:
        self.tokens, self.text, self.syntax = tokens, text, syntax
        self.position = 0

    def take(self, kind: str) -> bool:
        """Move past the next token if it is of this kind."""
        found = self.tokens[self.position].kind == kind
        self.position += found
        return found

    def expect(self, kind: str, wanted: str) -> None:
        if not self.take(kind):
            raise self.mistake(wanted)

    def opens_arguments(self, position: int) -> bool:
        """Whether a ( follows the token at this position, with no space between."""
        token, following = self.tokens[position : position + 2]
        return following.kind == "(" and following.start == token.end

    def clause(self) -> Parsing:
        term = yield CLAUSE, False
        self.expect("end", "an operator or a full stop")
        return term

    def term(self, loosest: int, is_argument: bool) -> Parsing:
        """An operand, and then as many operators with their right sides as the priority allows."""
        left, priority = yield from self.operand(loosest, is_argument)
        while True:
            kind, name, _, _ = self.tokens[self.position]
            if kind not in ("name", "quoted") and (is_argument or kind not in (",", "|")):
                return left
            infix, postfix = self.syntax.infix.get(name), self.syntax.postfix.get(name)
            if postfix and not (infix and self.starts_term(self.position + 1)):
                infix = None
            operator = infix or postfix
            if not operator or operator.priority > loosest or priority > operator.left:
                return left
            self.position += 1
            args = (left, (yield infix.right, is_argument)) if infix else (left,)
            left, priority = Term(name, args), operator.priority

    def operand(self, loosest: int, is_argument: bool) -> Parsing:
        """A term that has no operator between its parts, and its priority."""
        kind, value, _, end = token = self.tokens[self.position]
        if kind in _CLOSERS or kind == "other":
            raise self.mistake("a term")
        applied = self.opens_arguments(self.position)
        self.position += 1
        following = self.tokens[self.position]
        if kind in ("name", "quoted") and applied:
            self.position += 1
            return Term(value, (yield from self.arguments(")", "',' or ')'"))), 0
        if kind in ("(", "[", "{"):
            return (yield from self.bracketed(kind)), 0
        if kind != "name":
            return self.simple(token, applied), 0
        if value == "-" and following.kind == "number" and following.start == end:
            self.position += 1
            return -following.value, 0
        prefix = self.syntax.prefix.get(value, _NOT if value == "not" else None)
        if not prefix or not self.starts_term(self.position):
            return value, 0
        operand = yield min(prefix.right, loosest), is_argument
        return Term(value, (operand,)), min(prefix.priority, loosest)

    def starts_term(self, position: int) -> bool:
        """If the token here cannot start a term, a prefix operator before it is just an atom."""
        kind, name, _, _ = self.tokens[position]
        if kind == "name" and name in self.syntax.infix and name not in self.syntax.prefix:
            return self.opens_arguments(position) or self.tokens[position + 1].kind in _CLOSERS
        return kind not in _CLOSERS

    def simple(self, token: Token, applied: bool) -> Any:
        kind, value, start, _ = token
        if kind == "variable":
            if applied:
                fix = f"write {value[0].lower() + value[1:]}, or quote it"
                raise Mistake(
                    f"Expected a name but found {value}, which is a variable; {fix}.", start
                )
            return var() if value == "_" else var(value)
        if kind == "string":
            kind = self.syntax.double_quotes
        if kind == "codes":
            return tuple(map(ord, value))
        return String(value) if kind == "string" else tuple(value) if kind == "chars" else value

    def arguments(self, closer: str | None, wanted: str = "") -> Parsing:
        items = [(yield CLAUSE, True)]
        while self.take(","):
            items.append((yield CLAUSE, True))
        if closer:
            self.expect(closer, wanted)
        return items

    def bracketed(self, opener: str) -> Parsing:
        if opener == "[":
            if self.take("]"):
                return ()
            items = yield from self.arguments(None)
            tail = (yield CLAUSE, True) if self.take("|") else ()
            self.expect("]", "',' or ']'")
            return cons(*items, tail)
        if opener == "{" and self.take("}"):
            if self.opens_arguments(self.position - 1) and self.take("("):
                return Term("{}", (yield from self.arguments(")", "',' or ')'")))
            return "{}"
        inner = yield CLAUSE, False
        closer = ")" if opener == "(" else "}"
        self.expect(closer, f"an operator or '{closer}'")
        return inner if opener == "(" else Term("{}", (inner,))

    def mistake(self, wanted: str) -> Mistake:
        kind, _, start, end = self.tokens[self.position]
        written = self.text[start:end]
        before = self.tokens[self.position - 1].end if self.position else start
        if kind == "end":
            return Mistake(f"Expected {wanted} but found the end of the clause.", before)
        habit = "!=" if self.text.startswith("!=", start) else written
        if habit in _HABITS:
            fix = f"; write {_HABITS[habit]} in place of {habit}"
        elif "full stop" in wanted and "\n" in self.text[before:start]:
            fix = "; the line above may lack its full stop"
        elif kind == "name" and written in self.syntax.infix:
            fix = "; add brackets to show which operator comes first"
        else:
            fix = "; put no space between a name and its (" if kind == "(" else ""
        return Mistake(f"Expected {wanted} but found {brief(written, 30)}{fix}.", start)
