"""Numbers as they appear in the studies' sentences."""

from collections.abc import Sequence

import numpy as np

from reviews_dag.studies.regression.coefficients import Estimate


def p_text(p_value: float | None) -> str:
    if p_value is None:
        return "not testable"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def number_text(value: float) -> str:
    """Two significant digits, with a sign and without an exponent."""
    return np.format_float_positional(value, 2, fractional=False, trim="-", sign=True)


def estimate_text(estimate: Estimate) -> str:
    return f"{number_text(estimate.estimate)}, {p_text(estimate.p_value)}"


def listing(parts: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
