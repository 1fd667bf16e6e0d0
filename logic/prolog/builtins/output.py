"""Writing to the screen, and reading from the keyboard. There are no other streams."""

import sys
from typing import Any

from peaslab.common.text import printable
from peaslab.logic.prolog.arithmetic import value_of
from peaslab.logic.prolog.builtins.text import as_chars, as_codes, parse
from peaslab.logic.prolog.cells import Ref, StringTerm, deref, is_a, serial
from peaslab.logic.prolog.convert import from_cells
from peaslab.logic.prolog.errors import (
    error,
    need_atom,
    need_character,
    need_integer,
    need_list,
    out_of_domain,
)
from peaslab.logic.prolog.machine import Frame, Machine, call
from peaslab.logic.prolog.procedures import builtin, control
from peaslab.logic.terms.syntax import CLAUSE, Syntax
from peaslab.logic.terms.tokens import Mistake, clause_tokens
from peaslab.logic.terms.writing import Writer

SINKS: dict[str, Any] = {"atom": str, "string": StringTerm, "codes": as_codes, "chars": as_chars}


def emit(m: Machine, text: str, stream: Any = "user_output") -> bool:
    m.spend(20 + len(text) // 2)
    if (stream := deref(stream)) not in ("user_output", "user_error", "current_output", "user"):
        raise error(("existence_error", "stream", stream))
    if m.output is not None and stream != "user_error":
        m.output.append(text)
    elif not m.muted:
        (sys.stderr if stream == "user_error" else sys.stdout).write(printable(text))
        if stream != "user_error":
            m.database.column = _column_after(m.database.column, text)
    return True


def column(m: Machine) -> int:
    """How far along its line the output is."""
    return m.database.column if m.output is None else _column_after(0, "".join(m.output))


def _column_after(start: int, text: str) -> int:
    _, newline, last = text.rpartition("\n")
    start = 0 if newline else start
    return start - start % 8 + len((" " * (start % 8) + last).expandtabs())


def written(m: Machine, term: Any, loosest: int = CLAUSE, **style: Any) -> str:
    """A term as `write` gives it, or as `writeq` does with `quoted=True`."""
    if type(term := deref(term)) is str and not style.get("quoted"):
        return term
    names: dict[Ref, Any] = {}
    value = from_cells(term, names)
    style = {"syntax": m.database.syntax, "quoted": False, "lettered": True, "comma": ","} | style
    labels = {name: f"_{serial(cell)}" for cell, name in names.items()}
    text = Writer(names=labels, spaced=False, **style).write(value, loosest)
    m.spend(20 + 2 * len(text))
    return text


def _with_options(m: Machine, term: Any, options: Any) -> str:
    style: dict[str, Any] = {"lettered": False}
    for option in need_list(options, m.spend):
        if type(option) is not tuple or len(option) != 2:
            raise out_of_domain("write_option", option)
        name, value = option[0], deref(option[1])
        if name in ("quoted", "numbervars"):
            style["quoted" if name == "quoted" else "lettered"] = need_atom(value) == "true"
        elif name == "ignore_ops" and value == "true":
            style["syntax"] = Syntax()
        elif name == "spacing" and value == "next_argument":
            style["comma"] = ", "
        elif name == "priority":
            style["loosest"] = need_integer(value)
    return written(m, term, **style)


def _tab(m: Machine, stream: Any, width: Any) -> bool:
    m.spend(spaces := max(need_integer(value_of(m, width)), 0))
    return emit(m, " " * spaces, stream)


def _add_writer(names: str, text: Any) -> None:
    """Add name(Term), and name(Stream, Term)."""
    builtin(*names.split(), effects=True)(lambda m, term: emit(m, text(m, term)))
    builtin(*names.split(), effects=True)(lambda m, stream, term: emit(m, text(m, term), stream))


_add_writer("write", written)
_add_writer("writeln", lambda m, term: written(m, term) + "\n")
_add_writer("print writeq", lambda m, term: written(m, term, quoted=True))
_add_writer("put_char put put_code", lambda m, character: need_character(character))
builtin("nl", effects=True)(lambda m: emit(m, "\n"))
builtin("nl", effects=True)(lambda m, stream: emit(m, "\n", stream))
builtin("tab", effects=True)(_tab)
builtin("tab", effects=True)(lambda m, width: _tab(m, "user_output", width))
builtin("write_term", effects=True)(lambda m, term, how: emit(m, _with_options(m, term, how)))
builtin("write_term", effects=True)(
    lambda m, to, term, how: emit(m, _with_options(m, term, how), to)
)
builtin("flush_output", "ttyflush", effects=True)(lambda m: sys.stdout.flush() is None)
builtin("$text_of_term")(lambda m, term, text: m.unify(text, written(m, term, quoted=True)))


def need_sink(sink: Any) -> Any:
    if not any(is_a(deref(sink), name, 1) for name in SINKS):
        raise out_of_domain("output_sink", sink)
    return deref(sink)


def fill_sink(m: Machine, sink: Any, text: str) -> bool:
    m.spend(len(text))
    return m.unify(sink[1], SINKS[sink[0]](text))


@control("with_output_to", effects=True)
def _with_output_to(m: Machine, sink: Any, goal: Any, k: Frame) -> Frame:
    after = _captured, need_sink(sink), m.output, k
    m.assign(m, "output", [])
    return call, ("->", goal, "true"), after


def _captured(m: Machine, frame: Frame) -> Any:
    _, sink, outer, k = frame
    text = "".join(m.output or ())
    m.assign(m, "output", outer)
    return k if fill_sink(m, sink, text) else None


def _take(m: Machine, length: Any) -> str:
    """Typed text. `length` says how much of what has been typed to take, or 0 if it needs more."""
    database = m.database
    while not (size := length(database.typed)):
        sys.stdout.flush()
        if m.muted or not (line := sys.stdin.readline()):
            size = len(database.typed)
            break
        database.typed += line
        database.column = 0
        m.spend(len(database.typed))
    taken, database.typed = database.typed[:size], database.typed[size:]
    m.spend(100)
    return taken  # type: ignore[no-any-return]


def _one_clause(text: str) -> int:
    try:
        last = clause_tokens(text, 0)[-1]
    except Mistake:
        return len(text)
    return last.end + text[last.end :].startswith("\n") if last.value else 0


@builtin("read", effects=True)
def _read(m: Machine, term: Any) -> bool:
    return m.unify(term, parse(m, _take(m, _one_clause))[0])


@builtin("get_char", effects=True)
def _get_char(m: Machine, character: Any) -> bool:
    return m.unify(character, _take(m, bool) or "end_of_file")


@builtin("read_line_to_string", effects=True)
def _read_line(m: Machine, stream: Any, string: Any) -> bool:
    if deref(stream) not in ("user_input", "user"):
        raise error(("existence_error", "stream", stream))
    line = _take(m, lambda text: text.find("\n") + 1)
    return m.unify(string, StringTerm(line.rstrip("\r\n")) if line else "end_of_file")
