import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse
from statsmodels.stats.outliers_influence import variance_inflation_factor

from reviews_dag.cli.studies import train_personality_command
from reviews_dag.studies.stars.explanation import explain_stars
from reviews_dag.studies.stars.personality import TRAITS, PersonalityModel
from reviews_dag.studies.stars.variables import least_correlated
from reviews_dag.studies.steps import STARS
from reviews_dag.synthetic.market import SyntheticMarket
from reviews_dag.synthetic.tables import market_tables


def planted(rows, seed=0, effects=(1.0, 0.5, 0.0)):
    random = np.random.default_rng(seed)
    x = random.uniform(-1.7, 1.7, size=(3, rows))
    latent = effects @ x + random.normal(size=rows)
    stars = 1 + np.searchsorted(np.quantile(latent, [0.2, 0.4, 0.6, 0.8]), latent)
    groups = {"strong": {"a": x[0]}, "weak": {"b": x[1]}, "idle": {"c": x[2]}}
    return stars, groups, np.arange(rows) % 100


def test_shares_follow_the_planted_effects():
    found = explain_stars(*planted(10_000))
    strong, weak, idle = found.perspectives
    assert [one.perspective for one in found.perspectives] == ["strong", "weak", "idle"]
    assert [one.matters for one in found.perspectives] == [True, True, False]
    assert strong.share + weak.share + idle.share == pytest.approx(found.fit.nagelkerke_r2)
    assert strong.share / weak.share == pytest.approx(4, rel=0.2)
    assert found.mean_coefficients["b"].estimate == pytest.approx(0.5, abs=0.04)
    by_star = found.fit.nagelkerke_r2_by_level()
    assert min(by_star[1], by_star[5]) > found.fit.nagelkerke_r2 > by_star[3]


def test_an_idle_perspective_is_rejected_at_the_nominal_rate():
    explanations = [explain_stars(*planted(600, seed)) for seed in range(100)]
    idle = [
        one for found in explanations for one in found.perspectives if one.perspective == "idle"
    ]
    assert 1 <= sum(one.p_value < 0.05 for one in idle) <= 11
    assert 1 <= sum(one.clustered_p_value < 0.05 for one in idle) <= 11


def test_variance_inflation_equals_statsmodels():
    stars, groups, items = planted(2000)
    groups["idle"]["c"] += groups["strong"]["a"]
    design = np.column_stack([np.ones(2000), *(x for g in groups.values() for x in g.values())])
    expected = [variance_inflation_factor(design, column) for column in (1, 2, 3)]
    found = explain_stars(stars, groups, items).variance_inflation
    assert list(found.values()) == pytest.approx(expected)


def test_separating_and_rare_variables_are_left_out_and_named():
    stars, groups, items = planted(3000)
    groups["idle"]["giveaway"] = 1.0 * ((stars == 5) & (items < 30))
    groups["idle"]["rare"] = 1.0 * (np.arange(3000) < 10)
    found = explain_stars(stars, groups, items)
    assert found.left_out["giveaway"].startswith("separation")
    assert "fewer than 30" in found.left_out["rare"]
    assert found.mean_coefficients.terms == ["a", "b", "c"]


def test_characteristics_that_repeat_others_are_passed_over():
    has = np.random.default_rng(0).random((200, 3)) < 0.5
    near_copy = has[:, 0] ^ (np.arange(200) < 20)
    columns = sparse.csc_array(np.column_stack([has, near_copy, ~has[:, 1]]).astype(float))
    assert sorted(np.array([0, 1, 2, 0, 1])[least_correlated(columns, 3)]) == [0, 1, 2]
    assert len(least_correlated(columns, 5)) == 4


def market_inputs(reviews):
    tables = market_tables(SyntheticMarket(60, 500, reviews, small_talk=0))
    inputs = {name: getattr(tables, name) for name in ("reviews", "item_attributes", "mentions")}
    return inputs | {"sentences": tables.reviews.select(["portal", "review_id"])}


def test_the_step_samples_stars_equally_and_finds_that_aspects_drive_them(run_step):
    inputs = market_inputs(8000)
    build = run_step(STARS, inputs)
    rarest = inputs["reviews"].to_pandas()["rating"].value_counts().min()
    assert build.figures["Reviews sampled"] == 5 * rarest
    shares = build.db.sql("FROM star_perspectives ORDER BY share DESC").df()
    assert shares["perspective"][0] == "item aspects"
    assert len(shares.set_index("perspective")["variables"]["item characteristics"]) == 5
    assert f"{rarest:,} reviews for each star" in build.findings[1]
    backwards = run_step(STARS, {name: table[::-1] for name, table in inputs.items()})
    assert (
        backwards.db.table("stars_estimates").fetchall()
        == build.db.table("stars_estimates").fetchall()
    )


@pytest.mark.parametrize("analysed", [0, 200])
def test_too_little_text_is_said_and_nothing_concluded(run_step, analysed):
    inputs = market_inputs(200)
    build = run_step(STARS, inputs | {"sentences": inputs["sentences"][:analysed]})
    assert not build.findings
    assert f"This market has {analysed or 'none'}" in build.notes[0]


def test_the_personality_command_learns_planted_words(tmp_path):
    labels = np.random.default_rng(0).random((200, 5)) < 0.5
    texts = [" ".join(["today", *np.array(TRAITS[:4])[row[:4]]]) for row in labels]
    columns = ["cEXT", "cNEU", "cAGR", "cCON", "cOPN"]
    essays = pd.DataFrame(np.where(labels, "y", "N"), columns=columns).assign(TEXT=texts)
    essays.to_csv(tmp_path / "essays.csv", index=False)
    paths = [str(tmp_path / "essays.csv"), str(tmp_path / "model.parquet")]
    assert CliRunner().invoke(train_personality_command, paths).exit_code == 0
    model = PersonalityModel.load(tmp_path / "model.parquet")
    assert model.accuracy["neuroticism"] > 0.95 > 0.65 > model.accuracy["openness"]
    assert np.sign(model.log_odds(["neuroticism", "today"])["neuroticism"]).tolist() == [1, -1]

    essays.drop(columns="cAGR").to_csv(tmp_path / "essays.csv", index=False)
    assert "no column cagr" in str(CliRunner().invoke(train_personality_command, paths).exception)


def test_the_shipped_model_fits_the_essays(shared_data):
    essays = pd.read_csv(shared_data / "labels/essays/essays.csv.gz", nrows=300)
    model = PersonalityModel.load()
    guesses = model.log_odds(essays["TEXT"].tolist())["openness"] > 0
    assert (guesses == (essays["cOPN"] == "y")).mean() > model.accuracy["openness"] > 0.55
