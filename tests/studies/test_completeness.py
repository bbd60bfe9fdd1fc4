import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.formula.api as formulas
from scipy import stats
from scipy.spatial.distance import cosine
from sklearn.metrics import precision_recall_fscore_support

from reviews_dag.integrate.extension import extend_attributes
from reviews_dag.integrate.matching import MATCH_SCHEMA
from reviews_dag.studies.completeness.accuracy import gains, measures, paired_test, tally
from reviews_dag.studies.completeness.attribute_sets import read_attribute_sets
from reviews_dag.studies.completeness.moderation import moderate, units_of_hypotheses
from reviews_dag.studies.steps import COMPLETENESS
from reviews_dag.train.settings import ModelSettings

COLUMNS = ["item_id", "attribute", "value"]


def test_measures_equal_scikit_learn_with_half_stars_rounded_up():
    random = np.random.default_rng(0)
    ratings = random.integers(1, 11, 500) / 2
    predictions = np.clip(ratings + random.normal(size=500), 1, 5)
    found = measures(tally(ratings, predictions).sum(axis=0))
    precision, recall, *_ = precision_recall_fscore_support(
        np.ceil(ratings), predictions.round(), average="macro"
    )
    assert found == pytest.approx(
        {
            "rmse": np.sqrt(np.mean((ratings - predictions) ** 2)),
            "precision": precision,
            "recall": recall,
            "f1": stats.hmean([precision, recall]),
        }
    )


def test_the_paired_test_equals_scipy():
    random = np.random.default_rng(0)
    old, new = random.normal(0, [[[1.0]], [[0.8]]], (2, 30, 20))
    ratings, users = np.full(600, 3.0), np.repeat(np.arange(30), 20)
    test = pd.DataFrame({"user_id": users, "item_id": users})
    found = paired_test(test, tally(ratings, 3 + old.ravel()), tally(ratings, 3 + new.ravel()))
    reference = stats.ttest_rel(*(np.sqrt((errors**2).mean(axis=1)) for errors in (old, new)))
    assert found["rmse"].p_value == pytest.approx(reference.pvalue)
    assert found["rmse"].interval == pytest.approx(tuple(reference.confidence_interval()))


def test_moderators_follow_their_definitions():
    before = pd.DataFrame(
        [("a", "genre", "x"), ("a", "genre", "y"), ("b", "genre", "x")], columns=COLUMNS
    )
    added = pd.DataFrame(
        [("a", "actor", "p"), ("b", "actor", "p"), ("b", "actor", "q")], columns=COLUMNS
    )
    test = pd.DataFrame({"user_id": ["u", "u", "v"] * 5, "item_id": ["a", "b", "b"] * 5})
    units = units_of_hypotheses(test, before, pd.concat([before, added]), filled=False)
    assert units["H2"].moderator == pytest.approx([1 / 2, 2])
    assert units["H3"].moderator == pytest.approx([1.25, 2])
    assert units["H4"].moderator == pytest.approx([2 / 3, 1 / 3])
    distances = [[cosine(new, old) for old in ([1, 1], [1, 0])] for new in ([1, 1], [0, 1])]
    assert units["H5"].moderator == pytest.approx(np.mean(distances, axis=1))


def experiment(seed, help_per_value):
    """Two models whose errors differ by item, and by `help_per_value` for each value added."""
    random = np.random.default_rng(seed)
    counts = random.integers(1, 7, 150)
    actors = [(item, "actor", random.integers(80)) for item in np.repeat(np.arange(150), counts)]
    before = pd.DataFrame([(item, "genre", item % 5) for item in range(150)], columns=COLUMNS)
    after = pd.concat([before, pd.DataFrame(actors, columns=COLUMNS).drop_duplicates()])
    test = pd.DataFrame(
        {"user_id": random.integers(90, size=1500), "item_id": np.arange(1500) % 150}
    )
    ratings, items = random.integers(1, 6, 1500).astype(float), test["item_id"].to_numpy()
    old, new = random.normal(0, 0.3, (2, 150))[:, items] + random.normal(0, 0.8, 1500)
    tallies = (
        tally(ratings, ratings + old),
        tally(ratings, ratings + new * (1 - help_per_value * counts[items])),
    )
    return test, units_of_hypotheses(test, before, after, filled=False), tallies


def test_a_planted_moderator_is_found_as_statsmodels_finds_it():
    test, units, (old, new) = experiment(0, help_per_value=0.08)
    items = units["H2"]
    found = moderate(items, old, new, test["item_id"], seed=0)["rmse"]
    gain = gains(items.ratings @ old, items.ratings @ new)["rmse"]
    rows = pd.DataFrame(
        {"y": [*0 * gain, *gain], "x": np.repeat([0, 1], 150), "z": [*items.moderator] * 2}
    )
    full = formulas.ols("y ~ x * z", rows).fit(cov_type="HC3")
    reduced = formulas.ols("y ~ x + z", rows).fit()
    assert found.interaction[:2] == pytest.approx((full.params["x:z"], full.bse["x:z"]))
    assert found.cohens_f2 == pytest.approx(
        (full.rsquared - reduced.rsquared) / (1 - full.rsquared)
    )
    assert found.interaction.estimate == pytest.approx(0.08 * 0.85, abs=0.02)


