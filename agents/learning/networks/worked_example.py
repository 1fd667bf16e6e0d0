"""One forward and backward pass, written out as a textbook works it.

Every number comes from the network's own `forward` and `backward`; this only sets them in lines.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from peaslab.common import InputError
from peaslab.common.arrays import Array, as_rows


class Layered(Protocol):
    """The parts of a `NeuralNetwork` that are written out."""

    sizes: tuple[int, ...]
    layers: list[Any]
    bias: bool

    @property
    def is_softmax(self) -> bool: ...
    def examples(self, inputs: Any, targets: Any) -> tuple[Array, Array]: ...
    def forward(self, rows: Array) -> tuple[list[Array], list[Array]]: ...
    def loss(self, inputs: Any, targets: Any) -> float: ...
    def backward(
        self, sums: list[Array], outputs: list[Array], error: Array
    ) -> tuple[list[Array], list[Array]]: ...


def worked_example(network: Layered, inputs: Any, target: Any, rate: float) -> str:
    row = as_rows(inputs, network.sizes[0], "inputs")
    if len(row) != 1:
        raise InputError(f"explain works through one example, not {len(row)}; pass a single row.")
    names = _names(network.sizes)
    lines = ["Forward", *_forward(network, names, row)]
    if target is not None:
        lines += _backward(network, names, *network.examples(row, target), rate)
    return "\n".join(lines)


def _forward(network: Layered, names: list[list[str]], row: Array) -> Iterator[str]:
    sums, outputs = network.forward(row)
    yield "  " + ", ".join(f"{x} = {_n(a)}" for x, a in zip(names[0], row[0], strict=True))
    for i, layer in enumerate(network.layers):
        for j, unit in enumerate(names[i + 1]):
            terms = _products(layer.weights[j], outputs[i][0])
            bias = f" + {_factor(layer.biases[j])}" if network.bias else ""
            z, a = _n(sums[i][0, j]), _n(outputs[i + 1][0, j])
            yield f"  {unit} = {layer.activation.name}({terms}{bias} = {z}) = {a}"


def _backward(
    network: Layered, names: list[list[str]], row: Array, target: Array, rate: float
) -> Iterator[str]:
    sums, outputs = network.forward(row)
    deltas, gradients = network.backward(sums, outputs, outputs[-1] - target)
    pairs = list(zip(outputs[-1][0], target[0], strict=True))
    errors = [f"({_n(a)} − {_factor(t)})" for a, t in pairs]
    if network.is_softmax:
        formula = " ".join(f"−{_n(t)}×ln({_n(a)})" for a, t in pairs if t)
    else:
        formula = " + ".join(f"½{error}²" for error in errors)
    yield f"Loss\n  {formula} = {_n(network.loss(row, target))}"

    yield "Backward: δ = error × the activation's slope"
    for i, layer in reversed(list(enumerate(network.layers))):
        assert layer.activation.slope is not None  # or backward would have refused
        slopes = layer.activation.slope(sums[i], outputs[i + 1], layer.parameter)[0]
        for j, unit in enumerate(names[i + 1]):
            if layer is network.layers[-1]:
                error = errors[j]
            else:
                error = f"({_products(network.layers[i + 1].weights[:, j], deltas[i + 1][0])})"
            yield f"  δ {unit} = {error} × {_factor(slopes[j])} = {_n(deltas[i][0, j])}"

    def update(label: str, value: float, factors: str, gradient: float) -> str:
        return f"  {label}: {_n(value)} − {_n(rate)}×{factors} = {_n(value - rate * gradient)}"

    yield "Update: weight − rate × δ × input"
    remaining = iter(gradients)
    for i, layer in enumerate(network.layers):
        by_weight, by_bias = next(remaining), next(remaining) if network.bias else None
        for j, unit in enumerate(names[i + 1]):
            delta = _factor(deltas[i][0, j])
            for k, source in enumerate(names[i]):
                factors = f"{delta}×{_factor(outputs[i][0, k])}"
                yield update(f"{source}→{unit}", layer.weights[j, k], factors, by_weight[j, k])
            if by_bias is not None:
                yield update(f"bias→{unit}", layer.biases[j], delta, by_bias[j])
        if layer.activation.by_parameter:
            by_slope = float(next(remaining))
            label = f"slope of layer {i + 1}"
            yield update(label, float(layer.parameter), _factor(by_slope), by_slope)


def _names(sizes: tuple[int, ...]) -> list[list[str]]:
    """x1, x2... for inputs, h1... (or h1.1, h2.1... in several layers) and y1... for outputs."""
    hidden = ["h"] if len(sizes) == 3 else [f"h{i}." for i in range(1, len(sizes) - 1)]
    return [
        [f"{letter}{j + 1}" for j in range(size)]
        for letter, size in zip(["x", *hidden, "y"], sizes, strict=True)
    ]


def _products(left: Iterable[float], right: Iterable[float]) -> str:
    return " + ".join(f"{_factor(a)}×{_factor(b)}" for a, b in zip(left, right, strict=True))


def _n(value: float) -> str:
    return f"{value + 0.0:.6g}"


def _factor(value: float) -> str:
    return f"({_n(value)})" if value < 0 else _n(value)
