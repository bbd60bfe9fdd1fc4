"""Runs the steps without Dagster, with the same checks and the same publication."""

from collections.abc import Collection
from pathlib import Path

from reviews_dag.catalog import all_steps
from reviews_dag.engine.registration import register
from reviews_dag.engine.session import Outcome, open_session
from reviews_dag.errors import UserError
from reviews_dag.sources import load_markets
from reviews_dag.stages import STAGES, Stage
from reviews_dag.storage.workspace import Workspace


def run(
    source: str | Path, workspace: str | Path = "workspace", stages: Collection[Stage] = STAGES
) -> dict[str, dict[str, Outcome]]:
    """Build and publish each market of a dump, a folder or a reviews.toml.

    Gives, for each market and step, the result and whether it took any work. A market that
    fails with a `UserError` stops no other: the error is raised once all have had their turn.
    """
    named = [stages] if isinstance(stages, str) else list(stages)
    if unknown := [stage for stage in named if stage not in STAGES]:
        raise UserError(f"There is no stage {unknown[0]!r}. Choose from: {', '.join(STAGES)}.")
    steps = [step for step in all_steps() if step.stage in named]
    opened = Workspace(workspace)
    outcomes, failures = {}, {}
    for market in load_markets(source):
        try:
            register(opened, source, market)
            with open_session(opened, market.name) as session:
                outcomes[market.name] = {step.name: session.build(step) for step in steps}
                session.publish()
        except UserError as error:
            failures[market.name] = error
    if len(failures) == 1:
        raise failures.popitem()[1]
    if failures:
        raise UserError("\n".join(f"{market}: {error}" for market, error in failures.items()))
    return outcomes
