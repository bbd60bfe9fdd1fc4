"""The `train` section of a market in reviews.toml."""

from typing import Literal

from pydantic import Field

from reviews_dag.section import Section

ModelName = Literal["biases", "cbmf", "cbmf_biases", "sulm", "stack"]


class TrainOptions(Section):
    model: Literal["auto"] | ModelName = Field(
        default="auto",
        description="The rating model to serve. `auto` is the stack where it beats biases on "
        "validation rows, and biases elsewhere.",
    )
    min_reviews: int = Field(
        default=3,
        ge=1,
        description="Reviews that an item needs to be recommended; lowered where it would leave "
        "too few items to fill a list.",
    )
    keep_to_area: bool = Field(
        default=True,
        description="Recommend places only in the areas in which the user has reviewed.",
    )
    quality_weight: float = Field(
        default=1.0,
        ge=0,
        le=100,
        description="Lists are ranked by the chance of a visit times the chance of liking raised "
        "to this power. Raise it to favour well-rated items over popular ones.",
    )
