"""Executes one step, checks what it wrote, and stores it only if it passes."""

import pkgutil
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from reviews_dag.build import Build
from reviews_dag.config import Market
from reviews_dag.engine.memory import PeakMemory
from reviews_dag.errors import CheckFailedError
from reviews_dag.quality.verification import verify
from reviews_dag.steps import Step
from reviews_dag.storage.atomic import atomic_path, remove
from reviews_dag.storage.manifest import CheckResult, Manifest, StepResult, result_folder
from reviews_dag.storage.views import connect, create_view, table_files
from reviews_dag.storage.workspace import MarketFolder

RESULT_FILE = "result.json"


class ContractBrokenError(CheckFailedError):
    """Carries every check of the step, so that the passed ones can be reported too."""

    def __init__(self, market: str, checks: list[CheckResult]) -> None:
        self.checks = checks
        failed = [
            f"Check {check.output}.{check.name} failed for market {market}:\n  {check.detail}"
            for check in checks
            if check.blocking and not check.passed
        ]
        super().__init__("\n".join([*failed, "Nothing was published; earlier results stand."]))


def require_passed(market: str, checks: list[CheckResult]) -> None:
    if any(check.blocking and not check.passed for check in checks):
        raise ContractBrokenError(market, checks)


def execute(
    step: Step,
    market: Market,
    folder: MarketFolder,
    draft: Manifest,
    lineage: str,
    fingerprint: str,
) -> StepResult:
    started = time.perf_counter()
    published = folder.manifest()
    scratch = folder.scratch / step.name
    try:
        with (
            atomic_path(folder.path / result_folder(step.name, fingerprint)) as destination,
            connect(market.settings, scratch / "spill") as db,
        ):
            for path in (destination, scratch / "step", folder.cache / step.name):
                path.mkdir(parents=True, exist_ok=True)
            for name, files in table_files(folder, draft, only=step.inputs).items():
                create_view(db, name, files)
            build = Build(
                step=step,
                market=market,
                db=db,
                edits=folder.edits,
                cache=folder.cache / step.name,
                scratch=scratch / "step",
                destination=destination,
                upstream=draft,
                input_folders=_output_folders(folder, draft, step.inputs),
                published_folders=_output_folders(folder, published, published.producers()),
            )
            with PeakMemory() as memory:
                pkgutil.resolve_name(step.function)(build)
                outputs, checks = verify(build)
            require_passed(market.name, checks)
            result = StepResult(
                step=step.name,
                stage=step.stage,
                fingerprint=fingerprint,
                lineage=lineage,
                built_at=datetime.now(UTC),
                seconds=time.perf_counter() - started,
                peak_memory_mb=memory.megabytes,
                review_count=draft.rows("reviews"),
                inputs=input_versions(step, draft),
                outputs=outputs,
                checks=checks,
                notes=build.notes,
                findings=build.findings,
                figures=build.figures,
                charts=build.charts,
            )
            (destination / RESULT_FILE).write_text(result.model_dump_json(), encoding="utf-8")
    finally:
        remove(scratch)
    return result


def input_versions(step: Step, manifest: Manifest) -> dict[str, str]:
    producers = manifest.producers()
    return {name: producers[name].outputs[name].version for name in step.inputs}


def _output_folders(
    folder: MarketFolder, manifest: Manifest, names: Iterable[str]
) -> dict[str, Path]:
    producers = manifest.producers()
    return {name: folder.path / producers[name].folder / name for name in names}
