"""The `evaluate` section of a market in reviews.toml."""

from pydantic import Field

from reviews_dag.section import Section


class EvaluateOptions(Section):
    tolerated_worsening: float = Field(
        default=0.02,
        ge=0,
        description="Share by which the RMSE or the log loss may exceed that of the last "
        "published model, on the same test reviews and beyond chance, before the run fails.",
    )
    list_length: int = Field(
        default=10, ge=1, le=100, description="Items for each user in `recommendations`."
    )
