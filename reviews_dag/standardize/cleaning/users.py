"""User ids. A name is never kept: it becomes a hash, and a placeholder becomes no user."""

import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.hashing import user_id_from_name
from reviews_dag.standardize.cleaning.values import BLANKS, clean_ids, null_where

_PLACEHOLDERS = frozenset(
    {blank.lower() for blank in BLANKS}
    | {"anonymous", "anon", "unknown", "guest", "deleted", "[deleted]", "customer", "user", "-"}
    | {"lass=", "class=", "a traveler", "a traveller", "qype user", "verified buyer"}
    | {
        f"{article}{portal} {person}"
        for article in ("", "a ", "an ")
        for portal in ("tripadvisor", "amazon", "kindle", "yelp", "google", "facebook", "anonymous")
        for person in ("member", "customer", "user", "reviewer")
    }
)
_PLACEHOLDER_ARRAY = pa.array(sorted(_PLACEHOLDERS))
_SHAPED_LIKE_AN_ID = (
    r"^([a-zA-Z]{0,2}|[A-Z]{3,4}|(?i:user|usr|customer|cust|guest|member))[-_ #]?\d[\d_-]*$"
    r"|^[0-9a-f-]{16,}$|^[A-Z]*\d[A-Z\d]{7,}$"
)


def is_placeholder(name: str) -> bool:
    return name.strip().lower() in _PLACEHOLDERS


def user_ids(ids: pa.Array, names: pa.Array, ids_may_be_names: bool = False) -> pa.Array:
    """The portal's id where there is one, and else the hash of the name."""
    ids, names = _without_placeholders(ids), _without_placeholders(names)
    if ids_may_be_names:
        is_id = pc.match_substring_regex(ids, _SHAPED_LIKE_AN_ID)
        ids, names = pc.if_else(is_id, ids, None), pc.coalesce(ids, names)
    if ids.null_count == 0 or names.null_count == len(names):
        return ids
    distinct = pc.dictionary_encode(names)
    hashes = pa.array(map(user_id_from_name, distinct.dictionary.to_pylist()), pa.string())
    return pc.coalesce(ids, hashes.take(distinct.indices))


def _without_placeholders(texts: pa.Array) -> pa.Array:
    if texts.null_count == len(texts):
        return texts
    texts = clean_ids(texts)
    return null_where(pc.is_in(pc.ascii_lower(texts), _PLACEHOLDER_ARRAY), texts)
