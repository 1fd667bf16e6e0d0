"""Rewriting rules so that bottom-up evaluation derives only what a question needs.

A question gives values for some columns of a predicate; these are its seeds. The general rewriting
is magic sets: each predicate gets a table of the calls that a top-down search would make, and its
rules fire only for those. For linear recursion that still wastes work, since finding all that is
reachable from one node would find all that is reachable from each node on the way. There, the
rules are factored instead (Naughton, Ramakrishnan, Sagiv and Ullman's method).
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from peaslab.logic.datalog.rules import (
    Atom,
    DatalogRule,
    Literal,
    binds,
    blanks,
    isvar,
    mentions,
    ordered,
    variables,
)
from peaslab.logic.datalog.tables import Derived
from peaslab.logic.store import Columns, Facts, others

Group = Mapping[Any, Sequence[DatalogRule]]  # predicates that are defined through each other
MAX_UNFOLDED = 16  # rules in place of one


class Rewritten(NamedTuple):
    rules: list[DatalogRule]
    seeds: Derived
    answers: Derived


def rewrite(group: Group, predicate: Any, arity: int, columns: Columns) -> Rewritten | None:
    """Rules for questions that give these columns. None if they would need the whole relation."""
    if not columns:
        return _whole(group, predicate)
    # With every column given, factoring gains nothing, and no seed could use another's work.
    by_factoring = len(columns) < arity and factored(group, predicate, arity, columns)
    return by_factoring or _magic(group, predicate, arity, columns)


def _table(arity: int, columns: Columns = ()) -> Derived:
    """Grouped on its last column that is not given, so that a question is one look-up."""
    return Derived(arity, max(others(columns, arity) or (arity - 1,)))


def _pick(args: Sequence[Any], columns: Columns) -> tuple[Any, ...]:
    return tuple(args[column] for column in columns)


def _calls(rule: DatalogRule, group: Group) -> list[Atom]:
    return [atom for atom in rule.body if isinstance(atom, Atom) and atom.source in group]


def _passes_through(rule: DatalogRule, call: Atom, columns: Columns) -> bool:
    """Whether these columns go from a call to the head unchanged, and play no other part."""
    uses = Counter(v for literal in (rule.head, *rule.body) for v in mentions(literal))
    pairs = zip(_pick(rule.head.args, columns), _pick(call.args, columns), strict=True)
    return all(isvar(a) and a == b and uses[a] == 2 for a, b in pairs)


def _whole(group: Group, predicate: Any) -> Rewritten:
    tables = {}
    for member, rules in group.items():
        # Sets of rows travel whole when they are grouped on a column that recursion hands on.
        width = member[1]
        votes = Counter(
            column
            for rule in rules
            for call in _calls(rule, group)
            for column in range(min(width, len(call.args)))
            if _passes_through(rule, call, (column,))
        )
        merits = [(votes[c], all(isvar(r.head.args[c]) for r in rules), c) for c in range(width)]
        tables[member] = Derived(width, max(merits)[-1] if merits else -1)
    seeds = _table(0)

    def local(literal: Any) -> Any:
        is_local = isinstance(literal, Atom) and literal.source in group
        return literal._replace(source=tables[literal.source]) if is_local else literal

    rewritten = [
        DatalogRule(
            local(r.head), (*([] if _calls(r, group) else [Atom(seeds, ())]), *map(local, r.body))
        )
        for rules in group.values()
        for r in rules
    ]
    return Rewritten(rewritten, seeds, tables[predicate])


def _magic(group: Group, predicate: Any, arity: int, columns: Columns) -> Rewritten | None:
    tables: dict[tuple[Any, Columns], tuple[Derived, Derived]] = {}
    todo = []

    def tables_for(member: Any, width: int, given: Columns) -> tuple[Derived, Derived]:
        """The calls to a predicate that give these columns, and their answers."""
        if (member, given) not in tables:
            tables[member, given] = _table(len(given)), _table(width, given)
            todo.append((member, given))
        return tables[member, given]

    seeds, names = _table(len(columns)), blanks(len(columns))
    first_calls, first_answers = tables_for(predicate, arity, columns)
    rules = [DatalogRule(Atom(first_calls, names), (Atom(seeds, names),))]
    while todo:
        member, given = todo.pop()
        calls, answers = tables[member, given]
        for rule in group[member]:
            body: list[Literal] = [Atom(calls, _pick(rule.head.args, given))]
            known = set(mentions(body[0]))
            for literal in ordered(rule.body, known):
                if isinstance(literal, Atom) and literal.source in group:
                    args = literal.args
                    bound = tuple(i for i, a in enumerate(args) if not isvar(a) or a in known)
                    if not bound:
                        return None
                    inner_calls, inner_answers = tables_for(literal.source, len(args), bound)
                    rules.append(DatalogRule(Atom(inner_calls, _pick(args, bound)), tuple(body)))
                    literal = Atom(inner_answers, args)
                body.append(literal)
                known.update(binds(literal))
            rules.append(DatalogRule(Atom(answers, rule.head.args), tuple(body)))
    return Rewritten(rules, seeds, first_answers)


def factored(group: Group, predicate: Any, arity: int, columns: Columns) -> Rewritten | None:
    """Rules in two phases, if each recursive rule changes only the given columns or only the rest:
    find the calls that a seed leads to, then take the answers to any of them as the seed's own."""
    free = others(columns, arity)
    if len(group) > 1 or not any(_calls(rule, group) for rule in group[predicate]):
        return None
    seeds, seed = _table(len(columns)), blanks(len(columns))
    reached, answers = _table(2 * len(columns)), _table(arity, columns)

    def call(atom: Atom) -> Atom:
        return Atom(reached, seed + _pick(atom.args, columns))

    def answer(atom: Atom) -> Atom:
        mine = dict(zip(columns, seed, strict=True))
        return Atom(answers, tuple(mine.get(i, arg) for i, arg in enumerate(atom.args)))

    rules = [DatalogRule(Atom(reached, seed + seed), (Atom(seeds, seed),))]
    for rule in group[predicate]:
        calls = _calls(rule, group)
        rest = tuple(literal for literal in rule.body if all(literal is not c for c in calls))
        if not calls:
            rules.append(DatalogRule(answer(rule.head), (call(rule.head), *rest)))
        elif len(calls) > 1:
            return None
        elif _passes_through(rule, calls[0], columns):
            body = tuple(answer(calls[0]) if each is calls[0] else each for each in rule.body)
            rules.append(DatalogRule(answer(rule.head), body))
        elif _passes_through(rule, calls[0], free) and _leads_to(call(rule.head), rest, calls[0]):
            rules.append(DatalogRule(call(calls[0]), (call(rule.head), *rest)))
        else:
            return None
    return Rewritten(rules, seeds, answers)


