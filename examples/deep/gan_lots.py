"""A generative adversarial network (GAN) draws parking lots, and a planner checks each for a way.

The real lots have two rows of parked cars, each with a gap. The generator never sees them. It
learns only from a discriminator that tries to tell its lots from the real ones.
"""

import argparse

import torch
from torch import nn

from peaslab.agents.search import search
from peaslab.environments import ParkingLot

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--updates", type=int, default=4000)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
torch.set_num_threads(1)
torch.manual_seed(options.seed)

ROWS, COLUMNS, NOISE, BATCH, SAMPLES = 5, 6, 12, 64, 500
SQUARES = ROWS * COLUMNS


def real_lots(count):
    """1 stands for a parked car. Rows 1 and 3 are full, but for a gap of one or two squares."""
    lots, columns = torch.zeros(count, ROWS, COLUMNS), torch.arange(COLUMNS)
    for row in (1, 3):
        gap, width = torch.randint(COLUMNS, (count, 1)), torch.randint(1, 3, (count, 1))
        lots[:, row] = ((columns < gap) | (columns >= gap + width)).float()
    return lots.flatten(1)


def layers(inputs, outputs):
    hidden = nn.Linear(inputs, 64), nn.LeakyReLU(0.2), nn.Linear(64, 64), nn.LeakyReLU(0.2)
    return nn.Sequential(*hidden, nn.Linear(64, outputs))


generator, discriminator = layers(NOISE, SQUARES), layers(SQUARES, 1)


def drawn_lots(count):
    return torch.sigmoid(generator(torch.randn(count, NOISE)))


def mistake(lots, is_real):
    """The discriminator's loss. Noise keeps it from noticing that real lots are all 0 or 1."""
    verdicts = discriminator(lots + 0.3 * torch.randn_like(lots))
    return nn.functional.softplus(-verdicts if is_real else verdicts).mean()


def improve(optimiser, loss):
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def as_text(lot):
    squares = ["#" if value > 0.5 else "." for value in lot.tolist()]
    squares[0], squares[-1] = "*", "@"
    return "\n".join("".join(squares[at : at + COLUMNS]) for at in range(0, SQUARES, COLUMNS))


def has_way_through(text):
    """Hitting a car costs 100, so the cheapest plan costs less only if it hits none."""
    return search(ParkingLot.from_text(text)).cost < 100


drawing = torch.optim.Adam(generator.parameters(), lr=0.0005, betas=(0.5, 0.999))
judging = torch.optim.Adam(discriminator.parameters(), lr=0.002, betas=(0.5, 0.999))
for _ in range(options.updates):
    fakes = drawn_lots(BATCH)
    improve(judging, mistake(real_lots(BATCH), True) + mistake(fakes.detach(), False))
    improve(drawing, mistake(fakes, True))

real = real_lots(SAMPLES)
separate = torch.bernoulli(real.mean(dim=0).expand(SAMPLES, -1))  # each square by its own chance
kinds = {"real": real, "square by square": separate, "GAN": drawn_lots(SAMPLES)}
possible = set(map(as_text, real_lots(5000)))
print(f"Of {SAMPLES} lots       way through  like a real one  different")
for name, lots in kinds.items():
    texts = list(map(as_text, lots))
    clear, alike = sum(map(has_way_through, texts)), sum(text in possible for text in texts)
    print(f"{name:<18}{clear:11}{alike:17}{len(set(texts)):11}")
print("\nOne of the GAN's lots:\n" + texts[0])