def test_without_an_effect_hypotheses_hold_no_more_than_by_chance():
    rejected = dict.fromkeys(("H1", "H2", "H3", "H4", "H5"), 0)
    for seed in range(40):
        test, units, (old, new) = experiment(seed, help_per_value=0)
        rejected["H1"] += paired_test(test, old, new)["rmse"].direction != 0
        for name, unit in units.items():
            found = moderate(unit, old, new, test["item_id"], seed)
            rejected[name] += found["rmse"].interaction.direction != 0
    assert max(rejected.values()) <= 6, rejected


@pytest.fixture(scope="module")
def linked_market():
    """Users have tastes in directors, which only the catalogue knows; its `shelf` is noise."""
    random = np.random.default_rng(0)
    items, users, size = 200, 90, 4000
    director = random.integers(4, size=items)
    ids = np.arange(items).astype(str)
    known = {
        ("films", "genre"): random.integers(3, size=items),
        ("catalogue", "director"): director,
        ("catalogue", "shelf"): random.integers(4, size=items),
    }
    source = pd.concat(
        pd.DataFrame(
            {"portal": portal, "item_id": ids, "attribute": name, "value": values.astype(str)}
        )
        for (portal, name), values in known.items()
    ).assign(origin="source")
    source = pa.Table.from_pandas(source, preserve_index=False)
    ends = {"left_portal": "films", "left_id": ids, "right_portal": "catalogue", "right_id": ids}
    links = pa.table(pd.DataFrame({**ends, "score": 1.0}))
    linked = extend_attributes(source, links[:170], MATCH_SCHEMA.empty_table())
    guessed = source.to_pandas().query("attribute == 'director'")[170:]
    guessed = pa.Table.from_pandas(
        guessed.assign(portal="films", origin="imputed"), preserve_index=False
    )
    user, item = np.divmod(random.choice(users * items, size, replace=False), items)
    taste = random.normal(0, 1, (users, 4))[user, director[item]]
    reviews = {
        "portal": "films",
        "review_id": np.arange(size).astype(str),
        "user_id": user.astype(str),
        "item_id": item.astype(str),
        "rating": np.clip((3 + taste + random.normal(0, 0.5, size)).round(), 1, 5),
        "reviewed_at": pd.Timestamp("2020-01-01"),
        "split": np.where(random.random(size) < 0.2, "test", "train"),
        "split_group": random.integers(2**63, size=size, dtype=np.uint64),
    }
    return {
        "profile": pa.table({"primary_portal": ["films"]}),
        "reviews": pa.table(pd.DataFrame(reviews)),
        "item_attributes": pa.concat_tables([source, linked, guessed]),
        "attribute_matches": MATCH_SCHEMA.empty_table(),
        "links": links[:170],
        "ensemble_links": links[:170],
        "rule_links": links[:60],
        "model_settings": pa.Table.from_pylist(ModelSettings().rows()),
    }


def test_the_attribute_that_drives_tastes_is_the_one_worth_acquiring(run_step, linked_market):
    build = run_step(COMPLETENESS, linked_market)
    worth = "SELECT recommender, rank, attribute FROM attribute_worth WHERE worth_acquiring"
    assert build.db.sql(worth).fetchall() == [("cbmf", 1, "director"), ("default", 1, "director")]
    effects = "SELECT attribute_set, rmse_gain FROM completeness_effects WHERE users = 'all'"
    gain = dict(build.db.sql(f"{effects} AND recommender = 'cbmf'").fetchall())
    assert gain["extended and imputed"] > gain["all additional attributes"] > gain["10% removed"]
    assert gain["by ensemble links"] > gain["by rule links"] > gain["base"] == 0
    main = "SELECT model FROM completeness_estimates WHERE term = 'rmse' AND estimate > 0"
    supported = {model for (model,) in build.db.sql(f"{main} AND p_value < 0.05").fetchall()}
    assert {"cbmf_h1a", "cbmf_h1b", "default_h1a", "cbmf_h2a"} <= supported
    assert build.findings[-1].startswith("Worth acquiring")


def test_linking_methods_that_did_not_run_are_not_compared(linked_market):
    none = linked_market["links"][:0]
    db = duckdb.connect()
    for name, table in (linked_market | {"rule_links": none, "ensemble_links": none}).items():
        db.register(name, table)
    sets = read_attribute_sets(db, "films", linked_market["reviews"]["item_id"].to_pandas(), seed=0)
    assert "all attributes" in sets.by_name
    assert not {"by rule links", "by ensemble links"} & sets.by_name.keys()


@pytest.mark.parametrize(
    ("table", "rows", "lacking"),
    [
        ("reviews", 0, "300 test ratings"),
        ("reviews", 50, "300 test ratings"),
        ("item_attributes", 200, "20 rated items that gain attributes"),
    ],
)
def test_thin_markets_say_what_they_lack(run_step, linked_market, table, rows, lacking):
    build = run_step(COMPLETENESS, linked_market | {table: linked_market[table][:rows]})
    assert not build.findings
    assert lacking in build.notes[0]
