"""An autoencoder compresses a camera's noisy images into a few bits, on which Q-learning works.

No two images are alike, so a table learns nothing from the pixels. The autoencoder is never told
where the car is. It learns only to rebuild each image from its short code.
"""

import argparse

import numpy as np
import torch
from torch import nn

from peaslab.agents import QLearningAgent, RandomAgent
from peaslab.environments import ParkingLot, sampled
from peaslab.experiments import compare, optimum, simulate, train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--updates", type=int, default=1500, help="of the autoencoder")
parser.add_argument("--episodes", type=int, default=400, help="of Q-learning")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
torch.set_num_threads(1)
torch.manual_seed(options.seed)

LAYOUT = ["*..#.", ".#...", "...!.", ".#..@"]
GREYS = {".": 0.0, "#": 0.4, "!": 0.2, "@": 0.3, "*": 1.0}
ZOOM, NOISE, BITS, STEPS = 3, 0.1, 8, 30
PIXELS = len(LAYOUT) * len(LAYOUT[0]) * ZOOM**2


class Camera(ParkingLot):
    """The lot from above. The percept is the bytes of a grey image, with noise in every pixel."""

    def percept(self, state):
        greys = [[GREYS[symbol] for symbol in row] for row in self.picture(state).rows]
        clean = np.repeat(np.repeat(greys, ZOOM, axis=0), ZOOM, axis=1)

        def photograph(rng):
            noise = np.random.default_rng(rng.getrandbits(64)).normal(0, NOISE, clean.shape)
            return (clean + noise).astype(np.float32).tobytes()

        return sampled(photograph)


def pixels(image):
    return torch.frombuffer(bytearray(image), dtype=torch.float32)


def fit_encoder(images):
    """Noise before the sigmoid drives each unit of the code towards a clear 0 or 1."""
    encoder = nn.Sequential(nn.Linear(PIXELS, 64), nn.ReLU(), nn.Linear(64, BITS))
    decoder = nn.Sequential(nn.Linear(BITS, 64), nn.ReLU(), nn.Linear(64, PIXELS))
    optimiser = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], lr=0.003)
    mean = images.mean(dim=0)
    for _ in range(options.updates):
        batch = images[torch.randint(len(images), (64,))] - mean
        code = torch.sigmoid(encoder(batch) + 2 * torch.randn(64, BITS))
        optimiser.zero_grad()
        nn.functional.mse_loss(decoder(code), batch).backward()
        optimiser.step()

    def encode(image):
        return tuple((encoder(pixels(image) - mean) > 0).tolist())

    return encode


class Compressed(Camera):
    """The same camera, with the encoder between it and the agent."""

    def percept(self, state):
        image = super().percept(state)
        return sampled(lambda rng: encode(image.sample(rng)))


lot, camera = ParkingLot(LAYOUT), Camera(LAYOUT)
walks = [simulate(camera, RandomAgent(), 100, options.seed, episode=n) for n in range(50)]
encode = fit_encoder(torch.stack([pixels(step.percept) for walk in walks for step in walk.steps]))

print(f"Mean score of Q-learning, after {options.episodes} episodes")
senses = {f"{PIXELS} pixels": camera, f"{BITS}-bit code": Compressed(LAYOUT), "true position": lot}
for name, world in senses.items():
    agent = train(world, QLearningAgent(), options.episodes, STEPS, options.seed).agent
    results = compare(world, [agent], episodes=100, steps=STEPS, seed=1000, exact=False)
    print(f"{name:<15}{results.summary[0]['mean']:8.1f}")
print(f"{'optimum':<15}{optimum(lot, STEPS).score:8.1f}")
