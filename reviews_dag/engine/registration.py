"""Ties each market of a workspace to one source, and refuses runs that would lose results."""

from pathlib import Path

from reviews_dag.config import Market
from reviews_dag.errors import UserError
from reviews_dag.sources import is_remote, load_markets, resolve_source
from reviews_dag.standardize.discovery import dump_files
from reviews_dag.storage.workspace import Workspace


def register_markets(
    workspace: Workspace, source: str | None, only: str | None
) -> tuple[list[str], dict[str, str]]:
    """The markets that can run, and why each of the others was refused."""
    listed = {market.name: market for market in load_markets(source)} if source else {}
    names = list(listed) if source else workspace.recorded_markets()
    if not names:
        raise UserError(f"{workspace.root} has no market yet. Give the PATH of some dumps.")
    if only is not None and only not in names:
        raise UserError(f"There is no market {only!r}. Choose from: {', '.join(names)}.")
    accepted, refused = [], {}
    for name in [only] if only else names:
        try:
            if source:
                register(workspace, source, listed[name])
            accepted.append(name)
        except UserError as error:
            refused[name] = str(error)
    return accepted, refused


def move_source(workspace: Workspace, name: str, source: str) -> None:
    if workspace.source_of(name) is None:
        raise UserError(f"{workspace.root} has no market {name}.")
    require_dumps(workspace, _market_at(resolve_source(source), name))
    workspace.record_source(name, resolve_source(source))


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
    return _market_at(resolve_source(source), name)


def _market_at(source: str, name: str) -> Market:
    markets = load_markets(source)
    if Path(source).suffix.lower() != ".toml":
        return markets[0].model_copy(update={"name": name})
    for market in markets:
        if market.name == name:
            return market
    raise UserError(f"{source} does not list the market {name}. Nothing was changed.")


def require_dumps(workspace: Workspace, market: Market) -> None:
    """A vanished or emptied source is more often an unmounted disk than a wish to delete all."""
    local = [Path(place) for place in market.locations() if not is_remote(place)]
    for path in local:
        if not path.exists():
            raise UserError(f"{path} does not exist. Nothing was changed.")
        if workspace.root == path:
            raise UserError(
                f"{path} holds the dumps, which are never written to. Choose another --workspace."
            )
    if len(local) == len(market.locations()) and not any(
        file.path.stat().st_size for file in dump_files(market)
    ):
        places = ", ".join(market.locations())
        raise UserError(f"{places} is empty. Nothing was changed.")


def _same_dumps(recorded: str | None, market: Market) -> bool:
    """Whether a reviews.toml merely adds options to a folder that was run without one."""
    return market.locations() == [recorded]
