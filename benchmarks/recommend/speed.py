"""Fitting speed at the papers' sizes, and the two stages on a generated market of any size."""

import pkgutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import measure
from benchmarks.recommend.peers import PEERS
from reviews_dag.build import Build
from reviews_dag.config import Market
from reviews_dag.evaluate.steps import STEPS as EVALUATE_STEPS
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.views import connect, create_view
from reviews_dag.synthetic.market import SyntheticMarket
from reviews_dag.synthetic.tables import market_tables
from reviews_dag.train.arrays import tally, with_values
from reviews_dag.train.cbmf import fit_cbmf
from reviews_dag.train.frames import ratings_from_frames
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import BiasSettings, CbmfSettings, SulmSettings
from reviews_dag.train.steps import STEPS as TRAIN_STEPS
from reviews_dag.train.sulm import fit_sulm


def _random_ratings(reviews: int, users: int, items: int) -> Ratings:
    """With 69 aspects, six a review, and 200 attribute values, 25 an item."""
    random = np.random.default_rng(0)
    ids = {"user_id": random.integers(users, size=reviews), "item_id": np.arange(reviews) % items}
    values = [f"value {number}" for number in random.integers(200, size=25 * items)]
    ratings = ratings_from_frames(
        pd.DataFrame(ids | {"rating": random.integers(1, 6, reviews)}),
        attributes=pd.DataFrame(
            {"item_id": np.arange(items).repeat(25), "attribute": "tag", "value": values}
        ),
    )
    cells = tally(
        np.arange(reviews).repeat(6), random.integers(69, size=6 * reviews), (reviews, 69)
    )
    return replace(
        ratings,
        index=replace(ratings.index, aspects=tuple(map(str, range(69)))),
        aspects=with_values(cells, random.choice([1, 3], cells.nnz)),
    )


@click.command()
def speed() -> None:
    """One SULM update is all three phases of one review."""
    warm_up = _random_ratings(500, 50, 20)
    fit_sulm(warm_up, SulmSettings(), 0)
    fit_cbmf(warm_up, CbmfSettings(), 0)

    ratings, settings = _random_ratings(480_000, 23_209, 10_000), SulmSettings()
    with measure() as cost:
        fit_sulm(ratings, settings, 0)
    rate = len(ratings) * settings.epochs / cost.cpu_seconds
    print(f"SULM, 480,000 reviews, {settings.epochs} epochs: {cost}; {rate:,.0f} updates a CPU s")

    ratings = _random_ratings(367_000, 20_000, 5_367)
    for name, biases in (("CBMF", None), ("CBMF with biases", BiasSettings())):
        with measure() as cost:
            fit_cbmf(ratings, CbmfSettings(), 0, biases)
        print(f"{name}, 367,000 ratings of 5,367 items, 8 factors: {cost}")
    svd = next(peer for peer in PEERS if peer.name == "Surprise SVD")
    with measure() as cost:
        svd.fit(ratings, [], n_factors=8)
    print(f"Surprise SVD, the same ratings without attributes, 8 factors: {cost}")


def _write_inputs(folder: Path, market: SyntheticMarket) -> None:
    tables = market_tables(market, text=False)
    ids = tables.items.select(["portal", "item_id"])
    keys = tables.mentions.select(["portal", "review_id", "sentence_index", "polarity"])[:0]
    for name, table in {
        "profile": pa.table({"primary_portal": ids["portal"][:1]}),
        "entities": ids.append_column("entity_id", ids["item_id"]),
        "extracted_sentences": keys.rename_columns({"polarity": "sentiment"}).append_column(
            "score", pa.array([], pa.float32())
        ),
        **{name: getattr(tables, name) for name in ("items", "item_attributes", "reviews")},
        **{name: getattr(tables, name) for name in ("mentions", "vocabulary")},
    }.items():
        (folder / name).mkdir()
        pq.write_table(table, folder / name / "rows.parquet", row_group_size=122_880)


@click.command()
@click.option("--ratings", default=5_000_000, show_default=True)
def scale(ratings: int) -> None:
    """Every step of train and evaluate, with a user for 5 ratings and an item for 33."""
    generated = SyntheticMarket(ratings * 3 // 100, ratings // 5, ratings, small_talk=0)
    with tempfile.TemporaryDirectory() as name:
        folder, market = Path(name), Market(name="generated")
        # In a process of its own, so that generating is no part of the memory measured.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(_write_inputs, folder, generated).result()
        for step in (*TRAIN_STEPS, *EVALUATE_STEPS):
            with measure() as cost, connect(market.settings, folder / "spill") as db:
                inputs = {path.name: path for path in folder.iterdir()}
                for table, path in inputs.items():
                    if files := sorted(path.glob("*.parquet")):
                        create_view(db, table, files)
                upstream = Manifest(market=market.name)
                build = Build(step, market, db, folder, folder, folder, folder, upstream, inputs)
                pkgutil.resolve_name(step.function)(build)
            print(f"{step.name}: {cost}", flush=True)
