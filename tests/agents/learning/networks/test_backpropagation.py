import pickle

import numpy as np
import pytest
from sklearn.neural_network import MLPRegressor

from peaslab.agents import DivergedError, MinMax, NeuralNetwork, Perceptron, activation
from peaslab.agents.learning.networks.activations import ACTIVATIONS
from peaslab.common import InputError

CORNERS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
DRIVES = MinMax(0, [120, 10, 360, 400_000])(
    [[65, 5, 180, 80000], [120, 1, 72, 110000], [8, 6, 288, 50000], [50, 2, 324, 1600],
     [25, 9, 36, 160000], [80, 3, 120, 6000], [40, 3, 360, 400000]]
)  # fmt: skip
COLLIDED = [0, 1, 0, 1, 0, 1, 0]


def test_the_neuron_chain_gives_its_published_outputs():
    first = NeuralNetwork.from_weights([0.2, 0.3], [0.4, 0.8])
    assert first.predict([8, 2]).ravel() == pytest.approx([0.7434998135, 0.7324311338], abs=1e-10)
    trained = NeuralNetwork.from_weights([4.80, 7.66], [-26.61, -3.75])
    assert trained.predict([8, 2]).ravel() == pytest.approx([0.98035, 0.02298], abs=5e-6)


def test_the_collision_network_gives_its_published_outputs():
    hidden = [[3.35, -5.82, 0.85, -4.35], [-3.94, 4.88, -1.83, 4.21], [2.43, -4.35, 0.36, -2.97],
              [-0.58, 1.30, 0.31, 1.40], [-3.34, 4.40, -0.75, 3.89]]  # fmt: skip
    outputs = NeuralNetwork.from_weights([hidden, [8.45, -6.96, 6.28, -1.36, -6.10]]).predict(
        DRIVES
    )
    assert outputs[:2, 0] == pytest.approx([0.00213, 0.99996], abs=5e-6)
    assert outputs.round().ravel().tolist() == COLLIDED


@pytest.mark.parametrize("seed", range(3))
def test_both_are_learned_from_scratch(seed):
    chain = NeuralNetwork([1, 1, 1], seed=seed).fit([8, 2], [1, 0], epochs=2000, rate=0.5)
    assert chain.predict([8, 2]).ravel() == pytest.approx([1, 0], abs=0.05)
    collision = NeuralNetwork([4, 5, 1], bias=False, seed=seed).fit(DRIVES, COLLIDED, rate=2)
    assert collision.predict(DRIVES).ravel() == pytest.approx(COLLIDED, abs=0.05)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("name", [name for name in ACTIVATIONS if name != "step"])
def test_gradients_match_finite_differences(name, bias):
    rng = np.random.default_rng(0)
    network = NeuralNetwork([3, 4, 3, 2], "tanh" if name == "softmax" else name, name, bias=bias)
    inputs, targets = 3 * rng.normal(size=(20, 3)), rng.dirichlet([1, 1], 20)
    for parameter in network.parameters():
        parameter += rng.normal(0, 0.2, parameter.shape)
    gradients = network.gradients(inputs, targets)
    for parameter, gradient in zip(network.parameters(), gradients, strict=True):
        assert np.any(gradient)
        for place in np.ndindex(parameter.shape):
            losses, before = [], parameter[place].copy()
            for nudge in (1e-6, -1e-6, 0):
                parameter[place] = before + nudge
                losses.append(network.loss(inputs, targets))
            slope = (losses[0] - losses[1]) / 2e-6
            assert gradient[place] == pytest.approx(slope, rel=1e-5, abs=1e-7)


def test_activations_have_their_textbook_values():
    z = [-2, 0.5, 2]
    assert activation("step")(z).tolist() == [0, 1, 1]
    assert activation("relu")(z).tolist() == [0, 0.5, 2]
    assert activation("Thresholded ReLU")(z).tolist() == [0, 0, 2]
    assert activation("gaussian")(z) == pytest.approx(np.exp([-4, -0.25, -4]))
    assert activation("sigmoid")([-1e9, 1e9]) == pytest.approx([0, 1])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_momentum_descent_follows_scikit_learn_step_for_step():
    rng = np.random.default_rng(1)
    inputs, targets = rng.normal(size=(10, 3)), rng.normal(size=(10, 1))
    options = {"activation": "tanh", "solver": "sgd", "alpha": 0, "nesterovs_momentum": False}
    start = MLPRegressor(hidden_layer_sizes=[4], random_state=0, **options)
    start.set_params(learning_rate_init=1e-300, max_iter=1).fit(inputs, targets.ravel())
    ours = NeuralNetwork.from_weights(
        [w.T for w in start.coefs_], start.intercepts_, "tanh", "linear"
    )
    theirs = start.set_params(learning_rate_init=0.05, max_iter=8).fit(inputs, targets.ravel())
    ours.fit(inputs, targets, epochs=8, rate=0.05, momentum=0.9)
    assert ours.predict(inputs).ravel() == pytest.approx(theirs.predict(inputs))


