import numpy as np
import pytest
from scipy import optimize

from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.linear import muggeo_breakpoint, two_lines

ORDER = np.tile(np.arange(1.0, 101), 10)


def noisy(mean, seed=0, spread=0.3):
    return mean + np.random.default_rng(seed).normal(0, spread, len(ORDER))


def test_a_planted_u_is_found_where_it_turns():
    stars = noisy(np.where(ORDER < 17, -0.06, 0.01) * (ORDER - 17))
    test = two_lines(ORDER, stars)
    assert test.shape == "U"
    assert test.breakpoint == pytest.approx(17, abs=2)
    assert test.coefficients["slope_low"].estimate == pytest.approx(-0.06, abs=0.012)
    assert test.coefficients["slope_high"].estimate == pytest.approx(0.01, abs=0.001)
    assert two_lines(ORDER, -stars).shape == "inverted U"


def test_the_breakpoint_is_the_least_squares_one():
    stars = noisy(0.05 * np.abs(ORDER - 41.3))

    def joined(x, level, before, after, knot):
        return level + np.where(x < knot, before, after) * (x - knot)

    reference = optimize.curve_fit(joined, ORDER, stars, [0, -0.05, 0.05, 41.5])[0][3]
    assert muggeo_breakpoint(ORDER, stars) == pytest.approx(reference, abs=1e-3)


@pytest.mark.parametrize("mean", [0 * ORDER, np.log(ORDER)], ids=["flat", "levelling off"])
def test_no_u_is_claimed_beyond_the_nominal_rate(mean):
    shapes = [two_lines(ORDER, noisy(mean, seed, spread=1)).shape for seed in range(100)]
    assert sum(shape is not None for shape in shapes) <= 8


def test_too_few_positions_give_no_result():
    with pytest.raises(NotEstimableError, match="distinct positions"):
        two_lines(ORDER % 4, noisy(ORDER))
