"""Fill the attribute values that items lack."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import cast, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.errors import UserError
from reviews_dag.integrate.catalogue import Attribute, Catalogue, Matrix, build_catalogue
from reviews_dag.integrate.methods import Imputer
from reviews_dag.integrate.options import Choice, Method
from reviews_dag.integrate.validation import Trial, error_of, try_methods
from reviews_dag.progress import track

_VALUES = pa.schema(dict.fromkeys(("portal", "item_id", "attribute", "value", "origin"), "string"))
_ERRORS = pa.schema(
    {
        **dict.fromkeys(("portal", "attribute", "measure", "method"), "string"),
        "error": "double",
        "masked_values": "int64",
        "chosen": "bool",
    }
)
_MEASURES = {"number": "rmse", "choice": "share_wrong", "set": "jaccard_distance"}


@dataclass(frozen=True)
class Imputation:
    """The new attribute rows, and each method's error wherever one was chosen automatically."""

    values: pa.Table
    errors: pa.Table


def impute_attributes(
    attributes: pa.Table,
    items: pa.Table,
    *,
    method: Choice = "auto",
    ratings: pa.Table | None = None,
    seed: int = 0,
    by_attribute: Mapping[str, Choice] | None = None,
) -> Imputation:
    """Estimate missing values, portal by portal. Known values and identity are left alone.

    attributes: `portal`, `item_id`, `attribute`, `value`.
    items: `portal`, `item_id`, and where known `name`, `latitude` and `longitude`.
    ratings: `portal`, `user_id`, `item_id` of training ratings, for the per-user method.
    """
    if method not in get_args(Choice):
        raise UserError(f"No imputation {method!r}. Choose one of: {', '.join(get_args(Choice))}.")
    exceptions = {name.casefold(): choice for name, choice in (by_attribute or {}).items()}
    values = [_VALUES.empty_table()]
    errors: list[dict[str, object]] = []
    for portal in sorted(attributes["portal"].unique().tolist()):
        imputer = Imputer(portal_catalogue(portal, attributes, items, ratings), seed)
        catalogue = imputer.catalogue
        choices = [exceptions.get(a.name.casefold(), method) for a in catalogue.attributes]
        wanted = [
            i for i, choice in enumerate(choices) if choice != "none" and len(imputer.gaps(i))
        ]
        automatic = [position for position in wanted if choices[position] == "auto"]
        trials = try_methods(imputer, automatic, seed) if automatic else {}
        for position in track(wanted, "imputing"):
            attribute, gaps = catalogue.attributes[position], imputer.gaps(position)
            choice = cast(Method, choices[position])
            if position in trials:
                choice = trials[position].chosen
                errors += _error_rows(portal, attribute, trials[position])
            estimates = imputer.estimate(choice, position, gaps)
            rows, texts = _spell(attribute, estimates)
            constants = (pa.repeat(text, len(rows)) for text in (portal, attribute.name, "imputed"))
            portals, names, origins = constants
            ids = pa.array(catalogue.item_ids[gaps[rows]], pa.string())
            values.append(pa.table([portals, ids, names, texts, origins], schema=_VALUES))
    return Imputation(pa.concat_tables(values), pa.Table.from_pylist(errors, _ERRORS))


def portal_catalogue(
    portal: str, attributes: pa.Table, items: pa.Table, ratings: pa.Table | None = None
) -> Catalogue:
    """The matrices of one portal."""

    def of_portal(table: pa.Table, *columns: str) -> pd.DataFrame:
        present = [name for name in columns if name in table.column_names]
        return table.filter(pc.field("portal") == portal).select(present).to_pandas()

    rated = pd.DataFrame({"user_id": [], "item_id": []})
    if ratings is not None:
        rated = of_portal(ratings, "user_id", "item_id").dropna()
    return build_catalogue(
        of_portal(items, "item_id", "name", "latitude", "longitude"),
        of_portal(attributes, "item_id", "attribute", "value"),
        rated,
    )


def _spell(attribute: Attribute, estimates: Matrix) -> tuple[np.ndarray, pa.Array]:
    """The estimates as texts, numbers with as many decimals as the known ones; and their rows."""
    if attribute.kind != "number":
        rows, columns = np.nonzero(attribute.decide(estimates))
        return rows, pa.array(attribute.labels, pa.string()).take(columns)
    decimals = min(4, max(len(label.partition(".")[2]) for label in attribute.labels))
    known = attribute.dense(np.flatnonzero(attribute.known))
    numbers = np.clip(estimates[:, 0], known.min(), known.max())
    return np.arange(len(numbers)), pa.array([f"{n:.{decimals}f}" for n in numbers], pa.string())


def _error_rows(portal: str, attribute: Attribute, trial: Trial) -> Iterator[dict[str, object]]:
    for method, losses in trial.losses.items():
        error = error_of(attribute, losses) if len(losses) else None
        row = (portal, attribute.name, _MEASURES[attribute.kind], method, error, len(losses))
        yield dict(zip(_ERRORS.names, (*row, method == trial.chosen), strict=True))
