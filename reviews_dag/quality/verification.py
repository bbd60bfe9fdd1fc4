"""Checks all that a step wrote against its contracts."""

import json
from collections import defaultdict

from reviews_dag.build import Build
from reviews_dag.contracts import Check, Folder, Output, Table
from reviews_dag.hashing import files_under, fingerprint
from reviews_dag.quality.constraints import FILES, VALUES, checks_of
from reviews_dag.quality.data_docs import VALIDATIONS_FILE
from reviews_dag.quality.expectations import judge_profiles, run_user_suite, user_suites
from reviews_dag.quality.profile import Profile, describe_violation, profile_table
from reviews_dag.sql import identifier
from reviews_dag.storage.manifest import CheckResult, OutputRecord

Failures = defaultdict[tuple[str, str], list[str]]
"""What is wrong, by output and check."""


def verify(build: Build) -> tuple[dict[str, OutputRecord], list[CheckResult]]:
    outputs = build.step.outputs
    tables = [output for output in outputs if isinstance(output, Table)]
    for table in tables:
        if not build.files(table):
            blanks = ", ".join(f"NULL AS {identifier(column.name)}" for column in table.columns)
            build.write(table, f"SELECT {blanks} LIMIT 0")
    profiles = {table.name: profile_table(build.db, table) for table in tables}
    failures = _table_failures(build, list(profiles.values()))
    for output in outputs:
        if isinstance(output, Folder) and any(build.folder(output).iterdir()):
            missing = [name for name in output.files if not (build.folder(output) / name).exists()]
            failures[output.name, FILES.name] += [f"{name} is missing" for name in missing]
    records = {o.name: _record(build, o, profiles.get(o.name)) for o in outputs}
    return records, [_result(build, o, check, failures) for o in outputs for check in checks_of(o)]


def _table_failures(build: Build, profiles: list[Profile]) -> Failures:
    failures: Failures = defaultdict(list)
    broken, validations = judge_profiles(profiles)
    for profile in profiles:
        name = profile.table.name
        for constraint, count in profile.violations.items():
            if constraint in broken:
                detail = describe_violation(build.db, constraint, count)
                failures[name, constraint.check].append(detail)
        for suite in user_suites(build.edits, profile.table):
            details, user_validations = run_user_suite(build.db, name, suite)
            failures[name, VALUES.name] += details
            validations += user_validations
    (build.destination / VALIDATIONS_FILE).write_text(json.dumps(validations), encoding="utf-8")
    return failures


def _record(build: Build, output: Output, profile: Profile | None) -> OutputRecord:
    folder = build.folder(output)
    return OutputRecord(
        description=output.description,
        version=fingerprint(profile.content_hash if profile else folder),
        rows=profile.rows if profile else None,
        files=[file.relative_to(folder).as_posix() for file in files_under(folder)],
        part_of=profile.table.part_of if profile else None,
    )


def _result(build: Build, output: Output, check: Check, failures: Failures) -> CheckResult:
    if check in output.checks:
        passed, detail = build.verdicts.get((output.name, check.name), (True, "Nothing to check."))
    else:
        details = failures[output.name, check.name]
        passed, detail = not details, "\n  ".join(details)
    return CheckResult(
        output=output.name,
        name=check.name,
        description=check.description,
        passed=passed,
        blocking=check.blocking,
        detail=detail,
    )
