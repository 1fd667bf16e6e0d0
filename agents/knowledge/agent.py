"""The knowledge-based agent: it tells a knowledge base what it perceives, and asks what to do.

Its memory is the facts that it has told, as a value, so it can be analysed exactly like a reflex
agent. The base itself is scratch space, brought into line with that memory before each question.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from functools import lru_cache
from io import StringIO
from itertools import islice
from os import PathLike
from textwrap import shorten
from typing import Any

from peaslab.agents.core.contract import PureAgent
from peaslab.agents.isolation.snapshots import Cache
from peaslab.agents.knowledge.memory import NO_FACTS, FactChain, Facts, Knowledge
from peaslab.common import AgentError, InputError, brief
from peaslab.environments.core.peas import PEAS, field_names
from peaslab.logic.rules.base import KnowledgeBase
from peaslab.logic.rules.saving import changeable, restore
from peaslab.logic.terms.keys import freeze, thaw
from peaslab.logic.terms.reading import read
from peaslab.logic.terms.terms import Term, unknowns

FILE_NAME = re.compile(r"[^\n%]*\.(pl|pro|prolog)")
QUESTIONS = "action(_), forget(_), remember(_)"
RECENT = 256  # how many of its latest conclusions an agent need not draw again


class KnowledgeBasedAgent(PureAgent):
    """Does the first answer to `action(A)`, and gives the proof as its reason.

    `rules` is a `KnowledgeBase`, its text, or the path of a .pl file. `sense(percept)` gives the
    facts that hold for this step. The default is `percept_facts`.

    After the agent acts, `did(Action)` holds too. It then drops each fact F for which `forget(F)`
    holds, and keeps each one for which `remember(F)` holds. What the rules assert or retract lasts
    until the episode ends.

    `peas` declares the sensors and actuators that the agent needs. `name` is its name in results.

    >>> agent = KnowledgeBasedAgent("action(water) :- percept(dry).  action(wait).")
    >>> agent.act("moist"), agent.act("dry")
    ('wait', 'water')
    >>> [premise.conclusion for premise in agent.reason.premises]
    ['percept(dry)']
    """

    def __init__(
        self,
        rules: KnowledgeBase | str | PathLike[str],
        sense: Callable[[Any], Any] | None = None,
        *,
        peas: PEAS | None = None,
        name: str = "",
    ) -> None:
        if isinstance(rules, PathLike) or (isinstance(rules, str) and FILE_NAME.fullmatch(rules)):
            rules = KnowledgeBase.from_file(rules)
        if not isinstance(rules, KnowledgeBase | str):
            raise InputError(
                f"{brief(rules)} is not a set of rules; give a KnowledgeBase, its text or its file."
            )
        self.kb = KnowledgeBase.from_text(rules) if isinstance(rules, str) else rules
        self.sense, self.peas, self.name = sense or percept_facts, peas, name or type(self).__name__
        self.memory = Knowledge()
        self._scratch = Cache()

    @property
    def belief(self) -> Any:
        return self.memory

    def first_memory(self, world: Any, steps: int | None) -> Knowledge:
        return Knowledge()

    def remember(self, memory: Knowledge, last_action: Any, percept: Any) -> Knowledge:
        slate = self._slate()
        slate.declare_flags(percept)
        kept = Knowledge() if last_action is None else slate.reflect(memory, freeze(last_action))
        return kept._replace(perceived=sensed_facts(self.sense, percept))

    def decide(self, memory: Knowledge, legal: Sequence[Any]) -> tuple[Any, Any]:
        if decision := self._slate().deduce(memory):
            return decision
        raise AgentError(
            f"{self.name} can prove no action(A) from {shorten(str(memory), 200)}; "
            "add a last rule that always holds."
        )

    def _slate(self) -> "Slate":
        if "slate" not in self._scratch:
            self._scratch["slate"] = Slate(self.kb)
        slate: Slate = self._scratch["slate"]
        return slate


def percept_facts(percept: Any) -> list[Term]:
    """A fact for each named part of a percept. One with no parts is `percept(Value)`.

    >>> percept_facts({"bay": 7, "taken": False, "lit": True, "around": {"north": "car"}})
    [bay(7), lit, around(north, car)]
    """
    facts = []
    for name, value in _named_parts(percept) or [("percept", percept)]:
        if inner := _named_parts(value):
            facts += [Term(name, part) for part in inner]
        elif not isinstance(value, bool):
            facts.append(Term(name, [value]))
        elif value:
            facts.append(Term(name))
    return facts


def sensed_facts(sense: Callable[[Any], Any], percept: Any) -> Facts:
    return tuple(map(freeze, _as_facts(sense(percept))))


class Slate:
    """A copy of the agent's base, with the facts of the moment added."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb, self.flags = kb.copy(), set[str]()
        self.told: dict[Any, bool] = {}  # false for a fact that was there already, and so must stay
        self.memory = NO_FACTS  # the remembered facts, which come first among those told
        self.kinds: dict[Any, dict[Any, None]] = defaultdict(dict)  # those told, by predicate
        for name in ("did", "remember", "forget"):
            self.kb.declare(name, 1)
        self.has_effects = self.kb.has_effects(QUESTIONS)
        self.untouched = changeable(self.kb.program) if self.has_effects else None
        # The same facts lead to the same conclusions, unless a rule prints or calls Python code.
        cached = lru_cache(maxsize=0 if kb.uses_python or self.has_effects else RECENT)
        self.deduce, self.reflect = cached(self._deduce), cached(self._reflect)

    def declare_flags(self, percept: Any) -> None:
        """A sensor that reads false tells no fact, and yet is not a misspelt predicate."""
        for name, value in _named_parts(percept) or [("percept", percept)]:
            if isinstance(value, bool) and name not in self.flags:
                self.flags.add(name)
                self.kb.declare(name, 0)

    def _deduce(self, mind: Knowledge) -> tuple[Any, Any] | None:
        """The first action that can be proved, and its proof."""
        if self.has_effects:  # so the proof has to come from the same run as the action
            self.holding(())
            restore(self.kb.program, mind.asserted or self.untouched)
            found = next(self.holding(mind.perceived, mind.remembered).explain("action(A)"), None)
            return found and (found[0]["A"], found[1])
        kb = self.holding(mind.perceived, mind.remembered)
        answer = next(kb.ask("action(A)"), None)
        return (answer["A"], kb.why("action(A)")) if answer else None

    def _reflect(self, mind: Knowledge, action: Any) -> Knowledge:
        """What is remembered after an action."""
        if self.has_effects:
            with redirect_stdout(StringIO()):  # to change the base again as deciding did
                self._deduce(mind)
        did = freeze(Term("did", [thaw(action)]))
        kb, memory = self.holding((*mind.perceived, did), mind.remembered), mind.remembered
        passing = set(self._told_after(memory.size))
        old = {fact for fact in self._forgotten() if fact in self.told} - passing
        new = dict.fromkeys(freeze(_checked(answer["F"])) for answer in kb.ask("remember(F)"))
        gained = [fact for fact in new if fact not in self.told or fact in passing or fact in old]
        asserted = changeable(self.holding(()).program) if self.has_effects else None
        memory = memory.without(old).plus(gained)
        return Knowledge(memory, (), None if asserted == self.untouched else asserted)

    def _forgotten(self) -> Iterator[Any]:
        for fact in [answer["F"] for answer in self.kb.ask("forget(F)")]:
            if not unknowns(fact, {}):
                yield freeze(fact)
            else:  # a pattern, such as forget(at(_))
                alike = self.kinds[_kind(freeze(fact))] if isinstance(fact, Term) else self.told
                yield from (each for each in alike if self.kb.holds(Term("forget", [thaw(each)])))

    def _told_after(self, size: int) -> list[Any]:
        return list(islice(reversed(self.told), len(self.told) - size))[::-1]

    def holding(self, facts: Facts, memory: FactChain = NO_FACTS) -> KnowledgeBase:
        """The base with just the memory and then these facts, since order decides the answers."""
        # A long memory changes only near its end, so skip the facts that are in place already.
        same, self.memory = memory.shared(self.memory), NO_FACTS  # in case a fact is refused
        later = dict.fromkeys(self._told_after(same))
        wanted = dict.fromkeys((*memory.after(same), *facts))
        missing = [fact for fact in wanted if fact in later or fact not in self.told]
        kept = 0
        for fact in later:
            if kept < len(missing) and fact == missing[kept]:
                kept += 1
                continue
            del self.kinds[_kind(fact)][fact]
            if self.told.pop(fact):
                self.kb.retract(_as_term(fact))
        for fact in missing[kept:]:
            size = len(self.kb)
            self.kb.tell(_as_term(fact))
            self.told[fact] = len(self.kb) > size
            self.kinds[_kind(fact)][fact] = None
        self.memory = memory
        return self.kb


def _kind(fact: Any) -> Any:
    return fact[0] if type(fact) is tuple else fact


def _named_parts(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, Mapping):
        return [(str(name), part) for name, part in value.items()]
    return [(name, getattr(value, name)) for name in field_names(value)]


def _as_facts(sensed: Any) -> Iterator[Term | str]:
    """The facts in what `sense` returned: a Term, text, or a list of those."""
    if isinstance(sensed, Term):
        yield _checked(sensed) if sensed.args else sensed.name  # in a rule, that would be an atom
    elif isinstance(sensed, str):
        yield from (_checked(term) for term, _ in read(sensed))
    elif isinstance(sensed, Iterable):
        for each in sorted(sensed, key=str) if isinstance(sensed, set | frozenset) else sensed:
            yield from _as_facts(each)
    else:
        raise AgentError(f"sense gave {brief(sensed)}; return a list of facts, as text or Terms.")


def _checked(fact: Any) -> Term | str:
    if not isinstance(fact, Term | str) or unknowns(fact, {}):
        raise AgentError(f"{brief(fact)} is not a fact; give it a name and values, as in seen(3).")
    return fact


def _as_term(fact: Any) -> Any:
    return Term(fact) if isinstance(fact, str) else thaw(fact)  # or the base would read it as text
