"""The base of every section of reviews.toml."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Frozen options in which a misspelt name is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)
