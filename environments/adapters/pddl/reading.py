"""Reading a PDDL domain and problem. Whatever is not understood is refused, with its line.

`:requirements` only announces what a file may use, and real files often get it wrong. So a feature
is accepted or refused where it is used.
"""

import logging
from collections import defaultdict

from peaslab.common import InputError
from peaslab.environments.adapters.pddl.formulas import (
    NUMBER,
    TOTALS,
    Declarations,
    number,
    plain,
    unknown,
    unsupported,
)
from peaslab.environments.adapters.pddl.schemas import (
    Connective,
    FactPattern,
    Increase,
    Key,
    Lifted,
    LiftedProblem,
    Probabilistic,
    Quantifier,
    Schema,
    When,
    pieces,
)
from peaslab.environments.adapters.pddl.syntax import (
    Form,
    Piece,
    as_form,
    as_name,
    as_word,
    mistake,
    read_forms,
    shown,
    typed_list,
)

Sections = dict[str, list[Form]]

SECTIONS = {
    "domain": ":requirements :types :constants :predicates :functions :action",
    "problem": ":domain :requirements :objects :init :goal :goal-reward :metric",
}
METRICS = {
    "minimize total-cost": "total-cost",
    "minimize total-time": "length",  # where actions take no time, each counts as one step
    "maximize reward": "reward",
    "maximize goal-achieved": "goal-achieved",
}


def definitions(text: str, file: str = "") -> dict[str, Form]:
    """The "domain" or the "problem" in a text, or both. PDDL ignores letter case."""
    found: dict[str, Form] = {}
    for form in read_forms(text.lower() if isinstance(text, str) else text, file):
        if isinstance(form, Form) and form.head == "in-package":  # a relic of Lisp in old files
            continue
        if isinstance(form, Form) and form.head.startswith(":") and found:
            raise mistake(form, f"({form.head} ...) is outside (define ...); remove a ) above it.")
        if not isinstance(form, Form) or form.head != "define" or len(form) < 2:
            raise mistake(form, f"expected (define ...), not {shown(form)}; comments begin with ;.")
        kind = as_form(form[1], "(domain blocks) or (problem tower)", 2).head
        if kind not in SECTIONS:
            raise mistake(form, f"expected (domain NAME) or (problem NAME), not {shown(form[1])}.")
        if kind in found:
            raise mistake(form, f"this is a second {kind}; give each {kind} its own file.")
        found[kind] = form
    return found


def definition(kind: str, found: dict[str, Form], file: str = "") -> Form:
    if kind not in found:
        fix = "give the domain first, and then the problem" if found else "it is empty"
        raise InputError(f"there is no (define ({kind} ...) ...) here; {fix}.", file=file)
    return found[kind]


def read_problem(domain: Form, problem: Form) -> LiftedProblem:
    rules, case, names = _sections(domain), _sections(problem), Declarations()
    for wanted in _contents(case[":domain"]):
        if wanted != domain[1][1]:
            raise mistake(
                wanted,
                f"this problem is for the domain {shown(wanted)}, not {shown(domain[1][1])}; "
                "give that domain, or correct the name.",
            )
    _declare(names, rules)
    _declare_objects(names, _contents(case[":objects"]))
    schemas: dict[str, Schema] = {}
    for form in rules[":action"]:
        schema = _schema(form, names)
        if schemas.setdefault(schema.name, schema) is not schema:
            raise mistake(form, f"this is a second action called {schema.name}; rename it.")
    if not schemas:
        raise mistake(domain, "this domain has no actions; add an (:action ...).")
    if not case[":goal"] and not case[":metric"]:
        raise mistake(problem, "this problem has no goal; add a (:goal ...).")
    goal: Lifted = Connective("or", ())  # in PPDDL, rewards may be all that there is
    for form in case[":goal"]:
        goal = names.condition(as_form(form, "(:goal (and (on a b) (on b c)))", 2)[1], {})
    prizes = (as_form(form, "(:goal-reward 100)", 2)[1] for form in case[":goal-reward"])
    prize = sum(plain(number(written)) for written in prizes)
    initial, values = _initial(_contents(case[":init"]), names)
    metric = _metric(case, [initial, *(schema.effect for schema in schemas.values())])
    name, objects, every = as_word(problem[1][1]), objects_by_type(names), tuple(schemas.values())
    return LiftedProblem(name, objects, every, initial, values, goal, metric, prize)


def _sections(definition: Form) -> Sections:
    sections: Sections = defaultdict(list)
    known = SECTIONS[definition[1].head].split()
    for piece in definition[2:]:
        form = as_form(piece, f"({known[-1]} ...)")
        if form.head not in known:
            raise unknown(form, "section", form.head or "()", known, f"use {', '.join(known)}")
        if sections[form.head] and form.head != ":action":
            raise mistake(form, f"this is a second {form.head}; join it to the first.")
        if form.head == ":requirements":
            for word in form[1:]:
                as_word(word, "a requirement such as :strips")
        sections[form.head].append(form)
    return sections


def _contents(forms: list[Form]) -> list[Piece]:
    return [piece for form in forms for piece in form[1:]]


