"""The `report` section of a market in reviews.toml."""

from pydantic import Field

from reviews_dag.section import Section


class ReportOptions(Section):
    sample_users: int = Field(
        default=12,
        ge=0,
        le=200,
        description="How many users' recommendations the report shows, without their ids.",
    )
    doubtful_links: int = Field(
        default=12,
        ge=0,
        le=500,
        description="How many of the least certain links it shows side by side.",
    )
