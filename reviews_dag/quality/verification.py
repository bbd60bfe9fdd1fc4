"""Checks all that a step wrote against its contracts."""

from collections.abc import Callable, Sequence

from reviews_dag.build import Build
from reviews_dag.contracts import Check, Folder, Output, Table
from reviews_dag.hashing import files_under, fingerprint
from reviews_dag.quality.constraints import FILES, Constraint, checks_of
from reviews_dag.quality.profile import Profile, describe_violation, profile_table
from reviews_dag.storage.manifest import CheckResult, OutputRecord

Judge = Callable[[Build, Sequence[Profile]], dict[str, list[Constraint]]]
"""Names, for each profiled table, the constraints that it breaks."""


def judge_by_counts(build: Build, profiles: Sequence[Profile]) -> dict[str, list[Constraint]]:
    return {
        profile.table.name: [constraint for constraint, n in profile.violations.items() if n]
        for profile in profiles
    }


def verify(build: Build, judge: Judge) -> tuple[dict[str, OutputRecord], list[CheckResult]]:
    tables = [output for output in build.step.outputs if isinstance(output, Table)]
    for table in tables:
        if not build.files(table):
            blanks = ", ".join(f'NULL AS "{column.name}"' for column in table.columns)
            build.write(table, f"SELECT {blanks} LIMIT 0")
    profiles = {table.name: profile_table(build.db, table) for table in tables}
    broken = judge(build, list(profiles.values()))
    records, results = {}, []
    for output in build.step.outputs:
        profile = profiles.get(output.name)
        records[output.name] = _record(build, output, profile)
        failures: dict[str, list[str]] = {}
        if profile is not None:
            for constraint in broken[output.name]:
                detail = describe_violation(build.db, constraint, profile.violations[constraint])
                failures.setdefault(constraint.check, []).append(detail)
        elif isinstance(output, Folder):
            failures = _missing_files(build, output)
        results += [_result(build, output, check, failures) for check in checks_of(output)]
    return records, results


def _record(build: Build, output: Output, profile: Profile | None) -> OutputRecord:
    folder = build.folder(output)
    return OutputRecord(
        description=output.description,
        version=fingerprint(profile.content_hash if profile else folder),
        rows=profile.rows if profile else None,
        files=[file.relative_to(folder).as_posix() for file in files_under(folder)],
        part_of=profile.table.part_of if profile else None,
    )


def _missing_files(build: Build, output: Folder) -> dict[str, list[str]]:
    folder = build.folder(output)
    missing = [name for name in output.files if not (folder / name).exists()]
    if missing and any(folder.iterdir()):
        return {FILES.name: [f"missing: {', '.join(missing)}"]}
    return {}


def _result(
    build: Build, output: Output, check: Check, failures: dict[str, list[str]]
) -> CheckResult:
    if check in output.checks:
        passed, detail = build.verdicts.get((output.name, check.name), (True, "Nothing to check."))
    else:
        passed, detail = check.name not in failures, "\n  ".join(failures.get(check.name, []))
    return CheckResult(
        output=output.name,
        name=check.name,
        description=check.description,
        passed=passed,
        blocking=check.blocking,
        detail=detail,
    )
