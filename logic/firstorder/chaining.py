"""Forward and backward chaining over definite clauses (Russell and Norvig, sections 9.3 and 9.4).

A definite clause is a fact, or a rule with one conclusion. The query becomes one more rule, whose
conclusion is the answer. Both methods build their proofs from modus ponens alone.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from peaslab.common import InputError
from peaslab.common.checks import require_counts
from peaslab.logic.firstorder.answers import MAX_ANSWERS, Answers, OpenQuestion
from peaslab.logic.firstorder.clauses import (
    GOAL,
    PREMISE,
    CnfClause,
    compose,
    derived,
    instances,
)
from peaslab.logic.firstorder.formulas import signature
from peaslab.logic.firstorder.index import Index
from peaslab.logic.firstorder.normal_form import (
    MAX_CLAUSES,
    Names,
    distribute,
    require_few_copies,
    stages,
)
from peaslab.logic.firstorder.parsing import parse_conclusion, parse_premises
from peaslab.logic.firstorder.results import ProofResult
from peaslab.logic.firstorder.saturation import Trace
from peaslab.logic.firstorder.terms import (
    Substitution,
    Term,
    TermVariable,
    match,
    substitute,
    variables_in,
    write,
)
from peaslab.logic.firstorder.work import MAX_STEPS, ProofBudget
from peaslab.logic.propositional.formulas import Formula

Method = Callable[[Sequence[CnfClause], ProofBudget, Trace | None], Iterator[CnfClause]]


def forward_chain(
    premises: Any,
    query: Any,
    *,
    max_steps: int = MAX_STEPS,
    max_answers: int = MAX_ANSWERS,
    trace: Trace | None = None,
) -> ProofResult:
    """Answer the `query` by adding every fact that follows from the `premises`, nearest first.

    `trace` is called with each fact. The limits are those of `prove`.

    >>> forward_chain(["King(x) => Person(x)", "King(John)"], "Person(x)").answers
    [{'x': 'John'}]
    """
    return _chain(_forward, premises, query, ProofBudget(max_steps), max_answers, trace)


def backward_chain(
    premises: Any,
    query: Any,
    *,
    max_steps: int = MAX_STEPS,
    max_answers: int = MAX_ANSWERS,
    trace: Trace | None = None,
) -> ProofResult:
    """Answer the `query` by working back from it, through the rules in `premises`, to facts.

    `trace` is called with each goal. The limits are those of `prove`.

    >>> backward_chain(["King(x) => Person(x)", "King(John)"], "Person(John)", trace=print).holds
    Person(John)?
      King(John)?
    True
    """
    return _chain(_backward, premises, query, ProofBudget(max_steps), max_answers, trace)


def _chain(
    method: Method,
    premises: Any,
    query: Any,
    work: ProofBudget,
    max_answers: int,
    trace: Trace | None,
) -> ProofResult:
    require_counts(max_answers=max_answers)
    sentences, goal = parse_premises(premises), parse_conclusion(query)
    names = Names(signature([*sentences, goal], {}))
    given = [clause for each in sentences for clause in _definite(each, PREMISE, names)]
    question = OpenQuestion(goal, names.kinds, max_answers)
    given += _definite(question.denial(), GOAL, names)
    proof = next(method(given, work, trace), None)

    def find_answers() -> Answers:
        again = ProofBudget(work.max_steps)
        return question.collect(method(given, again, None), given, again, work.steps)

    return ProofResult(goal, given, proof, given, find_answers)


def _definite(sentence: Formula, rule: str, names: Names) -> list[CnfClause]:
    require_few_copies(sentence, MAX_CLAUSES)
    *_, (_, last_stage) = stages(sentence, names)
    clauses = [CnfClause(each, rule, (), sentence) for each in distribute(last_stage)]
    for clause in clauses:
        heads = sum(literal.positive and not literal.is_answer for literal in clause.literals)
        if any(literal.is_equation for literal in clause.literals):
            raise InputError(f"Chaining cannot reason about =, as in {clause}; use prove().")
        if rule == GOAL and heads:
            raise InputError(
                "Chaining answers a query made of atoms, with no ~ or =>; use prove()."
            )
        if rule == PREMISE and heads != 1:
            raise InputError(
                f"Chaining needs clauses with exactly one positive literal, unlike {clause}; "
                "use prove()."
            )
    return clauses


def _conditions(rule: CnfClause) -> list[Term]:
    return [atom for positive, atom in rule.literals if not positive]


def _apart(clause: CnfClause) -> CnfClause:
    """A copy whose variables are in no other clause, though they have the same names."""
    return clause.renamed({x: TermVariable(x.token) for x in clause.variables})


def _modus_ponens(rule: CnfClause, facts: Sequence[CnfClause], made: Substitution) -> CnfClause:
    conclusion = instances((literal for literal in rule.literals if literal.positive), made)
    return derived("modus ponens", conclusion, [(each, made) for each in (rule, *facts)])


def _forward(
    given: Sequence[CnfClause], work: ProofBudget, trace: Trace | None
) -> Iterator[CnfClause]:
    known, triggers = Index[CnfClause](), Index[tuple[CnfClause, int]]()
    for rule in given:
        for place, condition in enumerate(_conditions(rule)):
            triggers.file(condition, (rule, place))
    agenda = deque(clause for clause in given if not _conditions(clause))
    while agenda:
        fact = agenda.popleft()
        if fact.is_answer:
            yield fact
            continue
        atom = fact.literals[0].atom
        work.spend(len(similar := known.more_general(atom)) + 5)
        if any(match(old.literals[0].atom, atom, {}) is not None for old in similar):
            continue
        if trace:
            trace(str(fact))
        known.file(atom, fact)
        # Only a rule that uses the new fact can give anything new.
        for rule, place in triggers.unifiable(atom):
            agenda += _fire(rule, place, fact, known, work)
    work.require_complete()


def _fire(
    rule: CnfClause, place: int, new: CnfClause, known: Index[CnfClause], work: ProofBudget
) -> Iterator[CnfClause]:
    """Each conclusion of a rule, with the new fact for one condition and known ones for others."""
    conditions = _conditions(rule)
    conditions.insert(0, conditions.pop(place))
    ways: list[tuple[list[CnfClause], Substitution]] = [([], {})]
    for facts, made in ways:
        if len(facts) == len(conditions):
            facts.insert(place, facts.pop(0))
            if work.fits(atom for _, atom in instances(rule.literals, made)):
                yield _modus_ponens(rule, facts, made)
            continue
        condition = substitute(conditions[len(facts)], made)
        for fact in map(_apart, known.unifiable(condition) if facts else [new]):
            if (unifier := work.unify(condition, fact.literals[0].atom)) is not None:
                longer = compose(made, unifier)
                if work.fits(longer.values()):
                    ways.append(([*facts, fact], longer))


class Subgoal(NamedTuple):
    atom: Term
    above: tuple[Term, ...]  # the goals that this one is meant to prove
    since: "ChainAttempt | None" = None  # if given, this marks the end of that one's first goal
    height: int = 0  # and the stack had so many other attempts then


class ChainAttempt(NamedTuple):
    """A proof in the making: the goals still open, and the last rule that was used."""

    goals: list[Subgoal]
    rule: CnfClause
    unifier: Substitution
    before: "ChainAttempt | None"


def _backward(
    given: Sequence[CnfClause], work: ProofBudget, trace: Trace | None
) -> Iterator[CnfClause]:
    """Depth-first search, begun again with a greater limit while any branch reaches the limit.

    Without the limit, a rule such as Path(x, y) & Link(y, z) => Path(x, z) would recurse for ever.
    A goal without variables is proved only once. From then on it is a lemma, and used like a fact.
    """
    rules, order = Index[CnfClause](), {clause: place for place, clause in enumerate(given)}
    for rule in given:
        for positive, atom in rule.literals:
            if positive and rule.rule == PREMISE:
                rules.file(atom, rule)
    queries = [_apart(clause) for clause in reversed(given) if clause.rule == GOAL]
    lemmas: dict[Term, CnfClause] = {}
    limit, reached_limit = 4, True
    while reached_limit:
        limit, reached_limit = limit * 3 // 2, False
        stack = [
            ChainAttempt([Subgoal(c, ()) for c in _conditions(q)], q, {}, None) for q in queries
        ]
        while stack:
            attempt = stack.pop()
            if not attempt.goals:
                yield from _assemble(attempt, work)
                continue
            atom, above, since, height = attempt.goals[0]
            if since is not None:
                for lemma in _assemble(attempt, work, since):
                    lemmas[atom] = lemma
                    stack[height:] = [ChainAttempt(since.goals[1:], lemma, {}, since)]
                continue
            work.spend(len(above) // 8 + 5)
            if trace:
                trace(f"{'  ' * len(above)}{write(atom)}?")
            if atom in lemmas:
                stack.append(ChainAttempt(attempt.goals[1:], lemmas[atom], {}, attempt))
            elif len(above) >= limit:
                reached_limit = True
            elif atom not in above:  # a goal is no help in proving itself
                end = [] if variables_in([atom]) else [Subgoal(atom, above, attempt, len(stack))]
                for rule in sorted(rules.unifiable(atom), key=lambda rule: -order[rule]):
                    stack += _use(_apart(rule), attempt, end, work)
    work.require_complete()


def _use(
    rule: CnfClause, attempt: ChainAttempt, end: list[Subgoal], work: ProofBudget
) -> Iterator[ChainAttempt]:
    """Replace the first goal by the conditions of a rule and an `end`, if its conclusion fits."""
    (atom, above, _, _), *rest = attempt.goals
    head = next(literal.atom for literal in rule.literals if literal.positive)
    if (unifier := work.unify(head, atom)) is not None:
        goals = [Subgoal(condition, (*above, atom)) for condition in _conditions(rule)]
        if not end:  # a goal without variables binds none in the rest
            goals, rest = goals + rest, []
        goals = [Subgoal(substitute(goal.atom, unifier), *goal[1:]) for goal in goals]
        if work.fits(goal.atom for goal in goals):
            yield ChainAttempt(goals + end + rest if goals else rest, rule, unifier, attempt)


def _assemble(
    last: ChainAttempt, work: ProofBudget, since: ChainAttempt | None = None
) -> Iterator[CnfClause]:
    """Turn a finished search into steps of modus ponens, from the facts up to the query.

    With `since`, they go up only to the first goal of that attempt.
    """
    proved: list[CnfClause] = []
    made: dict[TermVariable, Term] = {}
    attempt = last
    while True:
        # A variable is bound once, to a term whose variables can only be bound later.
        made |= {x: substitute(term, made) for x, term in attempt.unifier.items()}
        rule = attempt.rule
        if not work.fits(made[x] for x in attempt.unifier):
            return
        facts = [proved.pop() for _ in _conditions(rule)]
        if attempt.before is None or attempt.before is since:
            yield _modus_ponens(rule, facts, made)
            return
        conclusion = instances((literal for literal in rule.literals if literal.positive), made)
        uses = [(each, made) for each in (rule, *facts)]
        proved.append(CnfClause(tuple(conclusion), "modus ponens", uses) if facts else rule)
        attempt = attempt.before
