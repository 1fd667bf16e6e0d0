"""A support vector machine whose probabilities can be trusted, so that costs can be weighed.

An SVM gives a margin for each label. Here the probabilities are softmax(sharpness × margins), with
the sharpness that best fits examples that were held out. This is called temperature scaling.
"""

from collections import Counter
from typing import Any, Self

import numpy as np

from peaslab.common.libraries import require

FOLDS = 4
ENOUGH = 1000  # held-out examples, to fit one number


class CalibratedSVM:
    """The default classifier. A bag of words has so many columns that a `linear` one is enough."""

    def __init__(self, linear: bool) -> None:
        self.linear, self.name = linear, "linear SVM" if linear else "SVM"

    def fit(self, rows: Any, labels: Any) -> Self:
        self.classes_, truths = np.unique(labels, return_inverse=True)
        self.svm = _separate(rows, truths, self.linear)
        margins, held_out = _held_out_margins(rows, truths, self.linear)
        self.sharpness = _sharpness(margins, held_out) if len(held_out) else 1.0
        return self

    def predict_proba(self, rows: Any) -> Any:
        from scipy.special import softmax

        return softmax(self.sharpness * _margins(self.svm, rows), axis=1)

    def predict(self, rows: Any) -> Any:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]


def _separate(rows: Any, truths: Any, linear: bool) -> Any:
    """An SVM that tells each label from all the rest."""
    svm = require("sklearn.svm")
    if linear:
        return svm.LinearSVC(tol=0.01, random_state=0).fit(rows, truths)
    each = require("sklearn.multiclass").OneVsRestClassifier
    return each(svm.SVC(C=10)).fit(rows, truths)


def _margins(svm: Any, rows: Any) -> Any:
    margins = svm.decision_function(rows)
    return margins if margins.ndim == 2 else np.c_[-margins, margins]  # two labels share one


def _held_out_margins(rows: Any, truths: Any, linear: bool) -> tuple[Any, Any]:
    """Margins by cross-validation, and their true labels. A label's only example stays in."""
    folds, counts = np.empty(len(truths), dtype=int), Counter(truths)
    folds[np.argsort(truths, kind="stable")] = np.arange(len(truths)) % FOLDS
    folds[[counts[truth] == 1 for truth in truths]] = FOLDS
    margins, held_out = list[Any](), list[int]()
    for fold in range(FOLDS):
        if (held := folds == fold).any() and len(held_out) < ENOUGH:
            margins.extend(_margins(_separate(rows[~held], truths[~held], linear), rows[held]))
            held_out.extend(truths[held])
    return np.array(margins), np.array(held_out)


def _sharpness(margins: Any, truths: Any) -> float:
    from scipy.optimize import minimize_scalar
    from scipy.special import log_softmax

    # A few right answers do not prove that it is never wrong, so the targets keep Laplace's doubt.
    count, labels = margins.shape
    doubt = 1 / (count + 2)
    targets = np.where(np.eye(labels)[truths], 1 - doubt, doubt / (labels - 1))

    def surprise(sharpness: float) -> float:
        return -float((targets * log_softmax(sharpness * margins, axis=1)).sum())

    return float(minimize_scalar(surprise, bounds=(0.1, 100), method="bounded").x)
