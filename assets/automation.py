"""The job over all assets, its nightly schedule, and the sensor for new dumps."""

import time
from collections.abc import Iterator

import dagster as dg
from dagster._utils.schedules import is_valid_cron_string
from pydantic import TypeAdapter

from reviews_dag.engine.arrivals import Sighting, observe
from reviews_dag.engine.registration import recorded_market
from reviews_dag.errors import UserError
from reviews_dag.stages import STAGES
from reviews_dag.storage.workspace import Workspace

_SIGHTINGS = TypeAdapter(dict[str, Sighting])

whole_market = dg.define_asset_job(
    "whole_market",
    selection=dg.AssetSelection.groups(*STAGES).downstream(),
    description="Every stage for one market, and any asset that you add downstream.",
    # The UI has every event; the terminal needs only what went wrong.
    config={"loggers": {"console": {"config": {"log_level": "WARNING"}}}},
    executor_def=dg.in_process_executor,
)


def nightly_schedule(workspace: Workspace, cron: str) -> dg.ScheduleDefinition:
    if not is_valid_cron_string(cron):
        raise UserError(f'{cron!r} is no cron schedule. "30 4 * * *" means 04:30 UTC each day.')

    @dg.schedule(
        job=whole_market, cron_schedule=cron, default_status=dg.DefaultScheduleStatus.RUNNING
    )
    def nightly() -> Iterator[dg.RunRequest]:
        """One run a market. Steps whose inputs have not changed do no work."""
        for market in workspace.recorded_markets():
            yield _request(market, run_key=market)

    return nightly


def arrival_sensor(workspace: Workspace, seconds: int) -> dg.SensorDefinition:
    @dg.sensor(
        job=whole_market,
        minimum_interval_seconds=seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def dump_arrived(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Runs a market once its changed dumps have stopped changing."""
        sightings = _SIGHTINGS.validate_json(context.cursor or "{}")
        requests = []
        for name in workspace.recorded_markets():
            try:
                market = recorded_market(workspace, name)
                published = workspace.market(name).manifest().dumps
                sightings[name], due = observe(market, sightings.get(name), time.time())
            except (UserError, OSError) as error:
                context.log.warning(str(error))
                continue
            if due and sightings[name].listing != published:
                requests.append(_request(name, run_key=f"{name} {sightings[name].since}"))
        return dg.SensorResult(requests, cursor=_SIGHTINGS.dump_json(sightings).decode())

    return dump_arrived


def _request(market: str, run_key: str) -> dg.RunRequest:
    # A tag and not partition_key, which would refuse a market added since the code was loaded.
    return dg.RunRequest(run_key=run_key, tags={"dagster/partition": market})
