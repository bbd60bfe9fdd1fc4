"""The data behind the item search and the scorecards, cut into shards that load on demand.

Items are numbered from the most reviewed. The first shard stands in the page, so that the report
of most markets is one file. The others are scripts, since a page opened from disk can load those
but cannot fetch JSON.
"""

import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.charts import Chart, Point
from reviews_dag.hashing import fingerprint
from reviews_dag.report.rows import ITEM_NAME
from reviews_dag.report.steps import SHARD_FOLDER_PREFIX
from reviews_dag.shared_tables import PRIMARY
from reviews_dag.sql import identifier

SHARD_ITEMS = 1000
_MOST_ASPECTS = 12
_MOST_ADVICE = 3
# A busy item's year with fewer would show a stray rating as a collapse.
_FEWEST_RATINGS_A_YEAR = 10
# Past this many items, only the first advice is backed by quotes: they are most of the bytes.
_ITEMS_WITH_ALL_QUOTES = 3000

_NUMBER_THE_ITEMS = f"""
    CREATE TEMP TABLE numbered_items AS
    SELECT row_number() OVER (ORDER BY reviews DESC, item_id) - 1 AS number, item_standings.*,
        {ITEM_NAME} AS name, concat_ws(', ', address, city) AS place, is_closed
    FROM item_standings JOIN items USING (item_id)
    WHERE {PRIMARY} AND reviews > 0"""
_CHOOSE_THE_ASPECTS = f"""
    CREATE TEMP TABLE shown_aspects AS
    SELECT number, item_id, aspect, mentions, positive_share, peer_share, cards.trend, priority,
        if(priority <= {_MOST_ADVICE}, verdict, NULL) AS advice
    FROM item_scorecards cards JOIN numbered_items USING (item_id) WHERE positive + negative > 0
    QUALIFY advice IS NOT NULL
        OR row_number() OVER (PARTITION BY number ORDER BY mentions DESC, aspect) <= {_MOST_ASPECTS}
    """
_SEARCH_INDEX = "SELECT number, item_id, name, place, reviews FROM numbered_items"
# Each query with the columns that order an item's rows.
_SHARD_TABLES = {
    "items": (
        """SELECT number, item_id, name, place, is_closed, reviews,
            round(mean_rating, 2) AS rating, round(peer_rating, 2) AS peer_rating, peer_group,
            peers, peer_rank, trend, round(recent_rating, 2) AS recent_rating,
            round(earlier_rating, 2) AS earlier_rating, strftime(recent_since, '%B %Y') AS since
        FROM numbered_items""",
        "item_id",
    ),
    "years": (
        f"""SELECT number, year, round(years.mean_rating, 2) AS rating,
            round(years.peer_rating, 2) AS peer_rating
        FROM item_years years JOIN numbered_items item USING (item_id)
        WHERE years.reviews >= least({_FEWEST_RATINGS_A_YEAR}, item.reviews / 20)""",
        "year",
    ),
    "aspects": (
        """SELECT number, aspect, mentions, round(positive_share, 2) AS share,
            round(peer_share, 2) AS peer_share, trend, advice, priority
        FROM shown_aspects""",
        "mentions DESC, aspect",
    ),
    "quotes": (
        f"""SELECT number, aspect, polarity, quote, term, opinion
        FROM aspect_quotes JOIN shown_aspects USING (item_id, aspect)
        WHERE rank = 1 AND (number < {_ITEMS_WITH_ALL_QUOTES}
            OR priority = 1 AND (advice = 'fix') = (polarity = 'negative'))""",
        "aspect, polarity DESC",
    ),
}


@dataclass(frozen=True)
class Scorecards:
    """`first_shard` is JSON that may stand inside a script element."""

    items: int
    shard_items: int
    first_shard: str
    shard_folder: str | None
    trend_chart: Chart


def write_scorecards(db: duckdb.DuckDBPyConnection, folder: Path) -> Scorecards:
    """Writes the shards after the first, and then also an index of all items' names."""
    db.execute(_NUMBER_THE_ITEMS)
    db.execute(_CHOOSE_THE_ASPECTS)
    [(items,)] = db.sql("SELECT count(*) FROM numbered_items").fetchall()
    tables = {
        name: _in_slices(db, query, order, items, SHARD_ITEMS)
        for name, (query, order) in _SHARD_TABLES.items()
    }
    shards = (
        "{" + ",".join(f'"{name}":{part}' for name, part in zip(tables, parts, strict=True)) + "}"
        for parts in zip(*tables.values(), strict=True)
    )
    first_shard = next(shards, "null")
    shard_folder = None
    if items > SHARD_ITEMS:
        draft = folder / SHARD_FOLDER_PREFIX
        draft.mkdir()
        _write_script(draft, "index", next(_in_slices(db, _SEARCH_INDEX, "item_id", items, items)))
        for number, shard in enumerate(shards, start=1):
            _write_script(draft, str(number), shard)
        # Named after its contents, so that no page can read another edition's shards.
        shard_folder = draft.rename(f"{draft}{fingerprint(draft)}").name
    safe_in_page = first_shard.replace("<", "\\u003c")
    return Scorecards(items, SHARD_ITEMS, safe_in_page, shard_folder, _trend_chart())


def _in_slices(
    db: duckdb.DuckDBPyConnection, query: str, order: str, items: int, size: int
) -> Iterator[str]:
    """The rows of each `size` items as JSON, with the column names said once."""
    columns = db.sql(query).columns
    table = db.sql(f"""
        SELECT number, json_array({", ".join(map(identifier, columns))})::TEXT AS line
        FROM ({query}) ORDER BY number, {order}""").to_arrow_table()
    cuts = np.searchsorted(table["number"].to_numpy(), np.arange(0, items + size, size))
    for start, end in itertools.pairwise(cuts):
        lines = table["line"][start:end].combine_chunks()
        joined = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), ",")[0].as_py()
        yield f'{{"columns":{json.dumps(columns)},"rows":[{joined}]}}'


def _write_script(folder: Path, name: str, data: str) -> None:
    (folder / f"{name}.js").write_text(f'reportData["{name}"]={data};', encoding="utf-8")


def _trend_chart() -> Chart:
    """The page puts each item's own years in the place of these points."""
    return Chart(
        title="Rating by year",
        kind="line",
        x_label="Year",
        y_label="Average stars",
        points=[Point(x=0, y=0, series=series) for series in ("This one", "Its peers")],
    )
