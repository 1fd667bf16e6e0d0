"""A trained network as an agent: percept to features, features to outputs, outputs to an action."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from peaslab.agents.core.contract import PureAgent
from peaslab.agents.core.learner import Learner
from peaslab.agents.core.saved_tables import actions_by_plain_form
from peaslab.agents.learning.approximate.features import Features
from peaslab.common import AgentError, InputError, brief, progress
from peaslab.common.plain import from_plain, to_plain
from peaslab.common.text import listing
from peaslab.environments.core.peas import PEAS
from peaslab.environments.core.worlds import name_of


class Outputs(NamedTuple):
    """Why an action was taken: of the legal ones, it had the highest of these numbers."""

    meaning: str
    values: dict[Any, float]

    def __str__(self) -> str:
        ranked = sorted(self.values.items(), key=lambda pair: -pair[1])
        return f"{self.meaning}: " + listing(ranked, lambda pair: f"{pair[0]} {pair[1] + 0.0:.4g}")


class NetworkAgent(PureAgent):
    """Takes the legal action whose output is highest. The network has one for each action.

    `features` turns a percept into the network's inputs. With `rewards[i][j]`, the reward of action
    j when i is the right one, the outputs are read as probabilities and expected utility decides.

    `actions` lists the actions in the order of the outputs. `meaning` is what the agent's reason
    calls the outputs, and `name` is the agent's name in reports. `split` is the `split` of the
    `LabelledData` world that it was trained in. With it, the agent refuses to be tested on another
    split of the same data.

    >>> from peaslab.agents import NeuralNetwork
    >>> network = NeuralNetwork.from_weights([[[1], [0]]], [[0, 0.5]], "linear")
    >>> agent = NetworkAgent(network, ["water", "wait"], lambda soil: [soil == "dry"])
    >>> agent.act("dry"), str(agent.reason)
    ('water', 'outputs: water 1, wait 0.5')
    """

    generalises = True  # its file may be loaded into another map with the same sensors

    def __init__(
        self,
        network: Any,
        actions: Sequence[Any],
        features: Callable[[Any], Sequence[float]],
        *,
        rewards: Sequence[Sequence[float]] | None = None,
        meaning: str = "outputs",
        name: str = "",
        split: Sequence[str] | None = None,
    ) -> None:
        self.network, self.actions, self.features = network, tuple(actions), features
        self.meaning, self.name = meaning, name or type(self).__name__
        self.rewards = None if rewards is None else np.array(rewards, dtype=float)
        if self.rewards is not None:
            self.rewards.flags.writeable = False  # so that it is not copied for every episode
        self.peas, self.split = PEAS(actuators=self.actions), split
        if network.sizes[-1] != len(self.actions):
            raise InputError(
                f"The network has {network.sizes[-1]} outputs for {len(self.actions)} actions; "
                "give it one for each."
            )

    @classmethod
    def trained(cls, world: Any, network: Any, features: Any, name: str, meaning: str) -> Self:
        """The agent for a `network` that was trained in `world` on these `features`.

        `name` and `meaning` are as for the class.
        """
        split = getattr(world, "split", None)
        return cls(network, world.actions, features, meaning=meaning, name=name, split=split)

    def first_memory(self, world: Any, steps: int | None) -> None:
        if self.split and (here := getattr(world, "split", None)):
            if here[0] == self.split[0] and here[1] != self.split[1]:
                raise AgentError(
                    f"{self.name} was trained on another split of this data, so it has seen some "
                    "of these test rows; use the same test= and seed=, or train it again."
                )
            if hasattr(self.network, "foresee"):
                self.network.foresee(world)

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        inputs = self.features(memory)
        if len(inputs) != self.network.sizes[0]:
            raise AgentError(
                f"The network takes {self.network.sizes[0]} inputs, but features(percept) gave "
                f"{len(inputs)}: {brief(inputs)}."
            )
        outputs = self.network.activate(inputs)
        if not abs(sum(outputs)) < float("inf"):
            raise AgentError(f"The inputs {brief(inputs)} gave {brief(outputs)}; check features.")
        if self.rewards is not None:
            outputs = np.einsum("i,ij->j", outputs, self.rewards).tolist()
        legal = legal or self.actions
        values = dict(zip(self.actions, outputs, strict=True))
        if legal != self.actions:
            values = {action: values[action] for action in legal if action in values}
        return best_action(outputs, self.actions, legal), Outputs(self.meaning, values)

    def to_data(self) -> dict[str, Any]:
        """The agent as plain data, for a JSON file. It cannot hold a function or a model."""
        if not hasattr(self.network, "to_data"):
            raise InputError(
                f"{name_of(self.network)} is code, and an agent file holds only data; "
                "save the model with its own library, or train a network."
            )
        if not isinstance(self.features, Features) or self.features.extract is not None:
            raise InputError(
                "This agent's features are a function, and an agent file holds only data; "
                "put the function in the world's percept method, and train without features=."
            )
        return {
            "name": self.name,
            "evolved": hasattr(self.network, "shape"),
            "network": self.network.to_data(),
            "actions": to_plain(self.actions),
            "features": self.features.ranges,
            "rewards": None if self.rewards is None else self.rewards.tolist(),
            "meaning": self.meaning,
            "split": self.split,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any], world: Any) -> Self:
        """The agent whose `to_data` gave this `data`, with the actions of `world`."""
        from peaslab.agents.learning.networks.genome import Genome
        from peaslab.agents.learning.networks.multilayer import NeuralNetwork
        from peaslab.common.arrays import as_numbers, as_rows

        network = (Genome if data["evolved"] else NeuralNetwork).from_data(data["network"])
        known = actions_by_plain_form(world)
        actions = [known[action] for action in from_plain(data["actions"])]
        as_numbers(list(data["features"].values()), "features")
        if len(data["features"]) != network.sizes[0]:
            raise ValueError("the features do not match the network's inputs")
        rewards = data["rewards"]
        if rewards is not None:
            rewards = as_rows(rewards, len(actions), "rewards").reshape(len(actions), len(actions))
        return cls(
            network,
            actions,
            Features(data["features"]),
            rewards=None if rewards is None else rewards.tolist(),
            meaning=str(data["meaning"]),
            name=str(data["name"]),
            split=data["split"] and [str(data["split"][0]), str(data["split"][1])],
        )


class Trainee(Learner):
    """A learner that has nothing to act with until `train` has called its `fit`."""

    def act(self, percept: Any) -> Any:
        raise AgentError(
            f"{name_of(self)} must be trained before it can act; use train(world, agent).agent, "
            "or `peaslab train`."
        )


def counted(description: str, count: int, first: int = 0) -> Iterator[int]:
    """`range(first, count)`, with a progress bar if it is slow."""
    with progress(description, count - first) as advance:
        for number in range(first, count):
            yield number
            advance(1)


def best_action(outputs: list[float], actions: Sequence[Any], legal: Sequence[Any]) -> Any:
    """The legal action with the highest output. The first wins a tie."""
    action = actions[outputs.index(max(outputs))]
    if action in legal:
        return action
    allowed = [i for i, action in enumerate(actions) if action in legal]
    if not allowed:
        raise AgentError(
            f"The network has no output for any of {listing(legal)}; add those to the agent's "
            "actions."
        )
    return actions[max(allowed, key=outputs.__getitem__)]
