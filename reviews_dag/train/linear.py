"""Small penalized regressions, for calibration and for the stack's linear stage."""

import numpy as np

from reviews_dag.train.arrays import Flags, Floats, sigmoid

_NEWTON_STEPS = 25


def fit_ridge(inputs: Floats, targets: Floats, penalties: Floats) -> Floats:
    """`inputs` has one row a feature."""
    return np.linalg.solve(inputs @ inputs.T + np.diag(penalties), inputs @ targets)


def fit_logistic(inputs: Floats, outcomes: Flags, penalties: Floats, prior: Floats) -> Floats:
    """Coefficients are drawn towards `prior`, which keeps them finite when outcomes never vary."""
    weights = prior.astype(np.float64)
    # Full Newton steps can overshoot from afar, so none may move the log-odds by much.
    for _ in range(_NEWTON_STEPS):
        chance = sigmoid(weights @ inputs)
        curvature = (inputs * (chance * (1 - chance))) @ inputs.T + np.diag(penalties)
        slope = inputs @ (outcomes - chance) - penalties * (weights - prior)
        step = np.linalg.solve(curvature, slope)
        reach = float(np.sqrt(np.mean((step @ inputs) ** 2)))
        weights += step / max(1, reach)
        if reach < 1e-3:
            break
    return weights
