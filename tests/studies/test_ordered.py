import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.tools.numdiff import approx_hess

from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.ordered import fit_ordered

CUTS = np.array([-1.5, -0.5, 0.3, 1.2])


def sample(rows, seed=0, slopes=(0.7, -0.04), link="logit"):
    random = np.random.default_rng(seed)
    x = pd.DataFrame({"a": random.normal(size=rows), "b": random.normal(5, 10, rows)})
    noise = random.logistic(size=rows) if link == "logit" else random.normal(size=rows)
    return 1 + np.searchsorted(CUTS, x.to_numpy() @ slopes + noise), x


def errors(coefficients, terms):
    return [coefficients[term].std_error for term in terms]


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_equals_statsmodels(link):
    stars, x = sample(1500, link=link)
    model = OrderedModel(stars, x, distr=link)
    reference = model.fit(method="newton", disp=False)
    fit = fit_ordered(stars, dict(x), link=link)

    thresholds = model.transform_threshold_params(reference.params.to_numpy())[1:-1]
    assert fit.coefficients.estimates == pytest.approx(
        [*thresholds, *reference.params[:2]], abs=1e-5
    )
    assert errors(fit.coefficients, "ab") == pytest.approx(list(reference.bse[:2]), rel=1e-4)
    assert fit.coefficients["threshold_1"].std_error == pytest.approx(
        reference.bse.iloc[2], rel=1e-4
    )
    assert [fit.log_likelihood, fit.null_log_likelihood, fit.aic, fit.bic] == pytest.approx(
        [reference.llf, reference.llnull, reference.aic, reference.bic]
    )
    cox_snell = 1 - np.exp(2 * (reference.llnull - reference.llf) / 1500)
    assert fit.nagelkerke_r2 == pytest.approx(cox_snell / (1 - np.exp(2 * reference.llnull / 1500)))


def test_clustered_errors_equal_statsmodels():
    stars, x = sample(1500)
    clusters = np.arange(1500) % 40
    reference = OrderedModel(stars, x, distr="logit").fit(
        method="newton", disp=False, cov_type="cluster", cov_kwds={"groups": clusters}
    )
    fit = fit_ordered(stars, dict(x), clusters=clusters)
    assert errors(fit.clustered, "ab") == pytest.approx(list(reference.bse[:2]), rel=1e-4)


def step_sample(rows, slopes, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, rows)
    return 1 + (random.normal(size=(rows, 1)) > CUTS - np.outer(x, slopes)).sum(axis=1), x


def test_generalized_probit_equals_a_direct_maximization():
    stars, x = step_sample(3000, [0.9, 0.7, 0.4, 0.1])

    def loss(parameters):
        below = stats.norm.cdf(parameters[:4] - np.outer(x, parameters[4:]))
        shares = np.diff(below, axis=1, prepend=0, append=1)
        return -np.log(np.maximum(shares[np.arange(3000), stars - 1], 1e-300)).sum()

    reference = optimize.minimize(loss, [*CUTS, 0.5, 0.5, 0.5, 0.5])
    fit = fit_ordered(stars, {"x": x}, link="probit", generalized=True)
    assert not fit.constrained
    assert fit.log_likelihood == pytest.approx(-reference.fun)
    assert fit.coefficients.estimates == pytest.approx(reference.x, abs=1e-4)
    covariance = np.linalg.inv(approx_hess(reference.x, loss))
    assert fit.coefficients.covariance == pytest.approx(covariance, abs=1e-6)


def test_planted_slopes_of_each_step_are_recovered():
    planted = [0.9, 0.7, 0.4, 0.1]
    stars, x = step_sample(50_000, planted)
    fit = fit_ordered(stars, {"x": x}, link="probit", generalized=True)
    assert [fit.coefficients[f"x@{step}"].estimate for step in (1, 2, 3, 4)] == pytest.approx(
        planted, abs=0.04
    )


def test_curves_are_kept_from_crossing():
    stars, x = step_sample(5000, [0.5] * 4)
    stars[(stars == 3) & (x > 0)] = 4
    fit = fit_ordered(stars, {"x": x}, link="probit", generalized=True)
    thresholds, slopes = np.split(fit.coefficients.estimates, 2)
    assert fit.constrained
    assert (np.diff(thresholds - np.outer(x, slopes), axis=1) > 0).all()
    assert fit.log_likelihood > fit_ordered(stars, {"x": x}, link="probit").log_likelihood


def test_without_an_effect_tests_reject_at_their_nominal_rate():
    plain, clustered, ignoring_clusters = [], [], []
    for seed in range(200):
        stars, x = sample(400, seed, slopes=(0, 0))
        plain.append(fit_ordered(stars, dict(x)).coefficients["a"].direction != 0)
        random = np.random.default_rng(seed)
        items = np.arange(800) % 40
        latent = random.normal(size=40)[items] + random.logistic(size=800)
        shared = {"x": random.normal(size=40)[items]}
        fit = fit_ordered(np.searchsorted(CUTS, latent), shared, clusters=items)
        clustered.append(fit.clustered["x"].direction != 0)
        ignoring_clusters.append(fit.coefficients["x"].direction != 0)
    assert 0.02 <= np.mean(plain) <= 0.09
    assert 0.02 <= np.mean(clustered) <= 0.11
    assert np.mean(ignoring_clusters) > 0.25


@pytest.mark.parametrize("link", ["logit", "probit"])
@pytest.mark.parametrize("generalized", [False, True])
@pytest.mark.parametrize("complete", [False, True])
def test_separation_is_reported_with_its_cause(link, generalized, complete):
    stars, x = sample(2000)
    giveaway = stars if complete else (stars == 5) & (np.arange(2000) % 50 == 0)
    with pytest.raises(NotEstimableError, match="separation") as raised:
        fit_ordered(stars, {**x, "giveaway": giveaway}, link=link, generalized=generalized)
    assert raised.value.terms[0] == "giveaway"


def test_running_out_of_iterations_is_no_result(monkeypatch):
    monkeypatch.setattr("reviews_dag.studies.regression.ordered._MAX_ITERATIONS", 1)
    stars, x = sample(300)
    with pytest.raises(NotEstimableError, match="did not converge"):
        fit_ordered(stars, dict(x))


def test_unusable_variables_are_named():
    stars, x = sample(300)
    bad = {"never varies": np.ones(300), "combination": x.a - x.b, "missing": x.a.where(x.a > 0)}
    for reason, column in bad.items():
        with pytest.raises(NotEstimableError, match=f"^c .*{reason}"):
            fit_ordered(stars, {**x, "c": column})
    with pytest.raises(NotEstimableError, match="outcome never varies"):
        fit_ordered(np.full(300, 5), dict(x))


@given(st.integers(0, 10_000), st.floats(1e-3, 1e4), st.floats(-1e3, 1e3))
def test_units_and_row_order_change_no_conclusion(seed, scale, shift):
    stars, x = sample(200, seed)
    order = np.random.default_rng(seed).permutation(200)
    fit = fit_ordered(stars, dict(x))
    other = fit_ordered(stars[order], dict((x * scale + shift).iloc[order]))
    assert other.log_likelihood == pytest.approx(fit.log_likelihood)
    assert other.coefficients["a"].estimate * scale == pytest.approx(fit.coefficients["a"].estimate)
