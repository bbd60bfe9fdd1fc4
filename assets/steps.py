"""One Dagster asset for each table or model, with its contract's checks inline."""

from collections.abc import Iterator
from datetime import timedelta

import dagster as dg

from reviews_dag.catalog import all_steps
from reviews_dag.contracts import Output, Table
from reviews_dag.engine.execution import ContractBrokenError
from reviews_dag.engine.runner import Runner
from reviews_dag.errors import UserError
from reviews_dag.quality.constraints import checks_of
from reviews_dag.steps import Step
from reviews_dag.storage.manifest import CheckResult

from .metadata import built_metadata, declared_metadata

# A nightly run confirms every asset, changed or not; these ages mean that nights were missed.
_FRESHNESS = dg.FreshnessPolicy.time_window(
    fail_window=timedelta(hours=50), warn_window=timedelta(hours=26)
)


def step_assets(step: Step, markets: dg.StaticPartitionsDefinition) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=step.name,
        specs=[_asset_spec(step, output, markets) for output in step.outputs],
        check_specs=[
            dg.AssetCheckSpec(
                check.name,
                asset=output.name,
                description=check.description,
                blocking=check.blocking,
                partitions_def=markets,
            )
            for output in step.outputs
            for check in checks_of(output)
        ],
        can_subset=True,
        # Among the steps that are ready, earlier stages go first.
        op_tags={"dagster/priority": str(-all_steps().index(step))},
    )
    def materialize(
        context: dg.AssetExecutionContext, runner: dg.ResourceParam[Runner]
    ) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        market = context.partition_key
        if not context.selected_asset_keys:
            published = runner.workspace.market(market).manifest().steps.get(step.name)
            yield from _check_results(context, published.checks if published else [])
            return
        try:
            outcome = runner.build(market, step, _planned_steps(context))
        except UserError as error:
            if isinstance(error, ContractBrokenError):
                yield from _check_results(context, error.checks)
            raise dg.Failure(str(error), allow_retries=False) from None
        for name, output in outcome.result.outputs.items():
            if dg.AssetKey(name) in context.selected_asset_keys:
                yield dg.MaterializeResult(
                    asset_key=name,
                    data_version=dg.DataVersion(output.version),
                    metadata=built_metadata(runner.workspace, market, outcome, name),
                )
        yield from _check_results(context, outcome.result.checks)

    return materialize


def _asset_spec(step: Step, output: Output, markets: dg.StaticPartitionsDefinition) -> dg.AssetSpec:
    return dg.AssetSpec(
        output.name,
        description=output.description,
        deps=step.inputs,
        group_name=step.stage,
        partitions_def=markets,
        kinds={"duckdb", "parquet"} if isinstance(output, Table) else {"python"},
        metadata=declared_metadata(output),
        freshness_policy=_FRESHNESS if step.summarizes else None,
        skippable=True,
    )


def _planned_steps(context: dg.AssetExecutionContext) -> list[Step]:
    selected = context.job_def.asset_layer.selected_asset_keys
    return [
        step
        for step in all_steps()
        if any(dg.AssetKey(output.name) in selected for output in step.outputs)
    ]


def _check_results(
    context: dg.AssetExecutionContext, checks: list[CheckResult]
) -> Iterator[dg.AssetCheckResult]:
    for check in checks:
        key = dg.AssetCheckKey(dg.AssetKey(check.output), check.name)
        if key in context.selected_asset_check_keys:
            yield dg.AssetCheckResult(
                asset_key=check.output,
                check_name=check.name,
                passed=check.passed,
                description=check.detail or None,
                severity=dg.AssetCheckSeverity.ERROR
                if check.blocking
                else dg.AssetCheckSeverity.WARN,
            )
