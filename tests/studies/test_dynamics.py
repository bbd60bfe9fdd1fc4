from datetime import datetime

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from statsmodels.miscmodels.ordinal_model import OrderedModel

from reviews_dag.studies.dynamics.initial_slopes import fit_initial_slopes, initial_slopes
from reviews_dag.studies.dynamics.sequence import create_sequence
from reviews_dag.studies.results import Results
from reviews_dag.studies.steps import DYNAMICS
from reviews_dag.synthetic.market import SyntheticMarket
from reviews_dag.synthetic.tables import market_tables


def market(dynamics, items=80, reviews=16_000):
    generated = SyntheticMarket(items, reviews // 8, reviews, dynamics=dynamics, small_talk=0)
    tables = market_tables(generated, text=False)
    return {name: getattr(tables, name) for name in DYNAMICS.inputs}


def with_column(inputs, name, values):
    reviews = inputs["reviews"]
    return inputs | {"reviews": reviews.set_column(reviews.column_names.index(name), name, values)}


def estimates(build):
    return build.db.table("estimates").df().set_index(["model", "term"]).sort_index()


def test_variables_follow_their_definitions():
    rows = [
        ("r1", "ann", "cafe", 5.0, datetime(2020, 1, 1, 23)),
        ("r2", "bob", "cafe", 2.5, datetime(2020, 1, 2, 1)),
        ("r3", None, "cafe", 0.5, datetime(2020, 1, 2, 9)),
        ("r4", None, "cafe", 4.0, datetime(2020, 1, 11)),
        ("r5", "ann", "bar", 2.0, None),
    ]
    db = duckdb.connect()
    columns = ["review_id", "user_id", "item_id", "rating", "reviewed_at"]
    db.register("reviews", pd.DataFrame(rows, columns=columns).assign(portal="yelp"))
    create_sequence(db, seed=0)
    query = 'SELECT stars, time, "order", revavg_u, revavg_i * 3 FROM sequence ORDER BY review_id'
    assert db.sql(query).fetchall() == [
        (5, 0, 1, 2, 8),
        (3, 1, 2, None, 10),
        (1, 1, 2, None, 12),
        (4, 10, 4, None, 9),
    ]


def test_planted_dynamics_are_found_and_taken_out(run_step):
    build = run_step(DYNAMICS, market(dynamics=2))
    found = estimates(build)
    for model, term, sign in [
        ("stm_clustered", "order", -1),
        ("two_lines_order_within_item_clustered", "slope_low", -1),
        ("two_lines_order_within_item_clustered", "slope_high", 1),
        ("initial_beyond_shuffled", "mean_slope", -1),
    ]:
        assert np.sign(found.estimate[model, term]) == sign
        assert found.p_value[model, term] < 0.01
    assert 5 < found.estimate["two_lines_order_within_item_clustered", "breakpoint"] < 40
    models = set(found.index.get_level_values("model"))
    variants = {"qltm_probit", "qltm_degree4", "ltm_no_window", "qltm_under200"}
    assert variants | {"initial_quadratic_first17", "qltm_aspect:service"} <= models
    assert any("finds a U as reviews accumulate" in sentence for sentence in build.findings)
    assert len(build.charts) == 5

    undisturbed = market(dynamics=0)["reviews"].to_pandas().groupby("item_id")["rating"].mean()
    adjusted = build.db.table("adjusted_ratings").df().set_index("item_id")
    error = adjusted["mean_rating"] - undisturbed
    assert error.corr(adjusted["position_effect"]) > 0.5
    assert (error - adjusted["position_effect"]).std() < error.std()


def test_qltm_equals_an_independent_analysis_whatever_the_row_order(run_step):
    inputs = market(dynamics=1, items=30, reviews=2500)
    rows = inputs["reviews"].to_pandas()
    day = rows["reviewed_at"].dt.normalize()
    rows["time"] = (day - day.groupby(rows["item_id"]).transform("min")).dt.days
    rows["order"] = day.groupby(rows["item_id"]).rank(method="min")
    for name, key, least in (("revavg_u", "user_id", 2), ("revavg_i", "item_id", 50)):
        group = rows.groupby(key)["rating"]
        size = group.transform("size")
        rows[name] = ((group.transform("sum") - rows["rating"]) / (size - 1)).where(size >= least)
    rows = rows.dropna(subset=["revavg_u", "revavg_i"]).query("time <= 3000 and order <= 700")
    x = rows[["time", "order", "revavg_u", "revavg_i"]]
    x = (x - x.mean()) / x.std(ddof=0)
    x = x.assign(time2=x["time"] ** 2, order2=x["order"] ** 2)
    reference = OrderedModel(rows["rating"], x, distr="logit").fit(method="newton", disp=False)

    found = estimates(run_step(DYNAMICS, inputs))
    for term in x:
        assert found.estimate["qltm", term] == pytest.approx(reference.params[term], abs=1e-5)
        assert found.std_error["qltm", term] == pytest.approx(reference.bse[term], abs=1e-5)
    backwards = {name: table[::-1] for name, table in inputs.items()}
    pd.testing.assert_frame_equal(found, estimates(run_step(DYNAMICS, backwards)), check_exact=True)


def independent_ratings(seed, items=150, each=40):
    random = np.random.default_rng(seed)
    latent = np.repeat(random.normal(4.2, 0.6, items), each) + random.normal(0, 1.3, items * each)
    stars = np.clip(latent.round(), 1, 5).astype(np.int8)
    return pd.DataFrame({"item": np.repeat(np.arange(items), each), "stars": stars})


def test_the_inverted_u_of_independent_ratings_is_no_finding():
    tests = [
        fit_initial_slopes(Results("test"), initial_slopes(independent_ratings(seed), 20, 99, seed))
        for seed in range(60)
    ]
    assert np.mean([test["slope2"].observed for test in tests]) < -10
    for term in ("mean_slope", "slope2"):
        assert sum(test[term].excess.direction != 0 for test in tests) <= 7


def test_shuffled_slopes_vary_as_those_of_real_permutations():
    rows = independent_ratings(0, items=10, each=25)
    found = initial_slopes(rows, 20, 4000, seed=0)
    stars = rows["stars"].to_numpy()[:25]
    permuted = np.random.default_rng(0).permuted(np.tile(stars, (4000, 1)), axis=1)[:, :20]
    reference = np.polyfit(np.arange(20), permuted.T, 1)[0]
    assert found.slopes[0] == pytest.approx(np.polyfit(np.arange(20), stars[:20], 1)[0])
    assert found.shuffled_slopes[:, 0].std() == pytest.approx(reference.std(), rel=0.05)


def test_thin_markets_say_what_they_lack(run_step):
    inputs = market(dynamics=1, items=6, reviews=1200)
    few_items = run_step(DYNAMICS, inputs)
    assert not few_items.findings
    assert any("nothing is concluded" in note for note in few_items.notes)

    no_users = run_step(DYNAMICS, with_column(inputs, "user_id", pa.nulls(1200, pa.string())))
    models = set(estimates(no_users).index.get_level_values("model"))
    assert "ltm_any_user" in models
    assert "ltm" not in models

    no_dates = with_column(inputs, "reviewed_at", pa.nulls(1200, pa.timestamp("us")))
    for lacking in (no_dates, {name: table[:0] for name, table in inputs.items()}):
        build = run_step(DYNAMICS, lacking)
        assert build.db.table("estimates").fetchall() == []
        assert "among 0 dated reviews" in build.notes[0]


def test_constant_ratings_give_no_result(run_step):
    inputs = with_column(market(1, items=15, reviews=2000), "rating", pa.array([5.0] * 2000))
    build = run_step(DYNAMICS, inputs | {"mentions": inputs["mentions"][:0]})
    assert not build.findings
    assert build.verdicts["estimates", "models_estimated"][0] is False
    assert any("the outcome never varies" in note for note in build.notes)
