"""Collects a study's rows for `estimates` and `metrics`, and the models that gave none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from reviews_dag.studies.regression.coefficients import Estimate
from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.ordered import OrderedFit

_NAMES_SHOWN = 4


@dataclass
class Results:
    """The numbers of one study."""

    study: str
    estimates: list[dict[str, object]] = field(default_factory=list)
    metrics: list[dict[str, object]] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def add_estimates(self, model: str, terms: Mapping[str, Estimate]) -> None:
        self.estimates.extend(
            {"study": self.study, "model": model, "term": term, **estimate._asdict()}
            for term, estimate in terms.items()
        )

    def add_metrics(self, model: str, sample_size: int, values: Mapping[str, float]) -> None:
        common = {"stage": "studies", "model": model, "sample_size": sample_size}
        self.metrics.extend(
            {**common, "metric": metric, "value": float(value)} for metric, value in values.items()
        )

    def add_ordered(self, model: str, fit: OrderedFit) -> None:
        """The coefficients and fit measures, and the clustered errors as `MODEL_clustered`."""
        self.add_estimates(model, fit.coefficients.by_term())
        if fit.clustered is not None:
            self.add_estimates(f"{model}_clustered", fit.clustered.by_term())
        measures = ("log_likelihood", "aic", "bic", "nagelkerke_r2")
        self.add_metrics(model, fit.rows, {name: getattr(fit, name) for name in measures})

    @contextmanager
    def attempt(self, model: str) -> Iterator[None]:
        """Leave the block, and remember why, if the model cannot be estimated."""
        try:
            yield
        except NotEstimableError as error:
            self.failures[model] = str(error)

    def failure_notes(self) -> list[str]:
        """One sentence for each reason why some models have no result."""
        models_by_reason = defaultdict(list)
        for model, reason in self.failures.items():
            models_by_reason[reason].append(model)
        return [
            f"No result for {', '.join(models[:_NAMES_SHOWN])}"
            + (f" and {len(models) - _NAMES_SHOWN} more" if len(models) > _NAMES_SHOWN else "")
            + f": {reason}."
            for reason, models in models_by_reason.items()
        ]
