"""Measures a market and judges the change since its last good run."""

import time
from datetime import UTC, datetime

from reviews_dag.build import Build
from reviews_dag.health.steps import HEALTH

_NEWEST = "newest_review_unix_seconds"
_STAR_SHARES = [f"share_of_{star}_stars" for star in range(1, 6)]
_SECONDS_A_DAY = 86_400
_MOVED_RATINGS = 0.05
# For each check: its measure, and the lowest and highest ratio to the last run that pass.
_RATIOS = {
    "volume": ("reviews", 0.9, 1.5),
    "link_rate": ("share_of_items_linked", 0.8, 1.2),
    "mention_rate": ("mentions_per_review", 0.8, 1.2),
}
_STAR_SHARES_SQL = ", ".join(
    f"avg((greatest(floor(rating + 0.5), 1) = {star})::INT) AS {name}"
    for star, name in enumerate(_STAR_SHARES, 1)
)
_MEASURES = f"""
    WITH linked AS (
        SELECT left_portal, left_id FROM links UNION SELECT right_portal, right_id FROM links
    ), measures AS (
        SELECT count(*) AS reviews,
            epoch(max(reviewed_at)) AS {_NEWEST},
            (SELECT count(*) FROM linked) / nullif((SELECT count(*) FROM items), 0)
                AS share_of_items_linked,
            (SELECT count(*) FROM mentions) / nullif(count(text), 0) AS mentions_per_review,
            {_STAR_SHARES_SQL}
        FROM reviews
    )
    UNPIVOT (SELECT COLUMNS(*)::DOUBLE FROM measures) ON COLUMNS(*)
"""


def check_health(build: Build) -> None:
    now: dict[str, float] = dict(build.db.sql(_MEASURES).fetchall())
    last_run = build.previous_table(HEALTH.name)
    before: dict[str, float] = {}
    if last_run is not None:
        before = dict(last_run.select("measure", "value").fetchall())
    rows = [{"measure": m, "value": value, "previous": before.get(m)} for m, value in now.items()]
    build.write(HEALTH, rows)
    _judge_freshness(build, now.get(_NEWEST), before.get(_NEWEST))
    for check, (measure, lowest, highest) in _RATIOS.items():
        if before.get(measure):
            value = now.get(measure, 0)
            change = f"{measure} went from {before[measure]:,.6g} to {value:,.6g}."
            build.verdict(HEALTH, check, lowest <= value / before[measure] <= highest, change)
    if all(name in now and name in before for name in _STAR_SHARES):
        moved = sum(abs(now[name] - before[name]) for name in _STAR_SHARES) / 2
        detail = f"{moved:.1%} of ratings moved to another star."
        build.verdict(HEALTH, "rating_mix", moved < _MOVED_RATINGS, detail)


def _judge_freshness(build: Build, newest: float | None, newest_before: float | None) -> None:
    if newest is None:
        return
    limit = build.market.fresh_within_days
    detail = f"The newest review is from {_day(newest)}"
    if newest_before is not None and newest < newest_before:
        build.verdict(HEALTH, "freshness", False, f"{detail}; before, {_day(newest_before)}.")
    elif limit and time.time() - newest > limit * _SECONDS_A_DAY:
        build.verdict(HEALTH, "freshness", False, f"{detail}, over {limit:g} days ago.")
    else:
        build.verdict(HEALTH, "freshness", True, f"{detail}.")


def _day(unix_seconds: float) -> str:
    return f"{datetime.fromtimestamp(unix_seconds, UTC):%Y-%m-%d}"
