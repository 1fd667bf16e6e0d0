"""A pretrained transformer reads the valet's orders, beside TF-IDF.

The transformer has read a great deal of text, so it knows that "filthy" is close to "dirty" though
the training orders never say so. It is downloaded from Hugging Face on first use (90 MB).
"""

import argparse
import sys
from functools import cache
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from peaslab.agents import ClassifierAgent
from peaslab.environments import LabelledData
from peaslab.experiments import confusion, train

sys.path.append(str(Path(__file__).parent.parent))
from valet import ORDERS, SQUARES, scores

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", default=ORDERS, help="a table of sentences and labels")
parser.add_argument("--test", default=0.25, help="another, with the test rows")
parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
parser.add_argument("--splits", type=int, default=5, help="to average over, if there is no --test")
options = parser.parse_args()
torch.set_num_threads(1)


@cache
def load(name):
    return AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()


class Embeddings:
    """A sentence as the mean of its tokens' vectors. The transformer's weights stay as they are."""

    __shared__ = True  # runs need not watch it for changes between episodes

    def __init__(self, name):
        self.name = name

    def fit_transform(self, sentences, labels):
        return self.transform(sentences)

    def transform(self, sentences):
        batches = (sentences[first : first + 32] for first in range(0, len(sentences), 32))
        return torch.cat([self.embed(batch) for batch in batches]).numpy()

    @torch.no_grad()
    def embed(self, sentences):
        tokenizer, model = load(self.name)
        tokens = tokenizer(sentences, padding=True, truncation=True, return_tensors="pt")
        vectors = model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
        return torch.nn.functional.normalize(vectors.sum(dim=1))


seeds = range(options.splits if options.test == 0.25 else 1)
splits = [LabelledData.from_file(options.data, test=options.test, seed=seed) for seed in seeds]
load(options.model)
print("reader       accuracy  never asking  asking in doubt")
for name, features in (("TF-IDF", None), ("transformer", Embeddings(options.model))):
    rows = []
    for data in splits:
        reader = train(data, ClassifierAgent(features=features)).agent
        fits = len(data.actions) <= len(SQUARES)
        rows.append([confusion(data, reader).accuracy, *(scores(data, reader) if fits else [])])
    accuracy, *means = torch.tensor(rows).mean(dim=0).tolist()
    print(f"{name:<13}{accuracy:8.3f}" + "".join(f"{mean:14.2f}" for mean in means))
