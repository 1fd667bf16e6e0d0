from types import SimpleNamespace

import pytest

from peaslab.probability import Stream

TABLE = {("A", "left"): 2, ("B", "left"): -4, ("B", "right"): 10}


def learner(student, **options):
    agent = student.QLearner(**options)
    agent.begin(SimpleNamespace(actions=("left", "right"), discount=0.9), 100, Stream(0))
    agent.q.update(TABLE)
    return agent


@pytest.mark.parametrize(
    ("ending", "right"), [("goes on", 4), ("ends", 1.75)], ids=["goes on", "ends"]
)
@pytest.mark.points(1.5)
def test_one_update_where_the_episode(student, ending, right):
    agent, step = learner(student, alpha=0.25, epsilon=1), ("A", "left", 1, "B", ending == "ends")
    agent.learn(*step)
    assert agent.q["A", "left"] == pytest.approx(right), (
        f"After learn{step}, q['A', 'left'] is {agent.q['A', 'left']}, but should be {right}.\n"
        f"alpha was 0.25, the discount 0.9, and q {TABLE}."
    )


def test_it_explores_as_often_as_epsilon_says(student):
    agent = learner(student, epsilon=0.4)
    worse = [agent.act("B") for _ in range(2000)].count("left")
    assert 320 < worse < 480, (
        f"With epsilon 0.4, it took the worse of two actions {worse} times in 2,000, not about 400."
    )
