"""The `portals` and `filters` sections of a market in reviews.toml."""

from pydantic import Field

from reviews_dag.section import Section


class PortalOptions(Section):
    path: str | None = Field(
        default=None,
        description="The portal's dump file or folder; by default its sub-folder of the market.",
    )


class Filters(Section):
    pass
