"""The step that scores the trained models on both splits."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from reviews_dag.advice.aspect_choice import read_chooser
from reviews_dag.build import Build
from reviews_dag.evaluate.aspect_scores import with_mentions
from reviews_dag.evaluate.followed_advice import followed_advice
from reviews_dag.evaluate.gate import compare_with_previous
from reviews_dag.evaluate.intervals import Figures, spoken_share
from reviews_dag.evaluate.scoring import score_recommender
from reviews_dag.evaluate.tables import (
    FOLLOWED_ADVICE,
    NOT_WORSE,
    RECOMMENDER_METRICS,
    TEST_PREDICTIONS,
)
from reviews_dag.shared_tables import PRIMARY
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.reading import read_ratings
from reviews_dag.train.recommender import Recommender, fit_recommender, load_recommender
from reviews_dag.train.settings import read_settings

_TEST_ROWS = 100_000


def evaluate_models(build: Build) -> None:
    recommender = load_recommender(build.source("trained_model"))
    test = None if recommender is None else _held_out(build, recommender, "split")
    if recommender is None or test is None:
        build.note("There are too few ratings to hold any out, so no model was scored.")
        return
    _check_against_previous(build)
    figures = score_recommender(recommender, test, build.market.seed)
    build.write(RECOMMENDER_METRICS, list(_metric_rows(figures, "")))
    _write_followed_advice(build, recommender, with_mentions(test))
    _describe(build, figures)
    del recommender, test
    _evaluate_by_time(build)


def _held_out(build: Build, recommender: Recommender, split: str) -> Ratings | None:
    """The test rows of a split, or a stable sample of many, with their predictions written."""
    cut = build.db.sql(f"""
        SELECT max(draw) FROM (
            SELECT hash(review_id) AS draw FROM reviews WHERE {PRIMARY} AND {split} = 'test'
            ORDER BY draw LIMIT {_TEST_ROWS}
        )""").fetchall()[0][0]
    if cut is None:
        return None
    condition = f"{split} = 'test' AND hash(review_id) <= {cut}"
    rows = build.db.sql(f"""
        SELECT review_id, user_id, item_id FROM reviews WHERE {PRIMARY} AND {condition}
        ORDER BY review_id
    """).to_arrow_table()
    index = recommender.index
    predicted = recommender.model().predict(
        index.users(rows["user_id"]), index.items(rows["item_id"])
    )
    columns = {name: rows[name] for name in rows.column_names} | predicted._asdict()
    kind = pa.repeat("random" if split == "split" else "time", len(rows))
    build.write(TEST_PREDICTIONS, pa.table(columns | {"split": kind}))
    return read_ratings(build.db, condition, index)


def _evaluate_by_time(build: Build) -> None:
    earlier = read_ratings(build.db, "time_split = 'train'")
    if len(earlier):
        settings, market = read_settings(build.db), build.market
        recommender = fit_recommender(earlier, settings, market.train, market.seed)
        if (test := _held_out(build, recommender, "time_split")) is not None:
            figures = score_recommender(recommender, test, market.seed)
            build.write(RECOMMENDER_METRICS, list(_metric_rows(figures, "_by_time")))
            return
    build.note("The ratings have too few dates for the models to be scored on the latest ones.")


def _check_against_previous(build: Build) -> None:
    previous = build.previous_table(TEST_PREDICTIONS.name)
    if previous is None:
        return
    tolerance = build.market.evaluate.tolerated_worsening
    if comparison := compare_with_previous(
        build.db, previous.filter("split = 'random'"), tolerance
    ):
        build.verdict(TEST_PREDICTIONS, NOT_WORSE, comparison.passed, comparison.detail)


def _write_followed_advice(build: Build, recommender: Recommender, test: Ratings) -> None:
    if not len(test):
        build.note("No test review mentions an aspect, so advice on aspects was not scored.")
        return
    rows: list[dict[str, Any]] = [
        *followed_advice(read_chooser(build.db, recommender, "user"), "user", test),
        *followed_advice(read_chooser(build.db, recommender, "manager"), "manager", test),
    ]
    build.write(FOLLOWED_ADVICE, rows)
    metrics = [
        row
        | {
            "stage": "evaluate",
            "metric": f"like_share_{row['audience']}_{row['advice']}",
            "value": row["like_share"],
            "sample_size": row["reviews"],
        }
        for row in rows
    ]
    build.write(RECOMMENDER_METRICS, metrics)


def _metric_rows(figures: dict[str, Figures], suffix: str) -> Iterator[dict[str, object]]:
    for model, own in figures.items():
        for metric, figure in own.items():
            yield {
                "stage": "evaluate",
                "model": model,
                "metric": metric + suffix,
            } | figure._asdict()


def _describe(build: Build, figures: dict[str, Figures]) -> None:
    served = figures["default"]
    if "auc" in served:
        build.finding(
            "Given one unseen review that liked its item and one that did not, the recommender "
            f"tells which is which {spoken_share(served['auc'])} of the time; guessing gets 50%."
        )
    build.finding(
        f"Predicted stars are typically off by {served['rmse'].value:.2f}; always guessing the "
        f"market's mean is off by {figures['mean']['rmse'].value:.2f}."
    )
    build.figure("Test ratings", served["rmse"].sample_size)
    build.figure("Error in stars (RMSE)", f"{served['rmse'].value:.3f}")
    if "recall_at_10" not in served:
        build.note("No returning user liked a test item, so top-10 lists were not scored.")
        return
    build.finding(
        f"For the {served['recall_at_10'].sample_size:,} users tested, its top-10 lists hold "
        f"{spoken_share(served['recall_at_10'])} of the held-out items that they liked; lists of "
        f"the most popular items hold {spoken_share(figures['popularity']['recall_at_10'])}."
    )
