"""Every user's top list, as rows of `recommendations`."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from reviews_dag.advice.aspect_choice import AspectChooser
from reviews_dag.train.arrays import Integers, blocks

_USERS_A_TABLE = 50_000
_PAIRS_A_BLOCK = 4_096


def recommendation_tables(chooser: AspectChooser, count: int) -> Iterator[pa.Table]:
    """In order of user and rank."""
    recommender, index = chooser.recommender, chooser.recommender.index
    names = pa.array(index.aspects, pa.string())
    everyone = np.arange(len(index.user_ids))
    for some in blocks(len(everyone), _USERS_A_TABLE):
        parts = recommender.top_lists(everyone[some], count)
        rows, ranks, items, rating, p_like = map(np.concatenate, zip(*parts, strict=True))
        users = everyone[some][rows]
        picks = [
            [side.aspects for side in chooser.choose(users[block], items[block])]
            for block in blocks(len(users), _PAIRS_A_BLOCK)
        ]
        to_try, to_avoid = map(np.concatenate, zip(*picks, strict=True))
        yield pa.table(
            {
                "user_id": index.user_ids.take(users),
                "rank": ranks,
                "item_id": index.item_ids.take(items),
                "rating": rating.round(4),
                "p_like": p_like.round(4),
                "try_aspects": _name_lists(to_try, names),
                "avoid_aspects": _name_lists(to_avoid, names),
            }
        )


def _name_lists(aspects: Integers, names: pa.Array) -> pa.Array:
    named = aspects >= 0
    starts = np.concatenate([[0], np.cumsum(named.sum(axis=1))]).astype(np.int32)
    return pa.ListArray.from_arrays(starts, names.take(aspects[named]))
