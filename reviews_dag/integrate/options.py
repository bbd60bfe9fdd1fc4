"""The `integrate` section of a market in reviews.toml."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from reviews_dag.section import Section

Method = Literal["mean_mode", "regression", "hot_deck", "per_user"]
Choice = Literal["auto", "none", "mean_mode", "regression", "hot_deck", "per_user"]
PortalAttribute = Annotated[str, StringConstraints(pattern=r"^.+\..+$")]
AttributePairs = tuple[tuple[PortalAttribute, PortalAttribute], ...]


class IntegrateOptions(Section):
    same_attributes: AttributePairs = Field(
        default=(),
        description="Attributes of two portals that mean the same, whatever is proposed, as "
        '`[["yelp.price", "tripadvisor.price_range"]]`.',
    )
    different_attributes: AttributePairs = Field(
        default=(), description="Pairs in the same form that must not be matched."
    )
    imputation: Choice = Field(
        default="auto",
        description="How missing values are filled: `auto` picks for each attribute the method "
        "that best restores masked values.",
    )
    imputation_by_attribute: dict[str, Choice] = Field(
        default_factory=dict,
        description='Exceptions to `imputation`, as `{ price = "hot_deck", wifi = "none" }`.',
    )
