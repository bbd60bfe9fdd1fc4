"""The four ways to estimate a missing value."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reviews_dag.integrate.catalogue import Catalogue, Marks, Matrix, Rows
from reviews_dag.integrate.neighbours import similar_items
from reviews_dag.integrate.options import Method

_APPLIES_TO_SHARE = 0.1
_TRAINING_ITEMS = 20_000
_MOST_PREDICTORS = 400
_TREES = 60
_BOOSTING = {
    "learning_rate": 0.1,
    "num_leaves": 10,
    "min_data_in_leaf": 8,
    "lambda_l2": 3.0,
    "max_bin": 31,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


class Imputer:
    """Estimates for the attributes of one catalogue, each named by its position."""

    def __init__(self, catalogue: Catalogue, seed: int) -> None:
        self.catalogue, self._seed = catalogue, seed

    def methods(self, position: int) -> list[Method]:
        """The methods that can serve an attribute, the simplest first."""
        methods: list[Method] = ["mean_mode", "hot_deck"]
        if self.catalogue.raters.nnz:
            methods.append("per_user")
        if self.catalogue.attributes[position].kind != "set":
            methods.append("regression")
        return methods

    def gaps(self, position: int) -> Rows:
        """The items that lack an attribute although similar items have it.

        A dentist gets no value for takeaway.
        """
        known = self.catalogue.attributes[position].known
        missing = np.flatnonzero(~known)
        if len(missing) == 0 or known.mean() >= 0.5:
            return missing
        return np.extract(
            known[self._neighbours[missing]].mean(axis=1) >= _APPLIES_TO_SHARE, missing
        )

    def estimate(self, method: Method, position: int, rows: Rows, usable: Marks) -> Matrix:
        """Estimates for these items. The regression may read the attributes marked `usable`."""
        attribute = self.catalogue.attributes[position]
        mean = attribute.values.sum(axis=0, dtype=np.float64) / max(attribute.known.sum(), 1)
        estimates = np.tile(mean.astype(np.float32), (len(rows), 1))
        if method == "hot_deck":
            neighbours = self._neighbours[rows]
            donors = neighbours[np.arange(len(rows)), attribute.known[neighbours].argmax(axis=1)]
            served = attribute.known[donors]
            estimates[served] = attribute.dense(donors[served].astype(np.int64))
        elif method == "per_user":
            rated = self.catalogue.raters @ attribute.known.astype(np.float32)
            means = sparse.diags_array(1 / np.maximum(rated, 1)) @ self.catalogue.raters
            raters = self._raters_of_items[rows]
            count = raters @ (rated > 0).astype(np.float32)
            totals = (raters @ (means @ attribute.values)).toarray()
            estimates[count > 0] = totals[count > 0] / count[count > 0, None]
        elif method == "regression" and attribute.kind != "set":
            return self._regress(position, rows, usable)
        return estimates

    def usable_predictors(self, position: int) -> Marks:
        """The attributes that are still there when this one is missing.

        Parking options are all given or all absent. They predict each other well under masking,
        and not at all where it counts.
        """
        known, gaps = self.catalogue.known, self.gaps(position)
        usable = np.ones(known.shape[1], bool)
        if len(gaps):
            usable = known[gaps].mean(axis=0) >= 0.25 * known[known[:, position]].mean(axis=0)
        usable[position] = False
        return usable

    @cached_property
    def _neighbours(self) -> NDArray[np.int32]:
        return similar_items(self.catalogue.features, self._seed)

    @cached_property
    def _raters_of_items(self) -> sparse.csr_array:
        return self.catalogue.raters.T.tocsr()

    def _regress(self, position: int, rows: Rows, usable: Marks) -> Matrix:
        import lightgbm

        catalogue, attribute = self.catalogue, self.catalogue.attributes[position]
        training = np.random.default_rng(self._seed).permutation(np.flatnonzero(attribute.known))
        training = np.sort(training[:_TRAINING_ITEMS])
        holders = np.bincount(catalogue.features[training].indices, minlength=len(catalogue.owners))
        holders *= (catalogue.owners < 0) | usable[catalogue.owners]
        columns = np.argsort(-holders, kind="stable")[: min(_MOST_PREDICTORS, (holders > 0).sum())]

        def predictors(items: Rows) -> sparse.csr_matrix:
            blocks = [catalogue.features[items][:, columns], catalogue.positions[items]]
            return sparse.csr_matrix(sparse.hstack(blocks, format="csr"))

        values = attribute.dense(training)
        classes = values.shape[1]
        objective: dict[str, object] = {"objective": "multiclass", "num_class": classes}
        if classes <= 2:
            objective = {"objective": "l2" if classes == 1 else "binary"}
        target = values[:, 0] if attribute.kind == "number" else values.argmax(axis=1)
        data = lightgbm.Dataset(predictors(training), target, params=_BOOSTING)
        trees = _TREES if classes <= 10 else _TREES // 3
        model = lightgbm.train({**_BOOSTING, **objective, "seed": self._seed}, data, trees)
        predicted = np.asarray(model.predict(predictors(rows), num_threads=1), np.float32)
        if classes == 2:
            return np.column_stack([1 - predicted, predicted])
        return predicted.reshape(len(rows), classes)
