"""Great Expectations judges each table's profile, and runs the user's suites on a sample.

It never sees all rows: in pandas that takes forty times as long as the profile's DuckDB scan.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from reviews_dag.contracts import Output, Table
from reviews_dag.errors import UserError
from reviews_dag.quality.constraints import Constraint, checks_of
from reviews_dag.quality.profile import Profile
from reviews_dag.sql import identifier

if TYPE_CHECKING:
    import pandas as pd
    from great_expectations import ExpectationSuite

SAMPLE_ROWS = 10_000

Validation = dict[str, Any]
"""One expectation's result, as Great Expectations writes it to JSON."""


def user_suites(edits: Path, output: Output) -> list[Path]:
    """The user's suites for a table: its own, and that of the table which it is a part of."""
    return [file for file in _suite_files(edits) if file.stem.lower() in _names_of(output)]


def refuse_stray_suites(edits: Path, outputs: Iterable[Output]) -> None:
    names = {name for output in outputs for name in _names_of(output)}
    for file in _suite_files(edits):
        if file.stem.lower() not in names:
            raise UserError(f"{file} is named after no table, so it would check nothing.")


def _suite_files(edits: Path) -> list[Path]:
    return sorted((edits / "expectations").glob("[!.]*.[jJ][sS][oO][nN]"))


def _names_of(output: Output) -> set[str]:
    return {output.name, output.part_of or output.name} if isinstance(output, Table) else set()


def judge_profiles(profiles: Sequence[Profile]) -> tuple[list[Constraint], list[Validation]]:
    """The constraints that are broken, and the results for the Data Docs."""
    import pandas as pd
    from great_expectations import ExpectationSuite
    from great_expectations.expectations import ExpectColumnMaxToBeBetween

    counts: dict[tuple[str, str], dict[Constraint, int]] = {}
    for profile in profiles:
        for constraint, count in profile.violations.items():
            counts.setdefault((profile.table.name, constraint.check), {})[constraint] = count
    if not counts:
        return [], []
    meanings = {(p.table.name, c.name): c.description for p in profiles for c in checks_of(p.table)}
    columns = {".".join(key): key for key in counts}
    frame = pd.DataFrame({name: pd.Series(counts[key].values()) for name, key in columns.items()})
    expectations = [
        ExpectColumnMaxToBeBetween(column=name, max_value=0, description=meanings[key])
        for name, key in columns.items()
    ]
    validations = _validate(frame, ExpectationSuite("contracts", expectations))
    broken = [
        constraint
        for validation in validations
        if not validation["success"]
        for constraint, count in counts[columns[_arguments(validation)["column"]]].items()
        if count
    ]
    return broken, validations


def run_user_suite(
    db: duckdb.DuckDBPyConnection, table: str, file: Path
) -> tuple[list[str], list[Validation]]:
    """What fails on a repeatable sample of the table, and the results for the Data Docs."""
    from great_expectations import ExpectationSuite

    try:
        expectations = json.loads(file.read_bytes())["expectations"]
        suite = ExpectationSuite(table, expectations)
    except Exception as error:
        raise UserError(f"{file} is not a Great Expectations suite: {error!r}") from error
    sample = db.sql(f"FROM {identifier(table)} AS t ORDER BY hash(t) LIMIT {SAMPLE_ROWS}").df()
    validations = _validate(sample, suite)
    failures = [
        f"{v['expectation_config']['type']} of {file.name} fails with {_arguments(v)}: "
        + str(v["result"].get("partial_unexpected_list", [])[:3] or v["result"] or _problem(v))
        for v in validations
        if not v["success"]
    ]
    return failures, validations


def _arguments(validation: Validation) -> dict[str, Any]:
    return {k: v for k, v in validation["expectation_config"]["kwargs"].items() if k != "batch_id"}


def _problem(validation: Validation) -> object:
    causes = [c for c in validation["exception_info"].values() if isinstance(c, dict)]
    return (causes[0] if causes else validation["exception_info"]).get("exception_message")


def _validate(frame: pd.DataFrame, suite: ExpectationSuite) -> list[Validation]:
    result = _batches().get_batch({"dataframe": frame}).validate(suite)
    return list(result.to_json_dict()["results"])


@cache
def _batches() -> Any:
    from great_expectations import get_context
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    source = get_context(project_config=config, mode="ephemeral").data_sources.add_pandas("tables")
    return source.add_dataframe_asset("table").add_batch_definition_whole_dataframe("whole")
