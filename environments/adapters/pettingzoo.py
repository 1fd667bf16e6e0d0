"""A many-agent world as a PettingZoo environment, with its parallel or its turn-by-turn API."""

import copy
import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from peaslab.common import AgentError, InputError, brief
from peaslab.common.checks import require_counts
from peaslab.environments.adapters.spaces import SAMPLED_STEPS, Vectors
from peaslab.environments.adapters.to_gymnasium import RENDER_MODES, rendered, require_render_mode
from peaslab.environments.core.many_agents import ManyAgentWorld, Round
from peaslab.environments.core.worlds import name_of, require_world
from peaslab.probability.streams import AGENT, Stream, episode_key

Flags = dict[Any, bool]


class Bridge:
    """What the two APIs share. Action i is `world.actions[i]`, and agents are the players."""

    def __init__(self, world: ManyAgentWorld, steps: int | None, render_mode: str | None) -> None:
        # A world that holds its own state cannot serve two environments at once.
        self.world = copy.deepcopy(world) if world.crowd() is world else world
        self.step_limit, self.render_mode = steps, render_mode
        percepts, all_act = _random_play(self.world)
        # PettingZoo's aec_to_parallel needs every agent to act, in order, in every round.
        self.metadata = {
            "name": name_of(world),
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": all_act,
        }
        if world.players:
            self.possible_agents = list(world.players)
        self.encoder = Vectors(map(world.features, percepts))
        self.run = self.world.crowd()
        self.run.limit = steps
        self.spaces: dict[Any, tuple[Any, Any]] = {}
        self.run_seed: int | None = None
        self.agents: list[Any] = []

    def observation_space(self, agent: Any) -> Any:
        return self._spaces(agent)[0]

    def action_space(self, agent: Any) -> Any:
        return self._spaces(agent)[1]

    def observe(self, agent: Any) -> dict[str, Any]:
        """The percept as a vector, and a mask that is all 0 for a player who is not acting."""
        if agent not in self.gone:  # one that has gone keeps its last observation
            self.seen[agent] = self.encoder.encode(self.world.features(self.run.percept(agent)))
        legal = self.run.legal_actions(agent) if agent in self.acting else ()
        mask = np.array([action in legal for action in self.world.actions], dtype=np.int8)
        nothing = self.encoder.encode(())
        return {"observation": self.seen.get(agent, nothing), "action_mask": mask}

    def render(self) -> str | None:
        if self.render_mode is None or self.run_seed is None:
            return None
        return rendered(self.world, self.run.state, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _spaces(self, agent: Any) -> tuple[Any, Any]:
        if agent not in self.spaces:
            count = len(self.world.actions)
            mask = spaces.Box(0, 1, (count,), np.int8)
            seen = spaces.Dict({"observation": self.encoder.space, "action_mask": mask})
            self.spaces[agent] = seen, spaces.Discrete(count)
        return self.spaces[agent]

    def _begin(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        """Seed s starts the episode of `simulate(..., seed=s)`; later resets give the next ones."""
        if seed is not None or self.run_seed is None:
            self.run_seed, self.episode = secrets.randbits(63) if seed is None else seed, -1
        self.episode, self.rounds = self.episode + 1, 0
        key = episode_key(self.run_seed, self.episode)
        self.gone: set[Any] = set()
        self.seen: dict[Any, Any] = {}
        self.agents = []
        self._take_in(self.run.reset(key, (options or {}).get("start")))
        self.agents = [agent for agent in self.agents if agent not in self.gone]

    def _action(self, agent: Any, number: Any) -> tuple[Any, bool]:
        """As for Gymnasium, the first legal action stands in for one that ignores the mask."""
        if number not in self.action_space(agent):
            top = len(self.world.actions) - 1
            raise AgentError(f"{agent} needs an action from 0 to {top}, not {brief(number)}.")
        wanted, legal = self.world.actions[int(number)], self.run.legal_actions(agent)
        return (wanted, False) if wanted in legal else (legal[0], True)

    def _play(self, actions: list[Any]) -> tuple[dict[Any, float], Flags, Flags]:
        """One round: each agent's reward, and whether it is terminated or truncated."""
        news = self.run.step(actions)
        self.rounds += 1
        self._take_in(news)
        over, late = self.run.finished(), self._is_late()
        ended = {agent: over or agent in self.gone for agent in self.agents}
        rewards = {agent: float(news.rewards.get(agent, 0)) for agent in self.agents}
        return rewards, ended, {agent: late and not ended[agent] for agent in self.agents}

    def _is_late(self) -> bool:
        time = self.rounds if self.run.time is None else self.run.time
        return self.step_limit is not None and time >= self.step_limit

    def _take_in(self, news: Round) -> None:
        self.agents = [*self.agents, *news.joined]
        self.gone.update(news.left)
        self.acting = set(self.run.acting)
        if self.render_mode == "human":
            self.render()


class ParallelWorld(Bridge, ParallelEnv):  # type: ignore[misc]
    """Every agent sends an action at each step. Those of players not acting are ignored."""

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        self._begin(seed, options)
        self.passing: dict[Any, tuple[bool, bool]] = {}
        return {agent: self.observe(agent) for agent in self.agents}, {a: {} for a in self.agents}

    def step(self, actions: Mapping[Any, Any]) -> tuple[Any, ...]:
        if not self.agents:
            raise InputError("No agent is left in this episode; call reset().")
        before, chosen = set(self.agents), {}
        if before == set(self.passing) and (self.run.finished() or self._is_late()):
            rewards, ended, cut = dict.fromkeys(self.agents, 0.0), Flags(), Flags()
        else:
            chosen = {agent: self._action(agent, actions.get(agent)) for agent in self.run.acting}
            rewards, ended, cut = self._play([action for action, _ in chosen.values()])
        # PettingZoo's parallel_to_aec needs an agent to be present for a step before it ends. So
        # one that ends in the round of its arrival, as a car that is turned away does, passes
        # through one more step.
        for agent, (was_ended, was_cut) in self.passing.items():
            ended[agent], cut[agent] = was_ended, was_cut
        new = [agent for agent in self.agents if agent not in before]
        self.passing = {a: (ended[a], cut[a]) for a in new if ended[a] or cut[a]}
        for agent in self.passing:
            ended[agent] = cut[agent] = False
        observations = {agent: self.observe(agent) for agent in self.agents}
        infos = {agent: {"illegal": agent in chosen and chosen[agent][1]} for agent in self.agents}
        self.agents = [agent for agent in self.agents if not (ended[agent] or cut[agent])]
        return observations, rewards, ended, cut, infos


class TurnByTurnWorld(Bridge, AECEnv):  # type: ignore[misc]
    """Agents act one at a time. In a simultaneous round, nothing moves until all have chosen."""

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._begin(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, not self.run.acting)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[Any, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.chosen: list[Any] = []
        self._list_finished()

    def step(self, action: Any) -> None:
        if not self.agents:
            raise InputError("No agent is left in this episode; call reset().")
        agent = self.agent_selection
        if not self.chosen or self.finished:  # the last round's rewards have been handed out
            self.rewards = dict.fromkeys(self.agents, 0.0)
        if self.finished:
            if action is not None:
                raise AgentError(f"{agent} has finished; step with None, not {brief(action)}.")
            self.agents.remove(self.finished.pop())
            for table in self.rewards, self._cumulative_rewards, self.infos:
                del table[agent]
            del self.terminations[agent], self.truncations[agent]
            self._select()
            return

        chosen, illegal = self._action(agent, action)
        self.chosen.append(chosen)
        self._cumulative_rewards[agent], self.infos[agent] = 0.0, {"illegal": illegal}
        if len(self.chosen) < len(self.run.acting):
            self._select()
            return
        self.rewards, self.terminations, self.truncations = self._play(self.chosen)
        self.chosen = []
        for player, reward in self.rewards.items():
            self._cumulative_rewards[player] = self._cumulative_rewards.get(player, 0.0) + reward
            self.infos.setdefault(player, {})
        self._list_finished()

    def _list_finished(self) -> None:
        """Each of these is selected once more, to collect its last reward, before play goes on."""
        ended, cut = self.terminations, self.truncations
        self.finished = [agent for agent in reversed(self.agents) if ended[agent] or cut[agent]]
        self._select()

    def _select(self) -> None:
        if self.finished:
            self.agent_selection = self.finished[-1]
        elif self.agents:
            self.agent_selection = self.run.acting[len(self.chosen)]


def to_pettingzoo(
    world: Any, steps: int | None = 1000, *, api: str = "aec", render_mode: str | None = None
) -> Any:
    """The world with PettingZoo's "aec" or "parallel" API. It truncates after `steps` rounds.

    `render_mode` is "ansi", "human" or None.
    """
    require_world(world)
    if world.single_agent:
        raise InputError(f"{name_of(world)} has one agent; use to_gymnasium for it.")
    if steps is not None:
        require_counts(steps=steps)
    if api not in ("aec", "parallel"):
        raise InputError(f'api must be "aec" or "parallel", not {brief(api)}.')
    require_render_mode(render_mode)
    return (TurnByTurnWorld if api == "aec" else ParallelWorld)(world, steps, render_mode)


def _random_play(world: ManyAgentWorld) -> tuple[list[Any], bool]:
    """What acting players sense in a fixed random play, and whether all present always acted."""
    run, rng, count = world.crowd(), Stream(0, AGENT), 0
    percepts: list[Any] = []
    present: list[Any] = []
    all_act = True
    news = run.reset(0)
    while count < SAMPLED_STEPS:
        percepts += run.percepts()
        count += len(run.acting) or 1
        left = set(news.left)
        present = [player for player in (*present, *news.joined) if player not in left]
        if run.acting:
            all_act = all_act and list(run.acting) == present
            news = run.step([rng.choice(run.legal_actions(player)) for player in run.acting])
        else:
            news, present = run.reset(count), []
    return percepts, all_act
