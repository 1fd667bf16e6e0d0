import pickle
import random
import runpy
from pathlib import Path

import networkx as nx
import pytest

from peaslab.agents.builtin.vacuum_logic import logic_vacuum
from peaslab.agents.knowledge.agent import KnowledgeBasedAgent
from peaslab.common import AgentError, InputError
from peaslab.environments import ParkingLot, VacuumWorld
from peaslab.experiments import evaluate, optimum, simulate, verify
from peaslab.experiments.running.loop import runner
from peaslab.logic import KnowledgeBase, Term

PERMITS = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "permits.py"))
Garage, Visit, driver = PERMITS["Garage"], PERMITS["Visit"], PERMITS["driver"]


def choices(agent, percepts):
    return [agent.act(percept) for percept in percepts]


@pytest.mark.parametrize(("move_cost", "best"), [(0, 1999.25), (1, 1998.25)])
def test_the_logic_vacuum_gets_the_best_possible_score(move_cost, best):
    world = VacuumWorld(move_cost=move_cost)
    assert evaluate(world, logic_vacuum(world), steps=1000).score == pytest.approx(best)


@pytest.mark.parametrize(
    "floor", [(3, 4), "..#..\n..#..\n.....", nx.Graph([(1, 1), (1, 2), (1, 3), (3, 4), (3, 5)])]
)
def test_the_logic_vacuum_cleans_any_floor_and_then_rests(floor):
    world = VacuumWorld(floor, dirt=1)
    for seed in range(2):
        episode = simulate(world, logic_vacuum(world), steps=45, seed=seed)
        assert not episode.last_state.dirt and episode.steps[-1].action == "NoOp"


def test_the_logic_vacuum_goes_round_again_if_dirt_returns():
    world = VacuumWorld(dirt_return=0.1)
    late = simulate(world, logic_vacuum(world), steps=200).steps[100:]
    assert {step.state.location for step in late if step.action == "Suck"} == {"A", "B"}


def test_the_driver_is_never_fined_and_takes_the_first_bay_allowed():
    def fined(state):
        return state.parked and state.bay not in Garage.allowed[state.permit]

    assert verify(Garage(), driver, never=fined).holds
    assert not verify(Garage(), PERMITS["first_free_bay"], never=fined).holds
    assert evaluate(Garage(), driver).score == pytest.approx(optimum(Garage()).score)


def test_the_reason_is_the_proof_and_changing_a_rule_changes_the_action():
    start = Visit("manager", taken=(2, 6))
    parked = simulate(Garage(), driver, start=start).steps[-1]
    assert parked.state.bay == 3 and parked.reason.conclusion == "action(park)"
    assert {"prime(3)", "permit(manager)"} <= {node.conclusion for node in parked.reason.nodes()}
    kb = driver.kb.copy()
    kb.retract("reserved(Bay, disabled) :- member(Bay, [1, 4])")
    assert simulate(Garage(), KnowledgeBasedAgent(kb), start=start).last_state.bay == 1


def test_a_percept_holds_for_one_step_and_the_users_base_is_left_alone():
    kb = KnowledgeBase.from_text(
        "percept(b).  action(seen) :- percept(a).  action(X) :- percept(X)."
    )
    before = kb.copy()
    assert choices(KnowledgeBasedAgent(kb), "abca") == ["seen", "b", "b", "seen"]
    assert kb == before


def test_it_remembers_and_forgets_by_rule():
    agent = KnowledgeBasedAgent(r"""
        :- dynamic last/1, warned/0.
        action(flee) :- warned.
        action(X) :- last(X).
        action(wait).
        remember(last(X)) :- percept(X).
        remember(warned) :- did(danger).
        forget(last(_)).
        forget(warned) :- did(flee).
    """)
    seen = ["a", "danger", "b", "c", "d"]
    assert choices(agent, seen) == ["wait", "a", "danger", "flee", "c"]


