"""F1 of the three linking methods on public sets, read as `reviews-dag link` reads them.

python -m benchmarks.link
"""

import zlib
from pathlib import Path
from typing import get_args

import pandas as pd
import pyarrow as pa

from benchmarks.measure import data_folder, measure
from reviews_dag.link.item_files import read_item_table
from reviews_dag.link.linker import link_tables
from reviews_dag.link.options import Method

SETS = (
    "fodors_zagat",
    "restaurants1",
    "osm_fsq_pit",
    "osm_yelp_pit",
    "osm_yelp_sin",
    "amap_dianping_hz",
    "movies1",
    "abt_buy",
    "amazon_google",
)
_KEY = ["left_id", "right_id"]


def load_set(folder: Path) -> tuple[pa.Table, pa.Table, pd.DataFrame]:
    """The left and right items, and the gold pairs."""
    left, right, gold = (next(folder.glob(f"{name}.csv*")) for name in ("left", "right", "gold"))
    return read_item_table(left), read_item_table(right), read_gold(gold)


def read_gold(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"left_id": str, "right_id": str}, keep_default_na=False)


def in_development_half(ids: pd.Series) -> pd.Series:
    """The linker was developed on the gold of these left ids only."""
    return ids.map(lambda item_id: zlib.crc32(item_id.encode()) % 2 == 0).astype(bool)


def f1_score(links: pd.DataFrame, gold: pd.DataFrame) -> float:
    """Gold that lists non-matches is a sample, and only its pairs count."""
    judged = links.merge(gold, on=_KEY, how="inner" if (gold.label == 0).any() else "left")
    return float(200 * judged.label.sum() / (len(judged) + gold.label.sum()))


def without_matches(left: pa.Table, right: pa.Table, gold: pd.DataFrame) -> tuple[pa.Table, ...]:
    """Half of the left items, and the half of the right items that matches none of them."""
    left_ids, right_ids = left["id"].to_pandas(), right["id"].to_pandas()
    matches = gold[gold.label == 1]
    partners = right_ids.isin(matches.right_id[in_development_half(matches.left_id)])
    others = right_ids.isin(matches.right_id) | ~in_development_half(right_ids)
    return left.filter(in_development_half(left_ids).values), right.filter(
        (others & ~partners).values
    )


def measure_set(name: str) -> dict[str, float]:
    left, right, gold = load_set(data_folder() / "linkage" / name)
    row = {}
    for method in get_args(Method):
        with measure() as cost:
            links = link_tables(left, right, method=method).to_pandas()
        row[method] = f1_score(links, gold)
        if method == "default":
            ours, theirs = in_development_half(links.left_id), in_development_half(gold.left_id)
            row["development half"] = f1_score(links[ours], gold[theirs])
            row["held-out half"] = f1_score(links[~ours], gold[~theirs])
            row["CPU s"] = cost.cpu_seconds
    halves = without_matches(left, right, gold)
    if (gold.label == 0).any():  # a sample cannot say which items have no match: split one table
        chosen = in_development_half(left["id"].to_pandas()).values
        halves = left.filter(chosen), left.filter(~chosen)
    row["disjoint: links"] = len(link_tables(*halves))
    row["disjoint: smaller table"] = min(map(len, halves))
    return row


def main() -> None:
    results = pd.DataFrame({name: measure_set(name) for name in SETS}).T
    results.loc["mean"] = results.mean()
    print(results.round(1).to_string())


if __name__ == "__main__":
    main()
