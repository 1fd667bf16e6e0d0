"""A PyTorch network and its optimiser stay joined, wherever they are kept."""

import pytest

from peaslab.environments import Environment
from peaslab.experiments import compare, train

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow


class Hall(Environment):
    actions = (0, 1)

    def start(self):
        return 0

    def transition(self, state, action):
        return state + 1 if action else max(state - 1, 0)

    def reward(self, state, action, next_state):
        return -1

    def terminal(self, state):
        return state == 4


def program(own_optimiser):
    torch.manual_seed(0)
    net, inputs = torch.nn.Sequential(torch.nn.Linear(5, 2)), torch.eye(5)
    outside = torch.optim.Adam(net.parameters(), 0.3)

    class Learner:
        def __init__(self):
            self.own = own_optimiser and torch.optim.Adam(net.parameters(), 0.3)

        def act(self, state):
            return int(net(inputs[state]).argmax())

        def learn(self, state, action, reward, after, ended):
            target = reward + (0 if ended else net(inputs[after]).max().item())
            ((net(inputs[state])[action] - target) ** 2).backward()
            (optimiser := self.own or outside).step()
            optimiser.zero_grad()

    return net, Learner


def by_hand(learner, episodes):
    world, scores = Hall(), []
    for _ in range(episodes):
        state, score = 0, 0
        while score > -30 and state != 4:
            after = world.transition(state, action := learner.act(state))
            learner.learn(state, action, -1, after, after == 4)
            state, score = after, score - 1
        scores.append(score)
    return scores


@pytest.mark.parametrize("own_optimiser", [False, True])
@pytest.mark.parametrize("jobs", [1, 2])
def test_every_training_and_episode_learns_as_a_plain_loop_does(own_optimiser, jobs):
    right, kind = program(own_optimiser)
    curve = by_hand(kind(), 6)
    net, kind = program(own_optimiser)
    assert len(set(curve)) > 2
    for _ in range(2):
        scores = compare(Hall(), {"x": kind()}, 3, 30, jobs=jobs).frame.score
        assert scores.tolist() == curve[:1] * 3
        first = train(Hall(), kind(), 2, 30)
        assert train(Hall(), first.learner, 4, 30).curve.tolist() == curve[2:]
        assert train(Hall(), kind(), 6, 30).curve.tolist() == curve
        assert torch.equal(net[0].weight, right[0].weight)
