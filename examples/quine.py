"""Run an interpreter backwards to find a quine: a program whose value is its own text.

The language is a small Lisp, written as tuples: ("quote", x), ("list", ...), names, calls and
("lambda", (name,), body). `evalo` relates an expression to its value, so either may be unknown.
The idea is from Byrd, Holk and Friedman, "miniKanren, Live and Untagged" (2012).
"""

from peaslab.logic import absento, conde, cons, eq, isvar, neq, relation, run, symbolo, var, vars


@relation
def evalo(expression, env, value):
    """In `env`, a list of (name, value) pairs, the expression has this value."""
    args, function, operand, argument, name, body, saved = vars(7)
    return conde(
        # A closure is a list that starts with "closure", so a program must not be able to fake one.
        [eq(expression, ("quote", value)), unbound("quote", env), absento("closure", value)],
        [
            eq(expression, cons("list", args)),
            unbound("list", env),
            absento("closure", args),
            eval_each(args, env, value),
        ],
        [symbolo(expression), lookup(expression, env, value)],
        [
            eq(expression, (function, operand)),
            evalo(function, env, ("closure", name, body, saved)),
            evalo(operand, env, argument),
            evalo(body, cons((name, argument), saved), value),
        ],
        [
            eq(expression, ("lambda", (name,), body)),
            symbolo(name),
            unbound("lambda", env),
            eq(value, ("closure", name, body, env)),
        ],
    )


@relation
def eval_each(expressions, env, values):
    first, rest, value, others = vars(4)
    return conde(
        [eq(expressions, ()), eq(values, ())],
        [
            eq(expressions, cons(first, rest)),
            eq(values, cons(value, others)),
            evalo(first, env, value),
            eval_each(rest, env, others),
        ],
    )


@relation
def lookup(name, env, value):
    other, rest = vars(2)
    return conde(
        [eq(env, cons((name, value), rest))],
        [eq(env, cons((other, var()), rest)), neq(other, name), lookup(name, rest, value)],
    )


@relation
def unbound(name, env):
    """No variable has this name, so it still has its built-in meaning."""
    other, rest = vars(2)
    return conde(
        [eq(env, cons((other, var()), rest)), neq(other, name), unbound(name, rest)],
        [eq(env, ())],
    )


def lisp(term, names):
    """A term as Lisp text. A name that the search left open may be any, so it gets a letter."""
    if isvar(term):
        return names.setdefault(term, "xyzuvw"[len(names) % 6])
    if isinstance(term, tuple):
        return "(" + " ".join(lisp(part, names) for part in term) + ")"
    return term


p, q = vars(2)

program = (("lambda", ("x",), ("list", "x", "x")), ("quote", "echo"))
(value,) = run(0, q, evalo(program, (), q))
print(f"Forwards, {lisp(program, {})} gives {lisp(value, {})}.")

print("\nBackwards, three programs that give (I love you):")
for program in run(3, q, evalo(q, (), ("I", "love", "you"))):
    print(" ", lisp(program, {}))

(quine,) = run(1, q, evalo(q, (), q))
print("\nA quine:\n ", lisp(quine, {}))

(twine,) = run(1, (p, q), neq(p, q), evalo(p, (), q), evalo(q, (), p))
print("\nTwo programs that give each other:", *(lisp(each, {}) for each in twine), sep="\n  ")
