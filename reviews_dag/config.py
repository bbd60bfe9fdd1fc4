"""A market's configuration: where its dumps are, and each stage's options."""

from collections.abc import Callable

from pydantic import Field

from reviews_dag.aspects.options import AspectsOptions
from reviews_dag.domains import Domain
from reviews_dag.evaluate.options import EvaluateOptions
from reviews_dag.integrate.options import IntegrateOptions
from reviews_dag.link.options import LinkOptions
from reviews_dag.report.options import ReportOptions
from reviews_dag.section import Section
from reviews_dag.settings import Settings
from reviews_dag.standardize.options import Filters, PortalOptions
from reviews_dag.studies.options import StudiesOptions
from reviews_dag.train.options import TrainOptions


class Market(Section):
    """One `[markets.NAME]` table of reviews.toml. Paths are absolute once it is loaded."""

    name: str
    settings: Settings = Field(default_factory=Settings)
    path: str | None = Field(
        default=None,
        description="A dump file, or a folder whose sub-folders are portals; relative to "
        "reviews.toml, or `s3://bucket/prefix`.",
    )
    domain: Domain | None = Field(
        default=None, description="Picks the aspect vocabulary; inferred unless set."
    )
    primary: str | None = Field(
        default=None,
        description="The portal to recommend for; the one with the most ratings unless set.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="Seeds the split and every model.")
    synthetic: bool = Field(default=False, description="Marks generated data wherever shown.")
    fresh_within_days: float | None = Field(
        default=None,
        gt=0,
        description="The freshness check warns when the newest review is older than this.",
    )
    portals: dict[str, PortalOptions] = Field(default_factory=dict)
    filters: Filters = Field(default_factory=Filters)
    link: LinkOptions = Field(default_factory=LinkOptions)
    integrate: IntegrateOptions = Field(default_factory=IntegrateOptions)
    aspects: AspectsOptions = Field(default_factory=AspectsOptions)
    train: TrainOptions = Field(default_factory=TrainOptions)
    evaluate: EvaluateOptions = Field(default_factory=EvaluateOptions)
    studies: StudiesOptions = Field(default_factory=StudiesOptions)
    report: ReportOptions = Field(default_factory=ReportOptions)

    def locations(self) -> list[str]:
        """Every file, folder or bucket prefix that the market reads."""
        named = [self.path, *(portal.path for portal in self.portals.values())]
        return [location for location in named if location is not None]

    def relocated(self, move: Callable[[str], str | None]) -> "Market":
        """The same market with `move` applied to each of its locations."""
        portals = {
            name: portal.model_copy(update={"path": portal.path and move(portal.path)})
            for name, portal in self.portals.items()
        }
        return self.model_copy(update={"path": self.path and move(self.path), "portals": portals})
