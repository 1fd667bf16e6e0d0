"""Inputs with labels: checked, and split so that nothing of the test rows reaches training."""

from collections import defaultdict
from numbers import Real
from random import Random
from typing import Any, NamedTuple

import numpy as np

from peaslab.common import InputError, brief
from peaslab.common.arrays import Array, as_numbers, require_pairs
from peaslab.probability.streams import episode_key

MISSING = ("refuse", "drop", "median")


class Examples(NamedTuple):
    inputs: Array  # a row or an image for each label
    labels: list[Any]

    def take(self, rows: Any) -> "Examples":
        return Examples(self.inputs[rows], [self.labels[row] for row in rows])


def as_examples(inputs: Any, labels: Any, missing: str) -> Examples:
    if missing not in MISSING:
        raise InputError(f"missing is 'refuse', 'drop' or 'median', not {brief(missing)}.")
    array = np.atleast_1d(as_numbers(inputs, "inputs", gaps=missing != "refuse"))
    column = np.asarray(labels, dtype=object)
    if column.ndim == 0 or column.size != len(column):
        raise InputError(f"labels has the shape {column.shape}; give one label for each row.")
    require_pairs(array, column, "labels")
    listed = [_label(label, row) for row, label in enumerate(column.ravel())]
    examples = Examples(array[:, None] if array.ndim == 1 else array, listed)
    if missing != "drop":
        return examples
    whole = np.flatnonzero(~np.isnan(array.reshape(len(array), -1)).any(axis=1))
    if not len(whole):
        raise InputError("Every row has a missing value; use missing='median'.")
    return examples.take(whole)


def split(examples: Examples, share: Any, seed: int) -> tuple[Examples, Examples]:
    """Training and test rows, with about `share` of each label's rows kept for the test."""
    if not (isinstance(share, Real) and 0 < float(share) < 1):
        raise InputError(f"test must be a share between 0 and 1, not {brief(share)}.")
    # Copies of a row go to one side, or the test would reward a good memory. But where there are
    # few possible rows, as with a handful of yes-or-no columns, equal ones are not copies.
    copies: dict[Any, list[int]] = defaultdict(list)
    for row, values in enumerate(examples.inputs):
        copies[values.tobytes()].append(row)
    count = len(examples.labels)
    groups = list(copies.values()) if len(copies) >= count / 5 else [[row] for row in range(count)]
    Random(episode_key(seed)).shuffle(groups)

    by_label: dict[Any, list[list[int]]] = defaultdict(list)
    for group in groups:
        by_label[examples.labels[group[0]]].append(group)
    training, testing = [], []
    for own in by_label.values():
        held = min(max(round(float(share) * len(own)), 1), len(own) - 1)
        testing += [row for group in own[:held] for row in group]
        training += [row for group in own[held:] for row in group]
    if len(by_label) > max(20, count / 2) or not testing:
        raise InputError(
            f"{count:,} rows with {len(set(examples.labels)):,} different labels are too few to "
            "split; give several different rows of each class, and check which column is the label."
        )
    return examples.take(sorted(training)), examples.take(sorted(testing))


def fill_gaps(training: Examples, testing: Examples) -> tuple[Examples, Examples]:
    """Read-only copies, with each missing value set to the median of the training rows alone."""
    if training.inputs.shape[1:] != testing.inputs.shape[1:]:
        raise InputError(
            f"Training examples have the shape {training.inputs.shape[1:]}, but test examples "
            f"{testing.inputs.shape[1:]}; make them the same."
        )
    if np.isnan(training.inputs).all(axis=0).any():
        raise InputError("A column is missing from every training row; leave that column out.")
    gaps = np.isnan(training.inputs).any() or np.isnan(testing.inputs).any()
    medians = np.nanmedian(training.inputs, axis=0) if gaps else 0

    def filled(examples: Examples) -> Examples:
        inputs = np.where(np.isnan(examples.inputs), medians, examples.inputs)
        inputs.flags.writeable = False
        return Examples(inputs, examples.labels)

    return filled(training), filled(testing)


def _label(value: Any, row: int) -> Any:
    label = value.item() if isinstance(value, np.generic) else value
    if isinstance(label, float) and label.is_integer():
        return int(label)
    if not isinstance(label, str | int | float) or label != label:
        raise InputError(f"labels[{row}] is {brief(label)}; each label must be a word or a number.")
    return label
