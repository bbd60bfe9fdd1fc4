"""How well sentence scores agree with labels of -1, 0 and 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from reviews_dag.aspects.extraction import POLARITIES

# The three classes share the range from -1 to 1 equally.
NEUTRAL_BAND = 1 / 3


def classes_of(scores: ArrayLike) -> list[int]:
    values = np.asarray(scores)
    return [int(sign) for sign in np.sign(values) * (np.abs(values) > NEUTRAL_BAND)]


def sentence_metrics(
    labels: Sequence[int], classes: Sequence[int], scores: ArrayLike
) -> dict[str, float]:
    """Macro F1 is over the classes that occur among the labels."""
    from sklearn.metrics import precision_recall_fscore_support

    *_, f1, support = precision_recall_fscore_support(
        labels, classes, labels=[-1, 0, 1], zero_division=0
    )
    return {
        "macro_f1": float(f1[support > 0].mean()),
        "weighted_f1": float(np.average(f1, weights=support)),
        "accuracy": float(np.mean(np.equal(labels, classes))),
        "rmse": float(np.sqrt(np.mean(np.square(np.subtract(scores, labels))))),
        **{f"f1_{name}": float(value) for name, value in zip(POLARITIES, f1, strict=True)},
    }
