"""Big Five traits from text: one small logistic regression a trait, over weighted word counts.

The scores are barely better than chance for any one writer. They serve as regressors over many
reviews, and nothing stores or shows them per person.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import normalize

from reviews_dag.studies.regression.likelihood import Floats
from reviews_dag.studies.steps import SHIPPED_PERSONALITY_MODEL

TRAITS = ("extraversion", "neuroticism", "agreeableness", "conscientiousness", "openness")


FOLDS = 10
# Keeps the vocabulary small, and free of names that only a few writers use.
_MIN_ESSAYS_PER_WORD = 20
_WORD = r"(?u)\b[^\W\d_]+\b|[!?]"


@dataclass(frozen=True)
class PersonalityModel:
    """Word weights for each trait, with the accuracy that they reached in cross-validation."""

    words: list[str]
    rarity: Floats
    weights: Floats
    intercepts: Floats
    accuracy: dict[str, float]
    majority_share: dict[str, float]
    """The accuracy of always guessing the more common label."""

    def log_odds(self, texts: Sequence[str]) -> dict[str, Floats]:
        """For each trait, how far each text speaks for it."""
        counts = CountVectorizer(token_pattern=_WORD, vocabulary=self.words).transform(texts)
        scores = _features(counts, self.rarity) @ self.weights + self.intercepts
        return dict(zip(TRAITS, scores.T, strict=True))

    def save(self, path: Path) -> None:
        """Write one Parquet file, with a row for each word."""
        numbers = {"rarity": self.rarity, **dict(zip(TRAITS, self.weights.T, strict=True))}
        columns = {name: values.astype(np.float32) for name, values in numbers.items()}
        facts = [self.intercepts.tolist(), self.accuracy, self.majority_share]
        table = pa.table({"word": self.words, **columns}, metadata={"model": json.dumps(facts)})
        pq.write_table(table, path, compression="zstd", use_dictionary=False)

    @classmethod
    def load(cls, path: Path = SHIPPED_PERSONALITY_MODEL) -> "PersonalityModel":
        """Read what `save` wrote; by default the model trained on Pennebaker and King's essays."""
        table = pq.read_table(path)
        intercepts, accuracy, majority_share = json.loads(table.schema.metadata[b"model"])
        weights = np.column_stack([table[trait].to_numpy() for trait in TRAITS])
        words, rarity = table["word"].to_pylist(), table["rarity"].to_numpy()
        return cls(words, rarity, weights, np.array(intercepts), accuracy, majority_share)


def train_personality(
    essays: Sequence[str], labels: Mapping[str, NDArray[np.bool_]], seed: int = 0
) -> PersonalityModel:
    """Fit on all essays. Cross-validation repeats everything, the choice of words included."""
    vectorizer = CountVectorizer(token_pattern=_WORD)
    counts = vectorizer.fit_transform(essays)
    truth = np.column_stack([labels[trait] for trait in TRAITS])
    predicted = np.empty_like(truth)
    for training, test in KFold(FOLDS, shuffle=True, random_state=seed).split(truth):
        kept, rarity, weights, intercepts = _fit(counts[training], truth[training])
        predicted[test] = _features(counts[test][:, kept], rarity) @ weights + intercepts > 0
    kept, rarity, weights, intercepts = _fit(counts, truth)
    majority = np.maximum(truth.mean(axis=0), 1 - truth.mean(axis=0))
    return PersonalityModel(
        vectorizer.get_feature_names_out()[kept].tolist(),
        rarity,
        weights,
        intercepts,
        accuracy=dict(zip(TRAITS, (predicted == truth).mean(axis=0).tolist(), strict=True)),
        majority_share=dict(zip(TRAITS, majority.tolist(), strict=True)),
    )


def _fit(
    counts: sparse.csr_matrix, truth: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], Floats, Floats, Floats]:
    essays_with_word = counts.getnnz(axis=0)
    kept = np.flatnonzero(essays_with_word >= _MIN_ESSAYS_PER_WORD)
    rarity = 1 + np.log(len(truth) / essays_with_word[kept])
    features = _features(counts[:, kept], rarity)
    models = [LogisticRegression().fit(features, column) for column in truth.T]
    weights = np.column_stack([model.coef_[0] for model in models])
    return kept, rarity, weights, np.array([model.intercept_[0] for model in models])


def _features(counts: sparse.csr_matrix, rarity: Floats) -> sparse.csr_matrix:
    return normalize(counts.log1p() @ sparse.diags(rarity))
