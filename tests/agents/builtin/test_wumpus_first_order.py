"""Rules stated once, with quantifiers, prove just what the rules for each square do."""

from peaslab.agents import WumpusAgent
from peaslab.agents.builtin.wumpus_first_order import FirstOrderWumpusAgent
from peaslab.environments import WumpusWorld
from peaslab.experiments import simulate


def test_it_acts_as_the_propositional_agent_does():
    world, done = WumpusWorld.random(pit_chance=0.1), set()
    for seed in range(20):
        ours, theirs = (
            [step.action for step in simulate(world, agent, seed=seed).steps]
            for agent in (FirstOrderWumpusAgent(), WumpusAgent())
        )
        assert ours == theirs
        done.update(ours)
    assert done == set(world.actions)


def test_its_reason_is_a_proof_from_the_general_rules():
    episode = simulate(WumpusWorld(), FirstOrderWumpusAgent())
    reason = next(step.reason for step in episode.steps if step.reason.aim == "(2, 2) is safe")
    facts = list(map(str, reason.facts))
    assert facts[0].startswith("forall s, a, b, c, d") and "~Breezy([1, 2])" in facts
