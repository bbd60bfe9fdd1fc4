"""Ties each market of a workspace to one source, and refuses runs that would lose results."""

from pathlib import Path

from reviews_dag.config import Market
from reviews_dag.errors import UserError
from reviews_dag.sources import is_remote, load_markets, resolve_source
from reviews_dag.standardize.discovery import dump_files
from reviews_dag.storage.workspace import Workspace


def register(workspace: Workspace, source: str | Path, market: Market) -> None:
    """Record where the market comes from, which is how the UI and the schedule find it."""
    location = resolve_source(source)
    recorded = workspace.source_of(market.name)
    has_results = market.name in workspace.published_markets()
    if recorded not in (None, location) and has_results and not _same_dumps(recorded, market):
        raise UserError(
            f"Market {market.name} of {workspace.root} comes from {recorded}, not from {location}. "
            "Nothing was changed. Use another --workspace or, if the dumps have moved, "
            f"`reviews-dag relocate {market.name} PATH`."
        )
    require_dumps(workspace, market)
    workspace.create()
    if recorded != location:
        workspace.record_source(market.name, location)


def recorded_market(workspace: Workspace, name: str) -> Market:
    """The market as its source describes it now."""
    source = workspace.source_of(name)
    if source is None:
        raise UserError(f"{workspace.root} has no market {name}. Add it with `reviews-dag run`.")
    markets = load_markets(source)
    if Path(source).suffix.lower() != ".toml":
        return markets[0].model_copy(update={"name": name})
    for market in markets:
        if market.name == name:
            return market
    raise UserError(f"{source} no longer lists the market {name}. Nothing was changed.")


def require_dumps(workspace: Workspace, market: Market) -> None:
    """A vanished or emptied source is more often an unmounted disk than a wish to delete all."""
    local = [Path(place) for place in market.locations() if not is_remote(place)]
    for path in local:
        if not path.exists():
            raise UserError(f"Market {market.name}: {path} does not exist. Nothing was changed.")
        if workspace.root.is_relative_to(path):
            raise UserError(
                f"The workspace {workspace.root} lies inside the dumps at {path}, which are never "
                "written to. Choose a --workspace outside them."
            )
    if len(local) == len(market.locations()) and not any(
        file.path.stat().st_size for file in dump_files(market)
    ):
        places = ", ".join(market.locations())
        raise UserError(f"Market {market.name}: {places} is empty. Nothing was changed.")


def _same_dumps(recorded: str | None, market: Market) -> bool:
    """Whether a reviews.toml merely adds options to a folder that was run without one."""
    return market.locations() == [recorded]
