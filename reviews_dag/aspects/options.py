"""The `aspects` section of a market in reviews.toml."""

from typing import Literal

from pydantic import Field

from reviews_dag.section import Section

ExtractorName = Literal["neural", "vocabulary", "double_propagation"]

DEFAULT_EXTRACTOR: ExtractorName = "neural"


class AspectsOptions(Section):
    extractor: ExtractorName = Field(
        default=DEFAULT_EXTRACTOR,
        description="The neural model, the vocabulary baseline, or Double Propagation, which needs "
        "the parser.",
    )
    most_aspects: int = Field(
        default=70,
        ge=5,
        le=500,
        description="How many fine aspects the vocabulary grows to, besides the user's own.",
    )
    propagation_words: int = Field(
        default=40_000,
        ge=0,
        le=5_000_000,
        description="Words of training text to parse for Double Propagation, where the parser is "
        "installed; 0 for none.",
    )
    adapt_sentiment: bool | None = Field(
        default=None,
        description="Whether to adapt sentence sentiment to the market's stars. Unless set, that "
        "is done once `reviews-dag label` or `reviews-dag adapt` has been used.",
    )
    star_weight: float = Field(
        default=0.25,
        ge=0,
        le=1,
        description="The weight of stars against labelled sentences in that: 1 is MIL, 0 uses "
        "labels alone.",
    )
