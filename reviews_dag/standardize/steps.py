"""The steps of the standardize stage."""

from pathlib import Path

from reviews_dag.config import Market
from reviews_dag.standardize import tables
from reviews_dag.standardize.discovery import dump_files
from reviews_dag.steps import Step


def _dumps_and_how_to_read_them(market: Market, _: Path) -> object:
    """No path counts, so that moving the dumps redoes nothing."""
    files = [(dump.name, dump.portal, dump.path.stat()) for dump in dump_files(market)]
    return (
        [(name, portal, status.st_size, status.st_mtime_ns) for name, portal, status in files],
        {name: portal.model_dump(exclude={"path"}) for name, portal in market.portals.items()},
    )


STANDARDIZE = Step(
    "standardize",
    "standardize",
    "reviews_dag.standardize.stage:standardize",
    outputs=(
        tables.ITEMS,
        tables.REVIEWS,
        tables.SOURCE_ATTRIBUTES,
        tables.ASPECT_RATINGS,
        tables.REJECTS,
        tables.DUMP_FILES,
        tables.PROFILE,
    ),
    options=("domain", "primary", "filters"),
    watch=_dumps_and_how_to_read_them,
)
STEPS = (STANDARDIZE,)
