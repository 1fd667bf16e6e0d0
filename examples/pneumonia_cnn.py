"""A small convolutional network as an agent that reads chest X-rays.

Name a PneumoniaMNIST .npz file (Yang et al., MedMNIST; images by Kermany et al.; CC BY 4.0). This
script needs PyTorch, which peaslab does not: pip install torch. It is a lesson, not a diagnosis.
"""

import argparse
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", nargs="?", help="pneumoniamnist.npz")
parser.add_argument("--epochs", type=int, default=20)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
if not options.file:
    parser.print_help()
    sys.exit(0)

try:
    import torch
    from torch import nn
except ImportError:
    sys.exit("This example needs PyTorch; run: pip install torch")

from peaslab.agents import ClassifierAgent  # noqa: E402
from peaslab.environments import LabelledData  # noqa: E402
from peaslab.experiments import confusion, train  # noqa: E402

NORMAL, PNEUMONIA = 0, 1


def as_tensor(images):
    return torch.tensor(images, dtype=torch.float32)[:, None] / 255 - 0.5


def augment(images):
    """Turn, zoom, shift and shade each image a little. No mirroring: the heart is on the left."""

    def jitter(most):
        return (2 * torch.rand(len(images)) - 1) * most

    angle, zoom = jitter(0.2), 1 + jitter(0.1)
    cos, sin = zoom * angle.cos(), zoom * angle.sin()
    moves = torch.stack([cos, -sin, jitter(0.15), sin, cos, jitter(0.15)], dim=1).view(-1, 2, 3)
    grid = nn.functional.affine_grid(moves, images.shape, align_corners=False)
    moved = nn.functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
    return moved * (1 + jitter(0.2)).view(-1, 1, 1, 1) + jitter(0.1).view(-1, 1, 1, 1)


def block(before, after):
    return nn.Conv2d(before, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU(), nn.MaxPool2d(2)


class ConvNet:
    """It has fit and predict, and that is all it takes to be an agent."""

    def fit(self, images, labels):
        torch.manual_seed(options.seed)
        images, labels = as_tensor(images), torch.tensor(labels)
        self.layers = nn.Sequential(
            *block(1, 16), *block(16, 32), *block(32, 32), nn.Flatten(), nn.Linear(32 * 3 * 3, 2)
        )
        optimiser = torch.optim.Adam(self.layers.parameters(), lr=0.002)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, options.epochs)
        for epoch in range(1, options.epochs + 1):
            total = 0.0
            for batch in torch.randperm(len(images)).split(64):
                scores = self.layers(augment(images[batch]))
                loss = nn.functional.cross_entropy(scores, labels[batch])
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                total += loss.item() * len(batch)
            schedule.step()
            print(f"epoch {epoch}: training loss {total / len(images):.3f}")
        self.layers.eval()

    def predict_proba(self, images):
        with torch.no_grad():
            return self.layers(as_tensor(images)).softmax(dim=1).numpy()

    def predict(self, images):
        return self.predict_proba(images).argmax(axis=1)


world = LabelledData.from_file(options.file)  # the file's own training and test images
agent = train(world, ClassifierAgent(ConvNet(), flatten=False)).agent
found = confusion(world, agent)
print(f"\n{found}\nrecall of pneumonia {found.recall(PNEUMONIA):.3f}")
