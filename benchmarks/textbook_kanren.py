"""miniKanren as The Reasoned Schemer builds it, with the constraints that quines need.

It is the peer for relational programs. A goal maps a state to a stream of states. A stream is
None, a pair of a state and a stream, or a function that gives a stream later. A state is a dict
of bindings and a tuple of constraints, which are checked again after each new binding.
"""


class var:
    __slots__ = ()


def cons(head, tail):
    return head, tail


def items(*parts):
    whole = ()
    for part in reversed(parts):
        whole = part, whole
    return whole


def walk(term, bindings):
    while type(term) is var and term in bindings:
        term = bindings[term]
    return term


def occurs(variable, term, bindings):
    term = walk(term, bindings)
    if type(term) is tuple and term:
        return occurs(variable, term[0], bindings) or occurs(variable, term[1], bindings)
    return term is variable


def unify(a, b, bindings):
    a, b = walk(a, bindings), walk(b, bindings)
    if a is b:
        return bindings
    if type(a) is var:
        return None if occurs(a, b, bindings) else {**bindings, a: b}
    if type(b) is var:
        return None if occurs(b, a, bindings) else {**bindings, b: a}
    if type(a) is tuple is type(b) and a and b:
        bindings = unify(a[0], b[0], bindings)
        return None if bindings is None else unify(a[1], b[1], bindings)
    return bindings if a == b else None


def differ(a, b, bindings, kept):
    unified = unify(a, b, bindings)
    if unified is not None:
        kept.append((differ, a, b))
    return unified is not bindings


def has_type(kind, term, bindings, kept):
    term = walk(term, bindings)
    if type(term) is var:
        kept.append((has_type, kind, term))
    return type(term) in (var, kind)


def absent(atom, term, bindings, kept):
    term = walk(term, bindings)
    if type(term) is tuple and term:
        return absent(atom, term[0], bindings, kept) and absent(atom, term[1], bindings, kept)
    if type(term) is var:
        kept.append((absent, atom, term))
    return term != atom


def eq(a, b):
    def goal(state):
        bindings = unify(a, b, state[0])
        if bindings is None:
            return None
        if bindings is state[0]:
            return state, None
        kept = []
        for check, left, right in state[1]:
            if not check(left, right, bindings, kept):
                return None
        return (bindings, kept), None

    return goal


def constraint(check, a, b):
    def goal(state):
        kept = list(state[1])
        return ((state[0], kept), None) if check(a, b, state[0], kept) else None

    return goal


def neq(a, b):
    return constraint(differ, a, b)


def symbolo(term):
    return constraint(has_type, str, term)


def absento(atom, term):
    return constraint(absent, atom, term)


def interleave(one, other):
    if one is None:
        return other
    if type(one) is tuple:
        return one[0], interleave(one[1], other)
    return lambda: interleave(other, one())


def bind(stream, goal):
    if stream is None:
        return None
    if type(stream) is tuple:
        return interleave(goal(stream[0]), bind(stream[1], goal))
    return lambda: bind(stream(), goal)


def conjoin(goals, state):
    stream = state, None
    for goal in goals:
        if (stream := bind(stream, goal)) is None:
            break
    return stream


def conde(*clauses):
    def goal(state):
        stream = None
        for clause in reversed(clauses):
            stream = interleave(conjoin(clause, state), stream)
        return stream

    return goal


def relation(body):
    return lambda *args: lambda state: lambda: body(*args)(state)


def reify(term, bindings):
    """The value of a term, with each proper list as one tuple."""
    term = walk(term, bindings)
    if type(term) is not tuple or not term:
        return term
    head, tail = reify(term[0], bindings), reify(term[1], bindings)
    return (head, *tail) if type(tail) is tuple else (head, ".", tail)


def run(n, term, *goals):
    answers, stream = [], conjoin(goals, ({}, ()))
    while stream is not None and (n == 0 or len(answers) < n):
        if type(stream) is tuple:
            answers.append(reify(term, stream[0][0]))
            stream = stream[1]
        else:
            stream = stream()
    return tuple(answers)
