"""What the studies share in drawing rows: whole stars, and an order that looks random."""

WHOLE_STARS = "greatest(1, floor(rating + 0.5))::TINYINT"
"""SQL for a review's stars, with half stars rounded up."""


def shuffled_order(seed: int, *columns: str) -> str:
    """SQL for a sort key that depends on the seed and these columns, not on the order of rows."""
    return f"md5_number_lower(concat_ws('/', {seed:d}, {', '.join(columns)}))"
