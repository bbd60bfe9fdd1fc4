"""Runs the steps without Dagster, with the same checks and the same publication."""

from collections.abc import Collection
from pathlib import Path

from reviews_dag.catalog import all_steps
from reviews_dag.engine.registration import register
from reviews_dag.engine.session import Outcome, open_session
from reviews_dag.sources import load_markets
from reviews_dag.stages import STAGES, Stage
from reviews_dag.storage.workspace import Workspace


def run(
    source: str | Path, workspace: str | Path = "workspace", stages: Collection[Stage] = STAGES
) -> dict[str, dict[str, Outcome]]:
    """Build and publish each market of a dump, a folder or a reviews.toml.

    Gives, for each market and step, the result and whether it took any work.
    """
    opened = Workspace(workspace)
    outcomes = {}
    for market in load_markets(source):
        register(opened, source, market)
        with open_session(opened, market.name) as session:
            steps = [step for step in all_steps() if step.stage in stages]
            outcomes[market.name] = {step.name: session.build(step) for step in steps}
            session.publish()
    return outcomes
