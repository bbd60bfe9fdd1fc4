"""The `studies` section of a market in reviews.toml."""

from pydantic import Field

from reviews_dag.section import Section


class StudiesOptions(Section):
    min_item_reviews: int = Field(
        default=50, ge=2, description="Rating dynamics: reviews that an item needs to take part."
    )
    variant_reviews: int = Field(
        default=300_000,
        ge=1000,
        description="Rating dynamics: reviews, drawn by whole items, for the robustness runs, the "
        "aspects and the adjusted ratings. The three main models always use all.",
    )
    shuffles: int = Field(
        default=399,
        ge=99,
        le=100_000,
        description="Rating dynamics: shuffles within each item that initial slopes are held to.",
    )
    reviews_per_star: int = Field(
        default=5000, ge=100, description="Explaining the stars: the most reviews drawn per star."
    )
    completeness_ratings: int = Field(
        default=120_000,
        ge=1000,
        description="Completeness: ratings, drawn by whole users, that every model is fitted to "
        "and scored on.",
    )
    ranked_attributes: int = Field(
        default=6,
        ge=1,
        description="Completeness: how many of the best-filled added attributes are tried singly.",
    )
    rule_sentences: int | None = Field(
        default=None,
        ge=500,
        description="Rules: sentences to parse. Unless set, a twentieth of the market's, "
        "from 1,500 to 20,000.",
    )
    audit_sentences: int = Field(
        default=500,
        ge=20,
        description="Rules: the most sentences tried for each kind of word swap.",
    )
