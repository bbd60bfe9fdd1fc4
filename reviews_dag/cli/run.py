"""`run`, `demo` and `relocate`: build markets from their dumps."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviews_dag.cli.options import workspace_option
from reviews_dag.errors import UserError
from reviews_dag.stages import STAGES, Stage

if TYPE_CHECKING:
    from reviews_dag.storage.workspace import Workspace

_until_option = click.option(
    "--until", type=click.Choice(STAGES), default="report", help="Stop after this stage."
)


@click.command()
@click.argument("path", required=False)
@_until_option
@workspace_option
@click.option("--market", help="Run only this market.")
def run(path: str | None, until: Stage, workspace: Path, market: str | None) -> None:
    """Build every table, model and report from raw dumps.

    PATH is a dump file, a market's folder (sub-folders are portals), an s3:// prefix or a
    reviews.toml. Without it, the markets that the workspace already has are brought up to date.
    """
    _run(path, until, workspace, market)


@click.command()
@_until_option
@workspace_option
def demo(until: Stage, workspace: Path) -> None:
    """Run everything on generated Yelp, Amazon and TripAdvisor dumps."""
    from reviews_dag.storage.atomic import atomic_path
    from reviews_dag.storage.workspace import Workspace
    from reviews_dag.synthetic.demo import write_demo

    opened = Workspace(workspace)
    opened.create()
    dumps = opened.root / "demo_dumps"
    if not dumps.exists():
        with atomic_path(dumps) as draft:
            draft.mkdir()
            write_demo(draft)
    _run(str(dumps), until, workspace, None)


@click.command()
@click.argument("market")
@click.argument("path")
@workspace_option
def relocate(market: str, path: str, workspace: Path) -> None:
    """Record that a market's dumps, or its reviews.toml, now lie at PATH."""
    from reviews_dag.engine.registration import move_source
    from reviews_dag.storage.workspace import Workspace

    move_source(Workspace(workspace), market, path)


def _run(path: str | None, until: Stage, root: Path, only: str | None) -> None:
    from reviews_dag.engine.registration import register_markets
    from reviews_dag.storage.workspace import Workspace

    workspace = Workspace(root)
    markets, failures = register_markets(workspace, path, only)
    if markets:
        from reviews_dag.definitions import materialize

        failures |= materialize(workspace, markets, until)
    if finished := [market for market in markets if market not in failures]:
        _print_results(workspace, finished, until)
    if failures:
        raise UserError("\n".join(f"{market}: {cause}" for market, cause in failures.items()))


def _print_results(workspace: "Workspace", markets: list[str], until: Stage) -> None:
    for market in markets:
        manifest = workspace.market(market).manifest()
        tables = ("items", "reviews", "rejects", "links", "mentions", "recommendations")
        stale = manifest.stale_steps()
        current = {name for name, r in manifest.producers().items() if r.step not in stale}
        counts = ", ".join(f"{manifest.rows(t):,} {t}" for t in tables if t in current)
        click.echo(f"{market}{' (synthetic)' if manifest.synthetic else ''}: {counts}")
        if stale:
            click.echo("  Later results are now stale; `reviews-dag status` gives their dates.")
    if until == "report":
        click.echo(f"Report: {workspace.report / 'index.html'}")
    click.echo(f"Tables: {workspace.database}")


COMMANDS = [run, demo, relocate]
