import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviews_dag.synthetic import market as market_module
from reviews_dag.synthetic.columns import portal_ids
from reviews_dag.synthetic.market import SyntheticMarket
from reviews_dag.synthetic.places import place_pair
from reviews_dag.synthetic.tables import market_tables


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    items=st.integers(1, 30),
    users=st.integers(1, 50),
    reviews=st.integers(1, 120),
    domain=st.sampled_from(["restaurants", "laptops"]),
    seed=st.integers(0, 99),
)
def test_planted_mentions_point_at_their_words(items, users, reviews, domain, seed):
    tables = market_tables(SyntheticMarket(items, users, reviews, domain, seed))
    texts = {row["review_id"]: row["text"] for row in tables.reviews.to_pylist()}
    assert len(texts) == reviews
    assert set(tables.mentions["review_id"].to_pylist()) == set(texts)
    for mention in tables.mentions.to_pylist():
        text = texts[mention["review_id"]]
        assert text[mention["start"] : mention["end"]] == mention["term"]
        assert text[mention["opinion_start"] : mention["opinion_end"]] == mention["opinion"]
        sentence = text[mention["sentence_start"] : mention["sentence_end"]]
        assert mention["term"] in sentence
        assert sentence[0].isupper()
        assert sentence[-1] in ".!"
        before = text[: mention["sentence_start"]]
        assert before.count(".") + before.count("!") == mention["sentence_index"]


def test_item_qualities_show_in_the_text_and_the_text_in_the_stars():
    market = SyntheticMarket(items=40, users=500, reviews=6000)
    tables = market_tables(market, text=False)
    with duckdb.connect() as db:
        db.register("reviews", tables.reviews)
        db.register("mentions", tables.mentions)
        db.sql("""CREATE VIEW said AS SELECT *, (polarity = 'positive')::INT AS pleased
                  FROM mentions JOIN reviews USING (review_id) WHERE kind = 'aspect'""")
        praised = dict(
            db.sql(
                "SELECT item_id, avg(pleased) FROM said WHERE aspect = 'service' GROUP BY 1"
            ).fetchall()
        )
        [(with_stars,)] = db.sql("SELECT corr(pleased, rating) FROM said").fetchall()
    service = tables.vocabulary["aspect"].to_pylist().index("service")
    observed = [praised[item] for item in tables.items["item_id"].to_pylist()]
    assert np.corrcoef(observed, market.tastes.item_quality[:40, service])[0, 1] > 0.8
    assert with_stars > 0.35


@pytest.mark.parametrize(("dynamics", "lowest", "highest"), [(1, 0.25, 0.8), (0, -0.1, 0.1)])
def test_early_ratings_are_higher_only_where_dynamics_are_planted(dynamics, lowest, highest):
    market = SyntheticMarket(items=400, users=3000, reviews=40_000, dynamics=dynamics, small_talk=0)
    reviews = market_tables(market, text=False).reviews.to_pandas().sort_values("reviewed_at")
    by_item = reviews.groupby("item_id")["rating"]
    order, centred = by_item.cumcount(), reviews["rating"] - by_item.transform("mean")
    assert lowest < centred[order < 4].mean() - centred[order.between(20, 40)].mean() < highest


def test_a_large_market_comes_in_bounded_batches(monkeypatch):
    monkeypatch.setattr(market_module, "_BATCH_ROWS", 200)
    batches = list(SyntheticMarket(items=300, users=500, reviews=3000).history())
    assert max(len(batch.items) for batch in batches) < 300
    assert sorted(np.concatenate([batch.numbers for batch in batches])) == list(range(3000))


@pytest.mark.parametrize("portal", ["yelp", "amazon", "tripadvisor"])
@pytest.mark.parametrize("kind", ["item", "user", "review"])
def test_ids_are_distinct_also_across_weeks(portal, kind):
    weeks = range(3 if kind == "review" else 1)
    numbers = np.concatenate([np.arange(20_000) + (week << 32) for week in weeks])
    assert len(portal_ids(portal, kind, numbers).unique()) == len(numbers)


def test_shared_places_are_alike_but_not_equal_and_chains_have_branches():
    pair = place_pair(3000, shared=0.5)
    left, right = pair.left.to_pandas(), pair.right.to_pandas()
    both = (
        pair.gold.to_pandas()
        .merge(left, left_on="left_id", right_on="item_id")
        .merge(right, left_on="right_id", right_on="item_id")
    )
    assert len(both) == 1500
    assert 0.4 < (both["name_x"] == both["name_y"]).mean() < 0.8
    assert (both["latitude_x"] - both["latitude_y"]).abs().median() < 0.0005
    assert left["name"].value_counts().max() > 10
    assert left["name"].nunique() > 0.75 * len(left)
