"""Programs that run backwards, written once for peaslab and for the textbook's miniKanren.

Each takes the library, `k`, in which `items(a, b)` is the list of a and b.
"""

import types


def ours():
    from peaslab import logic

    names = ("run", "var", "eq", "neq", "conde", "cons", "relation", "symbolo", "absento")
    return types.SimpleNamespace(
        items=lambda *parts: parts, **{name: getattr(logic, name) for name in names}
    )


def interpreter(k):
    """The relation "this expression, in this environment, has this value", for a small Lisp."""
    var, eq, neq, conde, cons, items = k.var, k.eq, k.neq, k.conde, k.cons, k.items

    @k.relation
    def evalo(expression, env, value):
        args, rator, rand, name, body, saved, argument = (var() for _ in range(7))
        return conde(
            [
                eq(expression, items("quote", value)),
                free("quote", env),
                k.absento("closure", value),
            ],
            [
                eq(expression, cons("list", args)),
                free("list", env),
                k.absento("closure", args),
                each(args, env, value),
            ],
            [k.symbolo(expression), lookup(expression, env, value)],
            [
                eq(expression, items(rator, rand)),
                evalo(rator, env, items("closure", name, body, saved)),
                evalo(rand, env, argument),
                evalo(body, cons(cons(name, argument), saved), value),
            ],
            [
                eq(expression, items("lambda", items(name), body)),
                k.symbolo(name),
                free("lambda", env),
                eq(value, items("closure", name, body, env)),
            ],
        )

    @k.relation
    def each(expressions, env, values):
        first, rest, value, others = var(), var(), var(), var()
        return conde(
            [eq(expressions, ()), eq(values, ())],
            [
                eq(expressions, cons(first, rest)),
                eq(values, cons(value, others)),
                evalo(first, env, value),
                each(rest, env, others),
            ],
        )

    @k.relation
    def free(name, env):
        other, rest = var(), var()
        return conde(
            [eq(env, cons(cons(other, var()), rest)), neq(other, name), free(name, rest)],
            [eq(env, ())],
        )

    lookup = lookup_relation(k)
    return evalo


def lookup_relation(k):
    @k.relation
    def lookup(name, env, value):
        other, its, rest = k.var(), k.var(), k.var()
        split = k.eq(env, k.cons(k.cons(other, its), rest))
        return k.conde(
            [split, k.eq(other, name), k.eq(its, value)],
            [split, k.neq(other, name), lookup(name, rest, value)],
        )

    return lookup


def quine(k, n=1):
    q = k.var()
    return k.run(n, q, interpreter(k)(q, (), q))


def twine(k):
    evalo, p, q = interpreter(k), k.var(), k.var()
    return k.run(1, k.items(p, q), k.neq(p, q), evalo(p, (), q), evalo(q, (), p))


def typing(k):
    """The relation "this term has this type" of the simply typed lambda calculus."""
    var, eq, items, lookup = k.var, k.eq, k.items, lookup_relation(k)

    @k.relation
    def typeo(term, env, kind):
        name, body, rator, rand, given, result = (var() for _ in range(6))
        return k.conde(
            [k.symbolo(term), lookup(term, env, kind)],
            [
                eq(term, items("lambda", items(name), body)),
                k.symbolo(name),
                eq(kind, items(given, "->", result)),
                typeo(body, k.cons(k.cons(name, given), env), result),
            ],
            [
                eq(term, items(rator, rand)),
                typeo(rator, env, items(given, "->", kind)),
                typeo(rand, env, given),
            ],
        )

    return typeo


def combinator(k):
    """A term of type (a -> b -> c) -> (a -> b) -> a -> c."""

    def to(first, *rest):
        return k.items(first, "->", to(*rest)) if rest else first

    term = k.var()
    return k.run(1, term, typing(k)(term, (), to(to("a", "b", "c"), to("a", "b"), "a", "c")))


def binary(k):
    """Addition and multiplication of lists of bits, the lowest first, with no final 0."""
    var, eq, conde, cons, items = k.var, k.eq, k.conde, k.cons, k.items

    def positive(n):
        return eq(n, cons(var(), var()))

    def digit(n, bit, rest):
        """n is bit + 2 * rest."""
        return conde(
            [eq(items(n, bit, rest), items((), 0, ()))],
            [eq(items(n, bit, rest), items(items(1), 1, ()))],
            [eq(n, cons(bit, rest)), positive(rest)],
        )

    rows = [
        items(c, a, b, (c + a + b) % 2, (c + a + b) // 2)
        for c in (0, 1)
        for a in (0, 1)
        for b in (0, 1)
    ]

    @k.relation
    def add(carry, n, m, total):
        a, b, c, out, ns, ms, totals = (var() for _ in range(7))
        row = items(carry, a, b, c, out)
        return conde(
            [eq(items(carry, n, m, total), items(0, (), (), ()))],
            [
                eq(total, cons(c, totals)),
                digit(n, a, ns),
                digit(m, b, ms),
                digit(total, c, totals),
                conde(*([eq(row, each)] for each in rows)),
                add(out, ns, ms, totals),
            ],
        )

    @k.relation
    def no_longer(n, m):
        ns, ms = var(), var()
        return conde(
            [eq(n, ())], [eq(n, cons(var(), ns)), eq(m, cons(var(), ms)), no_longer(ns, ms)]
        )

    @k.relation
    def times(n, m, product):
        """For positive numbers."""
        ns, half = var(), var()
        return conde(
            [eq(n, items(1)), eq(m, product)],
            [eq(n, cons(0, ns)), positive(ns), eq(product, cons(0, half)), times(ns, m, half)],
            [
                eq(n, cons(1, ns)),
                positive(ns),
                positive(half),
                no_longer(cons(0, half), product),
                add(0, cons(0, half), m, product),
                times(ns, m, half),
            ],
        )

    return add, times


def factors(k, number=60):
    n, m = k.var(), k.var()
    bits = k.items(*map(int, reversed(f"{number:b}")))
    return sorted(k.run(0, k.items(n, m), binary(k)[1](n, m, bits)))


def square_root(k, number=144):
    """In Peano's numbers, where 2 is ("s", ("s", "z"))."""
    var, eq, items = k.var, k.eq, k.items

    @k.relation
    def plus(a, b, total):
        less, fewer = var(), var()
        return k.conde(
            [eq(a, "z"), eq(b, total)],
            [eq(a, items("s", less)), eq(total, items("s", fewer)), plus(less, b, fewer)],
        )

    @k.relation
    def times(a, b, product):
        less, rest = var(), var()
        return k.conde(
            [eq(a, "z"), eq(product, "z")],
            [eq(a, items("s", less)), plus(b, rest, product), times(less, b, rest)],
        )

    square, root = "z", var()
    for _ in range(number):
        square = items("s", square)
    return k.run(1, root, times(root, root, square))
