"""Links on the real markets, and what the linked cast and directors do to the rating error.

python -m benchmarks.link_markets
"""

import tempfile

import numpy as np

from benchmarks.link import f1_score, read_gold
from benchmarks.measure import data_folder
from reviews_dag.pipeline import run
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.train.frames import ratings_from_frames
from reviews_dag.train.models import fit_model
from reviews_dag.train.options import ModelName
from reviews_dag.train.tuning import tune

_LINK_TABLES = ("links", "ensemble_links", "rule_links")
_MODELS: tuple[ModelName, ...] = ("biases", "cbmf", "cbmf_biases", "stack")
_ATTRIBUTE_SETS = {
    "own": "origin = 'source'",
    "with cast": "origin = 'source' OR (origin = 'linked' AND attribute IN ('actors', 'director'))",
}


def report_restaurants(market: Snapshot) -> None:
    """There is no gold, but a shared phone nearly always means a match."""
    same_phone = r"""
        SELECT a.item_id AS left_id, b.item_id AS right_id FROM items a JOIN items b
        ON right(regexp_replace(a.phone, '\D', '', 'g'), 10)
            = right(regexp_replace(b.phone, '\D', '', 'g'), 10)
        WHERE a.portal = 'yelp' AND b.portal = 'tripadvisor'"""
    pairs = set(market.db.sql(same_phone).fetchall())
    for table in _LINK_TABLES:
        links = set(market.db.sql(f"SELECT left_id, right_id FROM {table}").fetchall())
        print(f"{table}: {len(links)}, with {len(links & pairs)} of {len(pairs)} same-phone pairs")


def report_movies(market: Snapshot) -> None:
    gold = read_gold(data_folder() / "linkage" / "movies_market_gold.csv")
    for table in _LINK_TABLES:
        links = market.table(table).to_pandas()
        print(f"{table}: {len(links):,}, F1 {f1_score(links, gold):.1f}")
    reviews = market.table("reviews").to_pandas().sort_values("review_id")
    train, test = reviews[reviews.split == "train"], reviews[reviews.split == "test"]
    errors = {}
    for name, condition in _ATTRIBUTE_SETS.items():
        query = f"FROM item_attributes WHERE portal = 'movielens' AND ({condition}) ORDER BY ALL"
        ratings = ratings_from_frames(train, attributes=market.db.sql(query).to_arrow_table())
        settings = tune(ratings, seed=0)
        pairs = ratings.index.users(test.user_id), ratings.index.items(test.item_id)
        for model in _MODELS:
            predicted = fit_model(model, ratings, settings, 0).predict(*pairs).rating
            errors[model, name] = (predicted - test.rating.to_numpy()) ** 2
    users = test.user_id.factorize()[0]
    # Users are resampled, since one user's errors go together.
    draws = np.random.default_rng(0).poisson(1, (2000, users.max() + 1))
    for model in _MODELS:
        own, cast = (errors[model, name] for name in _ATTRIBUTE_SETS)
        before, after = (
            np.sqrt(draws @ np.bincount(users, e) / (draws @ np.bincount(users)))
            for e in (own, cast)
        )
        low, high = np.quantile(after - before, [0.025, 0.975])
        print(
            f"{model}: RMSE {own.mean() ** 0.5:.4f}, with cast and directors "
            f"{cast.mean() ** 0.5:.4f}, change {low:+.4f} to {high:+.4f}"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as workspace:
        for name, report in (("restaurants", report_restaurants), ("movies", report_movies)):
            run(data_folder() / "markets" / name, workspace, ["standardize", "link", "integrate"])
            with Snapshot(workspace, name) as market:
                report(market)


if __name__ == "__main__":
    main()