def test_a_perceptron_learns_and_or_but_xor_needs_a_hidden_layer():
    both = [[0, 0], [0, 1], [0, 1], [1, 1]]
    assert Perceptron(2, 2).fit(CORNERS, both).predict(CORNERS).tolist() == both
    assert not Perceptron(2).fit(CORNERS, XOR, epochs=300).converged
    for batch in (None, 1):
        network = NeuralNetwork([2, 6, 1]).fit(CORNERS, XOR, 500, rate=1, batch=batch)
        assert network.predict(CORNERS).round().ravel().tolist() == XOR


def test_the_worked_example_shows_the_step_that_training_takes():
    network = NeuralNetwork([2, 2, 2, 2], "parametric-relu", "softmax", seed=3)
    lines = network.explain([0.5, -1], [0, 1], rate=0.3).partition("Update")[2].splitlines()[1:]
    network.fit([0.5, -1], [0, 1], epochs=1, rate=0.3)
    shown = sorted(float(line.rpartition("= ")[2]) for line in lines)
    taken = sorted(np.concatenate([each.ravel() for each in network.parameters()]))
    assert shown == pytest.approx(taken, rel=1e-5)


def test_divergence_is_an_error_and_leaves_the_weights_as_they_were():
    network = NeuralNetwork([1, 4, 1], "linear")
    before = network.to_data()
    with pytest.raises(DivergedError, match="rate below 5"):
        network.fit([100, 200], [1, 2], rate=5)
    assert network.to_data() == before


def test_a_network_survives_pickling_and_plain_data():
    network = NeuralNetwork([2, 3, 1], "parametric-relu").fit(CORNERS, XOR, 20)
    for twin in (pickle.loads(pickle.dumps(network)), NeuralNetwork.from_data(network.to_data())):
        assert twin.predict(CORNERS).tolist() == network.predict(CORNERS).tolist()


def test_scaling_can_be_undone_and_spares_a_constant_column():
    rows = [[1, 7], [3, 7]]
    scale = MinMax.fit(rows)
    assert scale(rows).tolist() == [[0, 0], [1, 0]]
    assert scale.undo(scale(rows)).tolist() == rows


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda n: n.predict([1, 2, 3]), r"shape \(3,\); give rows of 2"),
        (lambda n: n.predict([[1, 2], [3]]), "rows of one length"),
        (lambda n: n.predict([[1, 2], [3, None]]), r"inputs\[1\]\[1\] is missing"),
        (lambda n: n.fit(CORNERS, [0, 1, 1]), "4 rows of inputs but 3 targets"),
        (lambda n: n.fit(CORNERS, [0, 1, 1, np.inf]), r"targets\[3\] is infinite"),
        (lambda n: n.fit(CORNERS, XOR, momentum=1), "momentum"),
        (lambda n: NeuralNetwork([2, 1], "step").fit(CORNERS, XOR), "Perceptron"),
        (lambda n: NeuralNetwork([2, 1], "sigmod"), "did you mean 'sigmoid'"),
        (lambda n: NeuralNetwork([10**5, 10**5]), "smaller layers"),
        (lambda n: NeuralNetwork.from_weights([[[1, 2]], [[1, 2]]]), r"weights\[1\]"),
        (lambda n: Perceptron(2).fit(CORNERS, [-1, 1, 1, 1]), "0 or 1"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(NeuralNetwork([2, 2, 1]))


@pytest.mark.parametrize(("output", "target"), [("sigmoid", 100), ("sigmoid", -1), ("tanh", 2)])
def test_a_target_that_the_output_cannot_reach_is_refused(output, target):
    with pytest.raises(InputError, match=f"cannot learn the target {target}"):
        NeuralNetwork([1, 2, 1], output).fit([[0], [1]], [0, target])