def _leads_to(start: Atom, rest: tuple[Literal, ...], call: Atom) -> bool:
    """Whether the rest of a body can run without its recursive call, and says what that call is."""
    order = list(ordered(rest, mentions(start)))
    known = {v for literal in (start, *order) for v in binds(literal)}
    missing = [v for v in variables(call.args) if v not in known]
    free = len(call.args) - len(start.args) // 2
    return len(order) == len(rest) and len(missing) == free and all(type(x) is Atom for x in rest)


def is_narrow(group: Group) -> bool:
    """Whether a recursion over plain tables has one variable in each head, as reachable(X) has.

    All its rows are then no more than its facts, and finding out which are needed costs more.
    """
    rules = [rule for each in group.values() for rule in each]
    sources = [atom.source for rule in rules for atom in rule.body if isinstance(atom, Atom)]
    return (
        any(source in group for source in sources)
        and all(source in group or isinstance(source, Facts) for source in sources)
        and all(len(mentions(rule.head)) <= 1 for rule in rules)
    )


def is_alias(rule: DatalogRule) -> bool:
    """Whether a rule only puts the columns of a table in some order: link(X, Y) :- edge(Y, X)."""
    names, (atom, *more) = rule.head.args, rule.body or [None]
    if more or not isinstance(atom, Atom) or atom.negated or not isinstance(atom.source, Facts):
        return False
    return Counter(names) == Counter(atom.args) == Counter(set(variables(names)))


def unfold(rule: DatalogRule, aliases: Group) -> list[DatalogRule]:
    """Rules that read those tables directly, so that nothing has to be copied out of them."""
    bodies: list[tuple[Literal, ...]] = [()]
    for literal in rule.body:
        ways = [literal]
        if isinstance(literal, Atom) and not literal.negated and literal.source in aliases:
            ways = [
                Atom(source, tuple(literal.args[head.args.index(name)] for name in names))
                for head, ((source, names, *_),) in aliases[literal.source]
            ]
        if len(bodies := [(*body, way) for body in bodies for way in ways]) > MAX_UNFOLDED:
            return [rule]
    return [DatalogRule(rule.head, body) for body in bodies]


def linear(rules: Sequence[DatalogRule], predicate: Any) -> Sequence[DatalogRule]:
    """If the only recursion is p(X, Z) :- p(X, Y), p(Y, Z), take one step at a time instead."""
    group = {predicate: rules}
    steps = [rule for rule in rules if not _calls(rule, group)]
    if len(steps) != len(rules) - 1 or not is_transitive(
        next(r for r in rules if _calls(r, group))
    ):
        return rules
    (end,) = blanks(1)
    longer = [
        DatalogRule(
            Atom(predicate, (r.head.args[0], end)),
            (*r.body, Atom(predicate, (r.head.args[1], end))),
        )
        for r in steps
    ]
    return steps + longer


def is_transitive(rule: DatalogRule) -> bool:
    """Whether `rule` has the form `p(X, Z) :- p(X, Y), p(Y, Z)`, with its body in either order."""
    atoms = [a for a in rule.body if isinstance(a, Atom) and a.source == rule.head.source]
    if len(atoms) != 2 or len(rule.body) != 2 or len(rule.head.args) != 2:
        return False
    x, z = rule.head.args
    return any(
        (a.args[0], a.args[1], b.args[1]) == (x, b.args[0], z)
        and len(set(variables((x, a.args[1], z)))) == 3
        for a, b in (atoms, atoms[::-1])
    )
