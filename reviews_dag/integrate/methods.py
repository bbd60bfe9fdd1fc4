"""The four ways to estimate a missing value."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reviews_dag.integrate.catalogue import Catalogue, Matrix, Rows
from reviews_dag.integrate.neighbours import similar_items
from reviews_dag.integrate.options import Method

_APPLIES_TO_SHARE = 0.1
_TRAINING_ITEMS = 10_000
_MOST_PREDICTORS = 400
_TREES = 60
_BOOSTING = {
    "learning_rate": 0.1,
    "num_leaves": 10,
    "min_data_in_leaf": 12,
    "lambda_l2": 6.0,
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

    def estimate(self, method: Method, position: int, rows: Rows) -> Matrix:
        """Estimates for these items."""
        attribute = self.catalogue.attributes[position]
        mean = attribute.values.sum(axis=0, dtype=np.float64) / max(attribute.known.sum(), 1)
        estimates = np.tile(mean.astype(np.float32), (len(rows), 1))
        if len(rows) == 0 or not attribute.known.any():
            return estimates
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
            return self._regress(position, rows)
        return estimates

    @cached_property
    def _neighbours(self) -> NDArray[np.int32]:
        return similar_items(self.catalogue.features, self._seed)

    @cached_property
    def _raters_of_items(self) -> sparse.csr_array:
        return self.catalogue.raters.T.tocsr()

    def _regress(self, position: int, rows: Rows) -> Matrix:
        import lightgbm

        catalogue, attribute = self.catalogue, self.catalogue.attributes[position]
        random = np.random.default_rng(self._seed)
        training = np.tile(random.permutation(np.flatnonzero(attribute.known))[:_TRAINING_ITEMS], 2)
        # Parking options are all given or all absent, so they seldom help where it counts. Each
        # item is shown a second time, with the gaps of one of the items to be filled.
        hidden = ~catalogue.known[random.choice(rows, len(training))]
        hidden[: len(training) // 2] = False
        hidden[:, position] = True
        seen = catalogue.features_without(training, hidden)
        holders = np.bincount(seen.indices, minlength=seen.shape[1])
        columns = np.argsort(-holders, kind="stable")[: min(_MOST_PREDICTORS, (holders > 0).sum())]

        def predictors(features: sparse.csr_array, items: Rows) -> sparse.csr_matrix:
            blocks = [features[:, columns], catalogue.positions[items]]
            return sparse.csr_matrix(sparse.hstack(blocks, format="csr"))

        values = attribute.dense(training)
        classes = values.shape[1]
        objective: dict[str, object] = {"objective": "multiclass", "num_class": classes}
        if classes <= 2:
            objective = {"objective": "l2" if classes == 1 else "binary"}
        target = values[:, 0] if attribute.kind == "number" else values.argmax(axis=1)
        data = lightgbm.Dataset(predictors(seen, training), target, params=_BOOSTING)
        trees = _TREES if classes <= 10 else _TREES // 3
        model = lightgbm.train({**_BOOSTING, **objective, "seed": self._seed}, data, trees)
        asked = predictors(catalogue.features[rows], rows)
        predicted = np.asarray(model.predict(asked, num_threads=1), np.float32)
        if classes == 2:
            return np.column_stack([1 - predicted, predicted])
        return predicted.reshape(len(rows), classes)
