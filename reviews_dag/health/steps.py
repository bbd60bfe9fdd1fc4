"""The step that compares a run with the last good one. Its checks warn and do not block: a
market may rightly shrink or shift, and the results are then still correct.
"""

from datetime import UTC, datetime
from pathlib import Path

from reviews_dag.config import Market
from reviews_dag.contracts import Check, Column, Table
from reviews_dag.steps import Step

HEALTH = Table(
    "health",
    "One row per measure of the data, beside its value in the last good run.",
    (
        Column("measure", "VARCHAR", "What is measured."),
        Column("value", "DOUBLE", "Its value now."),
        Column("previous", "DOUBLE", "Its value in the last good run.", nullable=True),
    ),
    key=("measure",),
    checks=tuple(
        Check(name, description, blocking=False)
        for name, description in {
            "freshness": "The newest review is no older than before, or than fresh_within_days.",
            "volume": "The number of reviews has not fallen by a tenth or grown by half.",
            "rating_mix": "Under 5% of ratings have moved from one star to another.",
            "link_rate": "The share of items with a link has moved by less than a fifth.",
            "mention_rate": "Mentions per review with text have moved by less than a fifth.",
        }.items()
    ),
)


def _day_if_watched(market: Market, edits: Path) -> object:
    return datetime.now(UTC).date() if market.fresh_within_days else None


STEPS = (
    Step(
        "check_health",
        "report",
        "reviews_dag.health.drift:check_health",
        outputs=(HEALTH,),
        inputs=("items", "reviews", "links", "mentions"),
        options=("fresh_within_days",),
        watch=_day_if_watched,
    ),
)