def test_nothing_carries_over_from_one_episode_to_the_next():
    world = VacuumWorld((3, 3))
    with runner(world, logic_vacuum(world), 20) as run:
        scores = [run(0, number).score for number in range(3)]
    assert scores == [simulate(world, logic_vacuum(world), 20, episode=n).score for n in range(3)]


def test_a_python_predicate_is_asked_afresh_every_time():
    kb = KnowledgeBase.from_text("action('NoOp') :- heads.  action('Suck').")
    kb.define("heads", lambda: random.random() < 0.5)
    episode = simulate(VacuumWorld(dirt=0), KnowledgeBasedAgent(kb), steps=40)
    assert {step.action for step in episode.steps[2:]} == {"NoOp", "Suck"}


def test_sense_may_give_text_or_terms_and_a_percept_is_never_read_as_rules():
    rules = "action(X) :- heard(X)."
    assert KnowledgeBasedAgent(rules, lambda word: f"heard({word})").act("go") == "go"
    assert KnowledgeBasedAgent(rules, lambda word: [Term("heard", [word])]).act(1) == 1
    assert choices(KnowledgeBasedAgent(rules), [{"heard": "a). b(c"}]) == ["a). b(c"]


def test_nested_percepts_become_facts():
    rules = "action(Way) :- bearing(Ways), member(Way, Ways), \\+ around(Way, car)."
    assert simulate(ParkingLot("*#\n.@"), KnowledgeBasedAgent(rules)).score == 499


@pytest.mark.parametrize(
    ("rules", "sense", "error", "message"),
    [
        ("action('Suck') :- dirty.", None, AgentError, "can prove no action.* from location"),
        ("action(suck).", None, AgentError, "did you mean 'Suck'"),
        ("action('Suck') :- dirt.", None, InputError, "dirty"),
        ("action('Suck') :- breeze.", None, InputError, "breeze"),
        ("action('Suck').", lambda percept: None, AgentError, "sense gave None"),
        ("action('Suck'). remember(3).", None, AgentError, "3 is not a fact"),
        ("action('Suck'). remember(seen(_)).", None, AgentError, "is not a fact"),
        (["action('Suck')."], None, InputError, "give a KnowledgeBase"),
    ],
)
def test_a_mistake_in_the_rules_is_named(rules, sense, error, message):
    with pytest.raises(error, match=message):
        simulate(VacuumWorld(dirt=0), KnowledgeBasedAgent(rules, sense), steps=2)


def test_memory_keeps_the_order_that_a_plain_list_would():
    rules = """:- dynamic a/1, b/1.
        remember(a(X)) :- percept(add(X)).   remember(b(X)) :- percept(add(X)), X > 3.
        forget(a(X)) :- percept(drop(X)).    forget(b(_)) :- percept(drop(0)).
        forget(_) :- percept(drop(7)).       action(L) :- findall(X, (a(X); b(X)), L)."""
    rng, agent, facts = random.Random(0), KnowledgeBasedAgent(rules), []
    for _ in range(400):
        verb, n = rng.choice(["add", "add", "drop"]), rng.randrange(8)
        assert agent.act(Term(verb, [n])) == tuple(x for p in "ab" for q, x in facts if q == p)
        memory = agent.memory
        assert pickle.loads(pickle.dumps(memory)) in {memory}
        if verb == "add":
            facts = list(dict.fromkeys([*facts, ("a", n), *[("b", n)] * (n > 3)]))
        else:
            facts = [f for f in facts if f != ("a", n) and n != 7 and (f[0], n) != ("b", 0)]


def test_a_step_asks_only_about_the_facts_that_a_pattern_could_forget(monkeypatch):
    rules = """remember(seen(X)) :- percept(X).  remember(at(X)) :- percept(X).
        forget(at(_)).  action(go)."""
    agent, asked, holds = KnowledgeBasedAgent(rules), [], KnowledgeBase.holds
    monkeypatch.setattr(KnowledgeBase, "holds", lambda kb, q: asked.append(q) or holds(kb, q))
    choices(agent, range(200))
    assert len(asked) < 200 and str(agent.belief).endswith("seen(197), seen(198), at(198)")
