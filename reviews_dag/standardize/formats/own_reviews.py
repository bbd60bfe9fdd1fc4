"""Anyone's own reviews, understood by their column names and the mapping in reviews.toml."""

from reviews_dag.standardize.fields import Fields
from reviews_dag.standardize.model import OWN_SCALE, Format, Rank, Source
from reviews_dag.standardize.usual_names import ABOUT_THE_REVIEW, lists_items, review_columns


def is_review_table(fields: Fields, source: Source) -> bool:
    found = review_columns(fields, source)
    if source.items_only or not found["rating"] or lists_items(fields, source):
        return False
    if found["item_id"]:
        return True
    # Reviews are taken to be of one item only if no unknown column could name their items.
    used = {path[0] for paths in found.values() for path in paths}
    unknown = [name for name, path in fields.items() if len(path) == 1 and path[0] not in used]
    is_of_one_item = source.options.item or all(map(ABOUT_THE_REVIEW.fullmatch, unknown))
    return bool(is_of_one_item) and len(used) > 1


FORMATS = [
    Format(
        "reviews table",
        portal=None,
        rank=Rank.ANY_REVIEWS,
        accepts=is_review_table,
        find_columns=review_columns,
        scale=OWN_SCALE,
    )
]
