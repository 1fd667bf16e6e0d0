"""An agent's rules may be any Prolog file. What they assert is part of the agent's memory."""

import pytest

from peaslab.agents import KnowledgeBasedAgent
from peaslab.environments import VacuumWorld
from peaslab.experiments import evaluate, simulate

COUNTER = """
    :- dynamic count/1.
    count(0).
    action(say(M, New)) :-
        retract(count(N)), M is N + 1, assertz(count(M)), percept(P),
        ( catch(seen(P), _, fail) -> New = no ; New = yes, assertz(seen(P)) ), write(M), !.
"""


@pytest.mark.parametrize("form", [str, lambda path: path])
def test_a_file_with_cuts_and_assert_drives_an_agent(form, tmp_path, capsys):
    (path := tmp_path / "my rules.pl").write_text(COUNTER)
    agent = KnowledgeBasedAgent(form(path))
    assert [agent.act(percept).args for percept in "aba"] == [(1, "yes"), (2, "yes"), (3, "no")]
    assert agent.reason.conclusion == "action(say(3, no))"
    assert capsys.readouterr().out == "123"
    assert list(agent.kb.ask("count(N)")) == [{"N": 0}]


def test_an_earlier_memory_does_not_see_later_assertions():
    agent = KnowledgeBasedAgent(COUNTER)
    agent.act("a")
    first = agent.memory
    agent.act("b"), agent.act("c")
    assert agent.decide(first, ())[0].args == (1, "yes")


def test_rules_that_assert_are_scored_exactly_like_rules_that_remember():
    cleaning = "action('Suck') :- dirty, !. "
    asserting = """:- dynamic went/0.
        action('Left') :- retract(went), !.  action('Right') :- assertz(went)."""
    remembering = """:- dynamic went/0.  action('Left') :- went, !.  action('Right').
        remember(went) :- did('Right').  forget(went) :- did('Left')."""
    one, other = (KnowledgeBasedAgent(cleaning + rules) for rules in (asserting, remembering))
    world = VacuumWorld()
    assert evaluate(world, one, steps=8).score == evaluate(world, other, steps=8).score
    for seed in range(3):
        runs = [simulate(world, agent, steps=8, seed=seed).steps for agent in (one, other)]
        assert [step.action for step in runs[0]] == [step.action for step in runs[1]]
