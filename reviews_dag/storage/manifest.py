"""The records that say what a market's results are, and how they came about."""

import math
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from reviews_dag.charts import Chart
from reviews_dag.stages import Stage


class CheckResult(BaseModel):
    output: str
    name: str
    description: str
    passed: bool
    blocking: bool = True
    detail: str = ""


class OutputRecord(BaseModel):
    """`version` is a hash of the contents. `rows` is None for a folder."""

    description: str
    version: str
    rows: int | None
    files: list[str]
    part_of: str | None = None


class StepResult(BaseModel):
    """What one step built. `lineage` hashes the code, options and edits behind it."""

    step: str
    stage: Stage
    fingerprint: str
    lineage: str
    built_at: datetime
    seconds: float
    peak_memory_mb: int
    review_count: int
    inputs: dict[str, str]
    outputs: dict[str, OutputRecord]
    checks: list[CheckResult]
    notes: list[str]
    findings: list[str]
    figures: dict[str, float | int | str]
    charts: list[Chart]

    @field_validator("figures")
    @classmethod
    def _finite_only(cls, figures: dict[str, float | int | str]) -> dict[str, float | int | str]:
        """JSON has no NaN or infinity; a manifest that held one could not be read again."""
        return {k: v for k, v in figures.items() if isinstance(v, str) or math.isfinite(v)}

    @property
    def folder(self) -> Path:
        """Relative to the market's folder."""
        return result_folder(self.step, self.fingerprint)


def result_folder(step: str, fingerprint: str) -> Path:
    return Path("store", step, fingerprint)


class Manifest(BaseModel):
    """One consistent version of a market.

    `confirmed` holds, for each step, the input versions that its result last stood for. They are
    those it was built from, unless it is a slow step whose older result was kept. `dumps` hashes
    the names, sizes and times of the files behind the last whole run.
    """

    market: str
    synthetic: bool = False
    dumps: str = ""
    version: int = 0
    published_at: datetime | None = None
    steps: dict[str, StepResult] = Field(default_factory=dict)
    confirmed: dict[str, dict[str, str]] = Field(default_factory=dict)

    def producers(self) -> dict[str, StepResult]:
        """The result that holds each output."""
        return {name: result for result in self.steps.values() for name in result.outputs}

    def rows(self, table: str) -> int:
        result = self.producers().get(table)
        return (result.outputs[table].rows or 0) if result else 0

    def stale_steps(self) -> list[str]:
        """Steps downstream of something that a partial run has since rebuilt."""
        current: dict[str, str] = {}
        stale = []
        for name, result in self.steps.items():
            if all(current.get(key) == value for key, value in self.confirmed[name].items()):
                current |= {key: output.version for key, output in result.outputs.items()}
            else:
                stale.append(name)
        return stale

    def kept_steps(self) -> list[str]:
        """Slow steps whose result is from older data; show them with their date."""
        return [
            name for name, result in self.steps.items() if self.confirmed[name] != result.inputs
        ]
