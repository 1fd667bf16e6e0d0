"""Two textbook networks, run from their printed weights and then learned from scratch, and XOR."""

from peaslab.agents import MinMax, NeuralNetwork, Perceptron

# The neuron chain of Hébert's "An AI, NEAT plus ultra" should say yes to 8 and no to 2.
chain = NeuralNetwork.from_weights([0.2, 0.3], biases=[0.4, 0.8])
print(chain.explain(8, target=1, rate=0.5))
chain.fit([8, 2], [1, 0], epochs=3000, rate=0.5)
print("\nAfter training, 8 and 2 give", chain.predict([8, 2]).ravel().round(3))

# The collision network of Hurbans's "Grokking Artificial Intelligence Algorithms", chapter 9.
DRIVES = [  # speed, terrain, vision, experience
    [65, 5, 180, 80_000],
    [120, 1, 72, 110_000],
    [8, 6, 288, 50_000],
    [50, 2, 324, 1_600],
    [25, 9, 36, 160_000],
    [80, 3, 120, 6_000],
    [40, 3, 360, 400_000],
]
COLLIDED = [0, 1, 0, 1, 0, 1, 0]
HIDDEN = [
    [3.35, -5.82, 0.85, -4.35],
    [-3.94, 4.88, -1.83, 4.21],
    [2.43, -4.35, 0.36, -2.97],
    [-0.58, 1.30, 0.31, 1.40],
    [-3.34, 4.40, -0.75, 3.89],
]
OUTPUT = [8.45, -6.96, 6.28, -1.36, -6.10]

inputs = MinMax(low=0, high=[120, 10, 360, 400_000])(DRIVES)
printed = NeuralNetwork.from_weights([HIDDEN, OUTPUT])
learned = NeuralNetwork([4, 5, 1], bias=False).fit(inputs, COLLIDED, epochs=2000, rate=2)
print("\ncollided  the book's weights  learned")
for row, collided in zip(inputs, COLLIDED, strict=True):
    print(f"{collided:8}  {printed.predict(row)[0]:18.5f}  {learned.predict(row)[0]:7.3f}")

# No straight line separates XOR's ones from its zeros, so it needs a hidden layer.
CORNERS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
perceptron = Perceptron(2).fit(CORNERS, XOR)
layered = NeuralNetwork([2, 6, 1]).fit(CORNERS, XOR, rate=2)
print("\nXOR is        ", XOR)
print("a perceptron  ", [round(y) for y in perceptron.predict(CORNERS).ravel()])
print("a hidden layer", [round(y) for y in layered.predict(CORNERS).ravel()])
