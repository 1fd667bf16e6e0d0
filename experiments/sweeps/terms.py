"""Scoring learners on the same terms.

A trained agent is scored with its exploring turned off. If that cannot be done for one learner, it
is done for none, or the table would show the cost of exploring as a difference in learning.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from peaslab.agents.core.contract import AgentStream, settle
from peaslab.agents.core.learner import can_stop_exploring
from peaslab.agents.core.wrappers import enter
from peaslab.agents.isolation.outside import quietly
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.agents.learning.adapters import as_agent
from peaslab.experiments.sweeps.cells import Cell
from peaslab.experiments.training import hooks_of
from peaslab.probability.streams import AGENT, episode_key

TRIES = 300  # enough to see an agent explore one time in fifty


def on_the_same_terms(cells: Sequence[Cell]) -> tuple[list[Cell], list[str]]:
    """The cells, and the names of the learners for whose sake they all go on exploring."""
    firsts = {cell.labels["agent"]: cell for cell in reversed(cells) if cell.trains}
    stuck = sorted(
        name
        for name, cell in firsts.items()
        if not can_stop_exploring(cell.agent) and _acts_at_random(cell)
    )
    if not stuck:
        return list(cells), []
    stepwise = (cell.trains and not hooks_of(cell.agent).has_fit() for cell in cells)
    return [replace(c, exploring=on) for c, on in zip(cells, stepwise, strict=True)], stuck


def _acts_at_random(cell: Cell) -> bool:
    """Whether fresh copies of the agent differ in their first action."""
    taken: list[Any] = []
    try:
        with quietly(), (snapshot := Snapshot(as_agent(cell.agent), cell.world)).copies() as fresh:
            for key in map(episode_key, range(TRIES)):
                agent, run, rng = fresh(key), cell.world.simulator(), AgentStream(key, AGENT)
                percept, _ = run.reset(0)
                agent = enter(agent, run.host(agent), cell.steps, rng, run.legal_actions)
                taken.append(settle(agent.act(percept), None, rng)[0])
                snapshot.put_back(everywhere=True, logs=False)
                if taken[-1] != taken[0]:
                    return True
    except Exception:  # its own cells will meet the fault, and report it
        return False
    return False
