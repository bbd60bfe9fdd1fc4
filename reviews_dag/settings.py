"""How much of the machine a run may use. No setting changes a result, only its cost or age."""

from pydantic import Field

from reviews_dag.section import Section


def _usable_cores() -> int:
    """Unlike `os.cpu_count`, this keeps to a container's quota and to the process's affinity."""
    import joblib

    return int(joblib.cpu_count())


class Settings(Section):
    memory_mb: int = Field(
        default=2000,
        ge=256,
        description="Memory for queries and shards; larger work spills to the workspace.",
    )
    cores: int = Field(
        default_factory=_usable_cores,
        ge=1,
        description="Cores to use; all of them unless set.",
    )
    dask_scheduler: str | None = Field(
        default=None,
        description="Address of a Dask scheduler on which to standardize and extract.",
    )
    slow_steps_from_reviews: int = Field(
        default=250_000,
        ge=0,
        description="Size from which tuning, evaluation and studies follow the slower schedule.",
    )
    slow_steps_every_days: float = Field(
        default=7,
        ge=0,
        description="Age at which those steps run again; 0 runs them whenever inputs change.",
    )
    arrival_quiet_seconds: float = Field(
        default=120,
        ge=0,
        description="How long changed dumps must lie still before the sensor starts a run.",
    )
