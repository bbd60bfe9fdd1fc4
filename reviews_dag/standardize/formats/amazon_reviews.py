"""Amazon reviews: the McAuley lab's 2014, 2018 and 2023 sets, and Amazon's own US reviews."""

import re

from reviews_dag.standardize.model import Format

_ASIN = re.compile(r"B[0-9A-Z]{9}|\d{9}[\dX]")
_USER = re.compile(r"A[0-9A-Z]{6,}")


def name_rating_columns(rows: list[list[str]], _: str) -> tuple[str, ...] | None:
    """The ratings-only files have no header; 2014 puts the user first and 2018 the product."""

    def mostly(pattern: re.Pattern[str], column: int) -> bool:
        fitting = sum(
            len(row) >= 4 and bool(pattern.fullmatch(row[column].strip())) for row in rows
        )
        return 2 * fitting > len(rows)

    if mostly(_USER, 0) and mostly(_ASIN, 1):
        return ("reviewerID", "asin", "overall", "unixReviewTime")
    if mostly(_ASIN, 0) and mostly(_USER, 1):
        return ("asin", "reviewerID", "overall", "unixReviewTime")
    return None


FORMATS = [
    Format(
        "Amazon reviews (2014, 2018)",
        "amazon",
        has="reviewerID asin overall",
        columns={
            "user_id": "reviewerID",
            "item_id": "asin",
            "rating": "overall",
            "reviewed_at": "unixReviewTime reviewTime",
            "title": "summary",
            "text": "reviewText",
        },
        names_for=name_rating_columns,
    ),
    Format(
        "Amazon reviews (2023)",
        "amazon",
        has="user_id parent_asin rating",
        columns={
            "user_id": "user_id",
            "item_id": "parent_asin",
            "rating": "rating",
            "reviewed_at": "timestamp sort_timestamp",
            "title": "title",
            "text": "text",
        },
    ),
    Format(
        "Amazon US reviews",
        "amazon",
        has="customer_id product_id product_parent star_rating",
        columns={
            "review_id": "review_id",
            "user_id": "customer_id",
            "item_id": "product_id",
            "rating": "star_rating",
            "reviewed_at": "review_date",
            "title": "review_headline",
            "text": "review_body",
            "name": "product_title",
            "parent_id": "product_parent",
            "category": "product_category",
        },
        quotes_are_text=True,
    ),
]
