"""One run's work on one market: from the published version, through a draft, to the next."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

import duckdb

from reviews_dag.catalog import all_outputs, all_steps
from reviews_dag.engine.arrivals import listing_of
from reviews_dag.engine.execution import RESULT_FILE, execute, input_versions
from reviews_dag.engine.publication import publish
from reviews_dag.engine.recipe import lineage_of, recipe_of
from reviews_dag.engine.registration import recorded_market, require_dumps
from reviews_dag.errors import UserError
from reviews_dag.hashing import fingerprint
from reviews_dag.progress import say
from reviews_dag.quality.expectations import refuse_stray_suites
from reviews_dag.remote import mirror
from reviews_dag.steps import Step
from reviews_dag.storage.cleanup import remove_unfinished, remove_unpublished
from reviews_dag.storage.locks import exclusive
from reviews_dag.storage.manifest import StepResult, result_folder
from reviews_dag.storage.workspace import Workspace

# A slow step runs ahead of its schedule once the number of reviews has moved by this share.
_CHANGE_THAT_WAKES_SLOW_STEPS = 0.05

Work = Literal["built", "unchanged", "kept"]


@dataclass(frozen=True)
class Outcome:
    result: StepResult
    work: Work
    synthetic: bool


class Session:
    """Use `open_session`. Steps that pass join the draft; `publish` shows it to readers."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace = workspace
        self.folder = workspace.market(name)
        recorded = recorded_market(workspace, name)
        require_dumps(workspace, recorded)
        refuse_stray_suites(self.folder.edits, all_outputs().values())
        self._listing = listing_of(recorded)
        self._unconfirmed = {step.name for step in all_steps()}
        self.market = mirror(recorded, self.folder.path / "mirror")
        self.draft = self.folder.manifest()
        self.draft.synthetic = self.market.synthetic

    def build(self, step: Step) -> Outcome:
        self._require_current_inputs(step)
        inputs = input_versions(step, self.draft)
        with _explaining_a_full_disk(self.workspace):
            result, work = self._find_or_execute(step, inputs)
        outcome = Outcome(result, work, self.market.synthetic)
        self._unconfirmed.discard(step.name)
        self.draft.confirmed[step.name] = inputs
        results = {**self.draft.steps, step.name: outcome.result}
        self.draft.steps = {s.name: results[s.name] for s in all_steps() if s.name in results}
        for check in outcome.result.checks:
            if not check.passed:
                say(f"  Warning from check {check.output}.{check.name}: {check.detail}")
        return outcome

    def publish(self) -> None:
        if not self._unconfirmed:
            self.draft.dumps = self._listing
        with _explaining_a_full_disk(self.workspace):
            publish(self.workspace, self.folder, self.draft)

    def _find_or_execute(self, step: Step, inputs: dict[str, str]) -> tuple[StepResult, Work]:
        recipe = recipe_of(step, self.market, self.folder.edits)
        key = fingerprint(recipe, inputs, self._summarized(step))
        title = f"{self.market.name}: {step.stage}/{step.name}"
        # Also finds what an interrupted run had finished.
        stored = self.folder.path / result_folder(step.name, key) / RESULT_FILE
        if stored.exists():
            say(f"{title} is up to date")
            return StepResult.model_validate_json(stored.read_bytes()), "unchanged"
        last = self.draft.steps.get(step.name)
        lineage = lineage_of(step, self.market, self.folder.edits)
        if last and step.slow and last.lineage == lineage and self._can_wait(last):
            say(f"{title} is kept from {last.built_at:%Y-%m-%d}; it follows the slower schedule")
            return last, "kept"
        say(title)
        result = execute(step, self.market, self.folder, self.draft, lineage, key)
        remove_unpublished(self.folder, step.name, but=self.folder.path / result.folder)
        return result, "built"

    def _summarized(self, step: Step) -> object:
        if not step.summarizes:
            return None
        earlier = {self.draft.producers()[name].step for name in step.inputs}
        return self.market.synthetic, {name: self.draft.steps[name].fingerprint for name in earlier}

    def _can_wait(self, last: StepResult) -> bool:
        settings = self.market.settings
        reviews = self.draft.rows("reviews")
        return (
            reviews >= settings.slow_steps_from_reviews
            and abs(reviews - last.review_count) < _CHANGE_THAT_WAKES_SLOW_STEPS * last.review_count
            and datetime.now(UTC) - last.built_at < timedelta(days=settings.slow_steps_every_days)
        )

    def _require_current_inputs(self, step: Step) -> None:
        producers, stale = self.draft.producers(), self.draft.stale_steps()
        for name in step.inputs:
            if name not in producers or producers[name].step in stale:
                state = "is stale" if name in producers else "has not been built"
                raise UserError(
                    f"{step.name} of market {self.market.name} reads {name}, which {state}. "
                    "Materialize it first, or in the same run."
                )


@contextmanager
def open_session(workspace: Workspace, market: str) -> Iterator[Session]:
    """Waits for any other run of the market to end."""
    folder = workspace.market(market)
    with exclusive(folder.run_lock, f"Waiting for another run of {market} to end."):
        remove_unfinished(folder)
        with _explaining_a_full_disk(workspace):
            session = Session(workspace, market)
        yield session


@contextmanager
def _explaining_a_full_disk(workspace: Workspace) -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.Error) as error:
        if getattr(error, "errno", None) != errno.ENOSPC and "No space left" not in str(error):
            raise
        raise UserError(
            f"The disk that holds {workspace.root} is full. The last published results are "
            "intact; free some space and run again."
        ) from error
