"""One fixed split of the ratings, on which recommenders are fitted with varying attributes."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from reviews_dag.studies.completeness.accuracy import tally
from reviews_dag.studies.regression.likelihood import Floats
from reviews_dag.studies.sampling import shuffled_order
from reviews_dag.train.frames import ratings_from_frames
from reviews_dag.train.models import fit_model
from reviews_dag.train.options import ModelName
from reviews_dag.train.settings import ModelSettings

_MODELS: dict[str, ModelName] = {"biases": "biases", "cbmf": "cbmf", "default": "stack"}


def draw_ratings(db: duckdb.DuckDBPyConnection, portal: str, size: int, seed: int) -> pd.DataFrame:
    """Up to `size` of a portal's ratings, by whole users that have some in training."""
    return db.execute(
        f"""WITH users AS (
            SELECT portal, user_id, count(*) FILTER (split = 'train') AS activity,
                {shuffled_order(seed, "user_id")} AS place,
                sum(count(*)) OVER (ORDER BY place, user_id) - count(*) AS earlier
            FROM reviews WHERE portal = $1 AND user_id IS NOT NULL
            GROUP BY portal, user_id HAVING activity > 0 AND count(*) > 1
        )
        SELECT review_id, user_id, item_id, rating::DOUBLE AS rating, reviewed_at, split,
            split_group, activity
        FROM reviews JOIN users USING (portal, user_id) WHERE earlier < $2
        ORDER BY place, user_id, review_id""",
        [portal, size],
    ).df()


class Trial:
    """Fits `cbmf`, `default` or `biases` to the training ratings, and tallies the test ratings."""

    def __init__(self, ratings: pd.DataFrame, settings: ModelSettings, seed: int) -> None:
        self.test = ratings[ratings["split"] == "test"].reset_index(drop=True)
        items = ratings[["item_id"]].drop_duplicates()
        self._training = ratings_from_frames(ratings[ratings["split"] == "train"], items)
        self._settings = settings
        self._seed = seed
        self._done: dict[tuple[str, int], Floats] = {}

    def tallies(self, recommender: str, attributes: pd.DataFrame) -> Floats:
        """See `accuracy.tally`. Sets with the same rows, as many are, share one fit."""
        key = recommender, int(pd.util.hash_pandas_object(attributes, index=False).sum())
        if key not in self._done:
            schema = pa.schema([(name, pa.string()) for name in attributes])
            ratings = self._training.with_attributes(pa.table(attributes, schema=schema))
            model = fit_model(_MODELS[recommender], ratings, self._settings, self._seed)
            users = ratings.index.users(self.test["user_id"])
            predicted = model.predict(users, ratings.index.items(self.test["item_id"])).rating
            self._done[key] = tally(self.test["rating"].to_numpy(), predicted.astype(np.float64))
        return self._done[key]
