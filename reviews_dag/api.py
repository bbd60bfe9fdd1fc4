"""Results of a workspace, and the stages on DataFrames, for use from Python."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from reviews_dag.domains import DOMAINS, Domain
from reviews_dag.errors import UserError
from reviews_dag.storage.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd

    from reviews_dag.advice.advisor import Advisor
    from reviews_dag.link.options import Method


class Results(Snapshot):
    """One market's published results, as they were when opened."""

    @property
    def tables(self) -> list[str]:
        return [name for (name,) in self.db.sql("SHOW TABLES").fetchall()]

    def frame(self, name: str) -> pd.DataFrame:
        """A table as pandas; `table` gives it as Arrow."""
        return self.table(name).to_pandas()

    def sql(self, query: str, *parameters: object) -> pd.DataFrame:
        """results.sql("FROM reviews WHERE item_id = ?", "B004LLIKVU")"""
        self.require_named_in(query)
        try:
            return self.db.execute(query, parameters).df()
        except duckdb.Error as error:
            raise UserError(str(error)) from error

    @cached_property
    def advisor(self) -> Advisor:
        """The served model, with `predict`, `recommend` and `advise`."""
        from reviews_dag.advice.published import open_advisor

        return open_advisor(self)


def open_workspace(path: str | Path = "workspace", market: str | None = None) -> Results:
    """open_workspace("workspace", "hotels").frame("mentions")"""
    return Results(path, market)


def link_items(
    left: pd.DataFrame | pa.Table, right: pd.DataFrame | pa.Table, method: Method = "default"
) -> pd.DataFrame:
    """`left_id`, `right_id` and `score` of the rows that describe the same thing, best first.

    The tables may have any columns. Ids are the text of a column such as `id`, or row numbers.
    """
    from reviews_dag.link.linker import link_tables

    return link_tables(left, right, method=method).to_pandas()


def extract_aspects(
    reviews: pd.DataFrame | pa.Table | Iterable[str], domain: Domain | None = None
) -> pd.DataFrame:
    """One row per mention, for a table with a `text` column or for plain texts.

    `review_id` is the table's own or else the position of the text. The domain is guessed from
    the texts unless given.
    """
    import pandas as pd

    from reviews_dag.aspects.analysis import MENTION_KEYS, Analyst

    if domain not in (None, *DOMAINS):
        raise UserError(f"There is no domain {domain!r}. Choose from: {', '.join(DOMAINS)}.")
    frame = reviews.to_pandas() if isinstance(reviews, pa.Table) else reviews
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame({"text": [frame] if isinstance(frame, str) else list(frame)})
    if "text" not in frame:
        raise UserError(f"The reviews need a column text; they have {list(frame.columns)}.")
    texts = ["" if pd.isna(text) else str(text) for text in frame["text"]]
    ids = frame["review_id"] if "review_id" in frame else range(len(frame))
    mentions = [
        {"review_id": review_id, **mention}
        for review_id, record in zip(ids, Analyst(domain).analyse(texts), strict=True)
        for mention in record["mentions"]
    ]
    return pd.DataFrame(mentions, columns=["review_id", *MENTION_KEYS]).convert_dtypes()
