"""The `portals` and `filters` sections of a market in reviews.toml."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from reviews_dag.section import Section

Role = Literal[
    "review_id",
    "user_id",
    "user_name",
    "item_id",
    "rating",
    "reviewed_at",
    "title",
    "text",
    "name",
    "address",
    "postal_code",
    "phone",
    "latitude",
    "longitude",
    "city",
    "region",
    "parent_id",
    "category",
]
DateOrder = Literal["day_first", "month_first"]
OneOrMany = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class PortalOptions(Section):
    path: str | None = Field(
        default=None,
        description="The portal's dump file or folder; by default its sub-folder of the market.",
    )
    columns: dict[Role, str] = Field(
        default_factory=dict,
        description='Columns whose names are not understood, as `{ rating = "Note" }`. Roles: '
        "review_id, user_id, user_name, item_id, rating, reviewed_at, title, text; for items also "
        "name, address, postal_code, phone, latitude, longitude, city, region, parent_id and "
        "category.",
    )
    header: tuple[str, ...] = Field(
        default=(), description="Column names for delimited files that have no header row."
    )
    item: str | None = Field(
        default=None, description="The item of reviews in a file that has no item column."
    )
    rating_scale: tuple[float, float] | None = Field(
        default=None,
        description="Lowest and highest rating, as `[1, 10]`, where it is not up to 5 stars.",
    )
    date_order: DateOrder | None = Field(
        default=None, description="How to read dates such as 01/02/2024 where no date settles it."
    )
    encoding: str | None = Field(
        default=None, description='The encoding of text files that are not UTF-8, as `"cp1252"`.'
    )

    @field_validator("rating_scale")
    @classmethod
    def _scale_rises(cls, scale: tuple[float, float] | None) -> tuple[float, float] | None:
        if scale is not None and not 0 <= scale[0] < scale[1] < float("inf"):
            raise ValueError("give the lowest rating, 0 or more, and then the highest")
        return scale

    @field_validator("encoding")
    @classmethod
    def _encoding_exists(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError as error:
            raise ValueError(f"{encoding!r} is not a text encoding") from error
        return encoding


class Filters(Section):
    categories: OneOrMany = Field(
        default=(), description="Keep items that have one of these categories, in any letter case."
    )
    cities: OneOrMany = Field(
        default=(), description="Keep items in one of these cities, in any letter case."
    )
    since: date | None = Field(default=None, description="Keep reviews from this day on.")
    until: date | None = Field(default=None, description="Keep reviews up to and on this day.")
    min_reviews_per_user: int = Field(
        default=0, ge=0, description="Keep the reviews of users who have at least this many."
    )
    min_reviews_per_item: int = Field(
        default=0, ge=0, description="Keep items that have at least this many reviews."
    )

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self