def _declare(names: Declarations, rules: Sections) -> None:
    for kind, parents in typed_list(_contents(rules[":types"])):
        names.parents.setdefault(as_name(kind), []).extend(map(str, parents))
        for parent in parents:
            names.parents.setdefault(as_name(parent), [])
    _declare_objects(names, _contents(rules[":constants"]))
    for form in _contents(rules[":predicates"]):
        _declare_symbol(names, form, names.predicates)
    for form, types in typed_list(_contents(rules[":functions"])):
        if types not in ([], ["number"]):
            raise unsupported(form, "functions whose values are objects")
        _declare_symbol(names, form, names.functions)


def _declare_objects(names: Declarations, written: list[Piece]) -> None:
    for name, types in typed_list(written):
        names.objects.setdefault(as_name(name), []).extend(names.types(types))


def _declare_symbol(names: Declarations, piece: Piece, table: dict[str, int]) -> None:
    form = as_form(piece, "(on ?x ?y)")
    name, parameters = as_name(form[0] if form else form), typed_list(form[1:])
    for parameter, types in parameters:
        if not as_word(parameter, "a variable").startswith("?"):
            raise mistake(parameter, f"expected a variable such as ?x, not {shown(parameter)}.")
        names.types(types)
    if table.setdefault(name, len(parameters)) != len(parameters):
        raise mistake(form, f"{name} already means something else; rename this one.")


def objects_by_type(names: Declarations) -> dict[str, tuple[str, ...]]:
    members: dict[str, list[str]] = {kind: [] for kind in names.parents}
    for name, types in names.objects.items():
        waiting, seen = ["object", *types], set()
        while waiting:
            if (kind := waiting.pop()) not in seen:
                seen.add(kind)
                members[kind].append(name)
                waiting += names.parents[kind]
    return {kind: tuple(objects) for kind, objects in members.items()}


def _schema(form: Form, names: Declarations) -> Schema:
    if len(form) < 2 or as_word(form[1], "the action's name").startswith(":"):
        raise mistake(form, "this action has no name; write (:action NAME ...).")
    known, parts = (":parameters", ":precondition", ":effect"), dict[str, Piece]()
    for place in range(2, len(form), 2):
        key = form[place]
        if isinstance(key, Form):
            raise mistake(key, f"{shown(key)} is left over; join several parts with (and ...).")
        if key not in known:
            raise unknown(key, "part of an action", key, known, f"use {', '.join(known)}")
        if key in parts or place + 1 == len(form):
            raise mistake(key, f"give {key} once, with its value after it.")
        parts[key] = form[place + 1]
    parameters, scope = names.variables(parts.get(":parameters", Form()))
    precondition = names.condition(parts.get(":precondition", Form()), scope)
    effect = names.effect(parts.get(":effect", Form()), scope)
    return Schema(as_name(form[1]), parameters, precondition, effect)


def _initial(written: list[Piece], names: Declarations) -> tuple[Connective, dict[Key, float]]:
    facts: dict[Lifted, None] = {}
    values: dict[Key, float] = {}
    for form in written:
        if isinstance(form, Form) and form.head == "and":
            written += form[1:]
        elif isinstance(form, Form) and form.head == "=":
            _, function, amount = as_form(form, "(= (distance a b) 5)", 3)
            key, value = names.fact(function, {}, "function").key({}), plain(number(amount))
            if key[0] in TOTALS and value:
                raise mistake(form, f"{key[0]} must start at 0.")
            if values.setdefault(key, value) != value:
                raise mistake(form, f"{shown(function)} already has another value; give just one.")
        elif _is_timed(form):
            raise unsupported(form, "timed facts")
        else:
            fact = names.effect(form, {})
            if any(isinstance(piece, Quantifier | When | Increase) for piece in pieces(fact)):
                raise mistake(form, f"expected a fact such as (on a b), not {shown(form)}.")
            if isinstance(fact, FactPattern) and fact._replace(positive=not fact.positive) in facts:
                raise mistake(form, f"{shown(form)} contradicts an earlier fact; remove one.")
            facts[fact] = None
    return Connective("and", tuple(facts)), values


def _is_timed(form: Piece) -> bool:
    if not isinstance(form, Form) or form.head != "at" or len(form) != 3:
        return False
    return isinstance(form[2], Form) and bool(NUMBER.fullmatch(str(form[1])))


def _metric(case: Sections, effects: list[Lifted]) -> str:
    """What the problem says to optimise, or else what PDDL and PPDDL take it to mean."""
    inside = [piece for effect in effects for piece in pieces(effect)]
    totals = {piece.total for piece in inside if isinstance(piece, Increase)}
    totals |= {"reward"} if case[":goal-reward"] else set()
    chancy = any(isinstance(piece, Probabilistic) for piece in inside)
    metric = "reward" if "reward" in totals else "goal-achieved" if chancy else "length"
    for form in case[":metric"]:
        _, direction, measure = as_form(form, "(:metric minimize (total-cost))", 3)
        if (wanted := f"{direction} {str(measure).strip('()')}") not in METRICS:
            raise unsupported(form, "a metric other than the least total-cost or the most reward")
        metric = METRICS[wanted]
    for total in sorted(totals - {metric}):
        aim = "minimize" if total == "total-cost" else "maximize"
        remark = "The problem has no (:metric %s (%s)), so %s does not count."
        logging.getLogger("peaslab").warning(remark, aim, total, total)
    return metric
