import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import confusion_matrix, precision_score, recall_score
from sklearn.svm import SVC

from peaslab.agents import (
    ClassifierAgent,
    NeuralNetwork,
    Perceptron,
    UtilityBasedAgent,
    load_agent,
)
from peaslab.common import AgentError
from peaslab.environments import LabelledData, Pet
from peaslab.experiments import confusion, evaluate, simulate, train

RNG = np.random.default_rng(0)
ILL = RNG.random(300) < 0.35
INPUTS, LABELS = RNG.normal(size=(300, 3)) + ILL[:, None], np.where(ILL, "ill", "well")
WORLD = LabelledData(INPUTS, LABELS)
COSTLY = LabelledData(INPUTS, LABELS, costs={("ill", "well"): 9})


@pytest.mark.parametrize("make", [LogisticRegression, SVC])
def test_a_model_is_an_agent_and_scores_as_scikit_learn_says(make):
    model, truth = make(), WORLD.testing.labels
    found = confusion(WORLD, model)
    said = make().fit(*WORLD.training).predict(WORLD.testing.inputs)
    assert found.counts == confusion_matrix(truth, said).tolist()
    assert found.recall("ill") == recall_score(truth, said, pos_label="ill")
    assert found.precision("ill") == precision_score(truth, said, pos_label="ill")
    assert evaluate(WORLD, model).score == pytest.approx(found.accuracy - 1)
    assert not hasattr(model, "classes_")  # the caller's model is left alone


def test_costs_move_the_threshold_to_where_expected_utilities_are_equal():
    chances = LogisticRegression().fit(*COSTLY.training).predict_proba(COSTLY.testing.inputs)
    said = np.where(chances[:, 0] > 1 / (1 + 9), "ill", "well")
    weighed = confusion(COSTLY, LogisticRegression())
    assert weighed.counts == confusion_matrix(COSTLY.testing.labels, said).tolist()
    blind = confusion(COSTLY, ClassifierAgent(LogisticRegression(), weigh_costs=False))
    assert weighed.score > blind.score and weighed.accuracy < blind.accuracy


def test_a_swapped_measure_is_what_gets_weighed():
    world = WORLD.with_performance(lambda case: case.answer == "ill")
    assert confusion(world, LogisticRegression()).score == 1


def test_a_model_fitted_on_everything_is_fitted_again_without_the_test_rows():
    cheat = RandomForestClassifier(5, bootstrap=False).fit(INPUTS, LABELS)
    found = confusion(WORLD, cheat)
    assert found.accuracy < 0.95
    assert confusion(WORLD, cheat) == found  # though the forest has no seed of its own


@pytest.mark.parametrize(
    "model", [None, Perceptron(3, 2), NeuralNetwork([3, 1]), NeuralNetwork([3, 4, 2], "tanh")]
)
def test_our_own_networks_classify_and_save(model, tmp_path):
    training = train(WORLD, ClassifierAgent(model), 20)
    training.save(tmp_path / "a.json")
    found = confusion(WORLD, load_agent(tmp_path / "a.json", WORLD))
    assert found == confusion(WORLD, training.agent) and found.accuracy > 0.7
    other_split = LabelledData(INPUTS, LABELS, seed=1)
    with pytest.raises(AgentError, match="another split"):
        confusion(other_split, load_agent(tmp_path / "a.json", other_split))


def test_images_reach_a_model_flat_or_whole():
    class Brightness:
        def fit(self, images, labels):
            assert images.shape[1:] == (2, 3)

        def predict(self, images):
            return 1 * (images.mean(axis=(1, 2)) > 0.5)

    labels = np.arange(40) % 2
    world = LabelledData(RNG.normal(0, 0.1, (40, 2, 3)) + labels[:, None, None], labels)
    for agent in (ClassifierAgent(Brightness(), flatten=False), ClassifierAgent(), SVC()):
        assert confusion(world, agent).accuracy == 1


@pytest.mark.parametrize(
    ("world", "agent", "message"),
    [
        (WORLD, UtilityBasedAgent(), "hold the answers"),
        (Pet(), SVC(), "ImitationAgent"),
        (WORLD, NeuralNetwork([5, 2]), "3 inputs and 2 outputs"),
        (LabelledData(INPUTS, 1 * ILL), LinearRegression(), "not a regressor"),
    ],
)
def test_misfits_are_refused(world, agent, message):
    with pytest.raises(AgentError, match=message):
        simulate(world, agent)
