"""Imputation of Yelp's business attributes, beside the mode and scikit-learn's KNNImputer.

python -m benchmarks.imputation [--seeds 1 2 3] [--scale]
"""

import argparse

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from benchmarks.measure import data_folder, measure
from reviews_dag.integrate.imputation import impute_attributes, portal_catalogue
from reviews_dag.integrate.neighbours import similar_items
from reviews_dag.integrate.options import Choice
from reviews_dag.integrate.validation import knn_estimates
from reviews_dag.standardize.item_file import read_items

_CELL = ["item_id", "attribute"]
_HIDDEN_SHARE = 0.1
_METHODS: tuple[Choice, ...] = ("auto", "regression", "hot_deck", "mean_mode")


def compare_on_hidden_cells(items: pa.Table, attributes: pa.Table, seed: int) -> pd.DataFrame:
    """Hide a tenth of the single-choice values from all methods, and see who restores them."""
    portal = items["portal"][0].as_py()
    choices = [
        a.name for a in portal_catalogue(portal, attributes, items).attributes if a.kind == "choice"
    ]
    cells = attributes.to_pandas().sort_values([*_CELL, "value"])
    draws = np.random.default_rng(seed).random(len(cells))
    hidden = cells.attribute.isin(choices) & (draws < _HIDDEN_SHARE)
    known = pa.Table.from_pandas(cells[~hidden], preserve_index=False)
    guesses, seconds = {}, {}
    for method in _METHODS:
        with measure() as cost:
            values = impute_attributes(known, items, method=method, seed=seed).values.to_pandas()
        guesses[str(method)] = values[values.attribute.isin(choices)].set_index(_CELL).value
        seconds[str(method)] = cost.cpu_seconds
    with measure() as cost:
        guesses["KNNImputer"] = _knn_guesses(portal, known, items)
    seconds["KNNImputer"] = cost.cpu_seconds
    table = cells[hidden].set_index(_CELL)[["value"]].join(pd.DataFrame(guesses))
    answered = table.dropna()
    wrong = answered[list(guesses)].ne(answered.value, axis=0)
    by_attribute = wrong.groupby("attribute").mean()
    print(f"{len(answered):,} of {len(table):,} hidden values, {len(by_attribute)} attributes")
    columns = {
        "% wrong": 100 * wrong.mean(),
        "% wrong, mean of attributes": 100 * by_attribute.mean(),
    }
    return pd.DataFrame({**columns, "CPU s": seconds})


def _knn_guesses(portal: str, known: pa.Table, items: pa.Table) -> pd.Series:
    catalogue = portal_catalogue(portal, known, items)
    estimates = knn_estimates(catalogue, np.arange(len(catalogue)), len(catalogue), seed=0)
    guesses = {
        attribute.name: np.array(attribute.labels)[shares.argmax(axis=1)]
        for attribute, shares in zip(catalogue.attributes, estimates, strict=True)
        if attribute.kind == "choice"
    }
    return pd.DataFrame(guesses, catalogue.item_ids).stack().rename_axis(_CELL)


def time_hot_deck() -> None:
    """The search for similar items, on generated items with 20 of 500 features each."""
    similar_items(sparse.eye_array(100, format="csr"), seed=0)  # pays for the imports
    for size in (20_000, 200_000):
        features = sparse.random_array((size, 500), density=0.04, format="csr", dtype="f4", rng=0)
        with measure() as cost:
            similar_items(features, seed=0)
        print(f"{size:,} items: {cost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--scale", action="store_true", help="time the hot deck instead")
    options = parser.parse_args()
    if options.scale:
        time_hot_deck()
        return
    items, attributes = read_items(data_folder() / "formats/yelp_2022/business_sample.json.gz")
    runs = pd.concat(compare_on_hidden_cells(items, attributes, seed) for seed in options.seeds)
    print(runs.groupby(level=0, sort=False).agg(["mean", "std"]).round(2).to_string())


if __name__ == "__main__":
    main()
