"""A beginner's mistakes, and what is said about each."""

import re

import pytest

from peaslab.agents.search import search
from peaslab.common import NoPlanError, PeaslabError
from peaslab.environments import ActionSchema, PlanningWorld

TEA = """(define (domain tea)
  (:types place item - object cup - item)
  (:predicates (in ?p - place) (holding ?i - item) (free) (kettle ?p - place) (full ?c - cup))
  (:action move :parameters (?a ?b - place)
    :precondition (in ?a)
    :effect (and (in ?b) (not (in ?a))))
  (:action pick :parameters (?i - item) :precondition (free)
    :effect (and (holding ?i) (not (free))))
  (:action fill :parameters (?c - cup ?p - place)
    :precondition (and (holding ?c) (in ?p) (kettle ?p))
    :effect (full ?c)))
(define (problem one) (:domain tea)
  (:objects kitchen office - place mug - cup)
  (:init (in office) (free) (kettle kitchen))
  (:goal (full mug)))"""


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("(in office) (free)", "(in office)", "(pick mug) needs (free); no action gives (free)."),
        ("(kettle kitchen)", "", "(fill mug kitchen) needs (kettle kitchen); no action gives"),
        ("mug - cup", "mug", "fill cannot give (full mug), as mug is not of the type cup."),
        ("object cup - item", "object cup", "as mug is not of the type item."),
        ("(in ?a)\n", "(in ?a))\n", "line 6: there is a ) too many before this :effect"),
        ("(in ?a))))", "(in ?a)))))", "line 7: there is a ) too many before this (:action"),
        ("(in ?a)\n", "(in a)\n", "line 5: there is no object a; for the variable, write ?a"),
        ("(in ?a)\n", "(!= ?a ?b)\n", "write (not (= ?x ?y))"),
        ("?a ?b -", "?a, ?b -", "line 4: PDDL has no commas"),
        ("?a ?b -", "?a ?b-", "put a space before the -"),
    ],
)
def test_the_message_names_the_cause(right, wrong, said):
    with pytest.raises(PeaslabError, match=re.escape(said)):
        search(PlanningWorld.from_text(TEA.replace(right, wrong, 1)))


def test_an_unlikely_effect_is_not_called_impossible(peaslab, tmp_path):
    file = tmp_path / "tea.pddl"
    file.write_text(TEA.replace(":effect (full ?c)", ":effect (probabilistic 0.3 (full ?c))"))
    with pytest.raises(NoPlanError, match="lucky=True"):
        search(PlanningWorld.from_file(file))
    assert "(fill mug kitchen)\n; cost = 3" in peaslab("plan", file).out


def test_a_misspelt_delete_is_noted(caplog):
    PlanningWorld([ActionSchema("Go(a, b)", "At(a)", "At(b) & ~Att(a)")], "At(Home)", "At(Shop)")
    assert "Att is deleted, but is never true (did you mean 'At'?)" in caplog.text
