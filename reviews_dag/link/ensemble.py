"""Ensemble self-learning, as Heinrich et al. (2022) adapt it from Jurek et al. (2017).

A scheme picks one similarity measure for each attribute. Each scheme seeds its own classifier with
its clearest pairs and teaches itself from there; the classifiers then vote.
"""

import warnings
from collections.abc import Callable, Iterator

import jellyfish
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Jaro, JaroWinkler, Levenshtein

from reviews_dag.link.pairing import TablePair
from reviews_dag.link.records import Floats, Rows, is_filled, metres_apart
from reviews_dag.link.resolution import Decisions, strictly
from reviews_dag.link.roles import Role
from reviews_dag.link.signals import same_codes

Marks = NDArray[np.bool_]

_FURTHEST_M = 1000.0
_DRAWN_SCHEMES = 40
_VOTERS = 10
_MATCH_SEED_SHARE, _NON_MATCH_SEED_SHARE = 0.01, 0.1
_CONFIDENT = 0.9
_MOST_ROUNDS = 8
_TRAINING_PAIRS = 20_000
_FEWEST_PAIRS = 10
_AGREEING = 0.85


def decide_by_ensemble(tables: TablePair, first: Rows, second: Rows, seed: int) -> Decisions:
    """Score each pair by the mean of the trusted voters, and link where most of them say so."""
    near = np.flatnonzero(~(metres_apart(tables.positions, first, second) > _FURTHEST_M))
    attributes = [
        np.where(np.isnan(measures), np.nanmean(measures, axis=1, keepdims=True), measures)
        for measures in _measures(tables, first[near], second[near])
        if np.isfinite(measures).any(axis=1).all()
    ]
    scores, majority = np.zeros(len(first)), np.zeros(len(first), bool)
    if attributes and len(near):
        voters = _trusted(_opinions(attributes, np.random.default_rng(seed)))
        scores[near], majority[near] = voters.mean(axis=0), (voters > 0.5).mean(axis=0) > 0.5
    return strictly(first, second, scores, majority)


def yules_q(one: Marks, other: Marks) -> float:
    """The association of two markings: 1 if they coincide, 0 if they are independent."""
    alike = float((one & other).sum()) * float((~one & ~other).sum())
    unlike = float((one & ~other).sum()) * float((~one & other).sum())
    return (alike - unlike) / (alike + unlike) if alike + unlike else 1.0


def _measures(tables: TablePair, first: Rows, second: Rows) -> Iterator[Floats]:
    """For each attribute, one row of similarities for each of its measures."""
    words = tables.name_words
    sounds = pa.array(map(jellyfish.metaphone, words.vocabulary.tolist()), pa.string())
    spoken = pa.ListArray.from_arrays(words.starts, sounds.take(words.words))
    by_sound = _text_measures(pc.ascii_trim_whitespace(pc.binary_join(spoken, " ")), first, second)
    by_letter = _text_measures(tables.names, first, second)
    yield np.vstack([by_letter, np.where(np.isnan(by_sound[2]), by_letter[2], by_sound[2])])
    yield _text_measures(tables.streets, first, second)
    metres = metres_apart(tables.positions, first, second)
    yield np.stack([1 - metres / _FURTHEST_M, np.exp(-metres / 200)])
    yield np.stack([same_codes(tables.postal_codes, first, second)])
    yield np.stack([np.sign(tables.phones.overlap(first, second)[0])])
    years = np.abs(tables.years[first] - tables.years[second])
    yield np.stack([1 - np.sign(years), 1 / (1 + years)])
    for column in tables.shared:
        if column.role is Role.CODE:
            yield np.stack(column.words.overlap(first, second))


def _text_measures(texts: pa.Array, first: Rows, second: Rows) -> Floats:
    filled = is_filled(texts)
    known = filled[first] & filled[second]
    one, other = (texts.take(rows[known]).tolist() for rows in (first, second))
    scorers: list[tuple[Callable[..., float], int]] = [
        (Jaro.similarity, 1),
        (JaroWinkler.similarity, 1),
        (Levenshtein.normalized_similarity, 1),
        (fuzz.token_sort_ratio, 100),
        (fuzz.token_set_ratio, 100),
    ]
    measures = np.full((len(scorers), len(first)), np.nan)
    for row, (scorer, top) in enumerate(scorers):
        measures[row, known] = process.cpdist(one, other, scorer=scorer) / top
    return measures


def _opinions(attributes: list[Floats], random: np.random.Generator) -> Floats:
    """Each voter's probability for each pair."""
    count = attributes[0].shape[1]
    averages = np.column_stack([measures.mean(axis=0) for measures in attributes])
    if count < _FEWEST_PAIRS:  # too few to learn from: only full agreement counts
        return np.asarray(np.clip((averages.mean(axis=1, keepdims=True).T - 0.8) / 0.2, 0, 1))
    training = np.sort(random.permutation(count)[:_TRAINING_PAIRS])
    drawn = {tuple(random.integers(0, [len(m) for m in attributes])) for _ in range(_DRAWN_SCHEMES)}

    def vectors(scheme: tuple[int, ...], pairs: Rows | slice) -> Floats:
        return np.column_stack([m[i, pairs] for m, i in zip(attributes, scheme, strict=True)])

    schemes = sorted(drawn)
    seeds = [_seeds(vectors(scheme, training)) for scheme in schemes]
    opinions = [
        _self_learn(vectors(schemes[chosen], slice(None)), training, seeds[chosen])
        for chosen in _most_diverse([labels == 1 for labels in seeds])
    ]
    return np.stack(opinions + _ecm_opinion(averages >= _AGREEING, training))


def _seeds(vectors: Floats) -> Rows:
    """1 for the pairs nearest all-ones, 0 for those nearest all-zeros, -1 for the rest."""
    order = np.argsort(vectors.sum(axis=1), kind="stable")
    labels = np.full(len(order), -1)
    labels[order[: max(2, int(_NON_MATCH_SEED_SHARE * len(order)))]] = 0
    labels[order[-max(2, int(_MATCH_SEED_SHARE * len(order))) :]] = 1
    return labels


def _most_diverse(seeds: list[Marks]) -> list[int]:
    association = np.array([[yules_q(one, other) for other in seeds] for one in seeds])
    chosen = [int(association.sum(axis=1).argmin())]
    while len(chosen) < min(_VOTERS, len(seeds)):
        totals = association[chosen].sum(axis=0)
        totals[chosen] = np.inf
        chosen.append(int(totals.argmin()))
    return chosen


def _self_learn(vectors: Floats, training: Rows, seeds: Rows) -> Floats:
    from sklearn.linear_model import LogisticRegression

    labels, seen = seeds.copy(), vectors[training]
    model = LogisticRegression(C=100.0, class_weight="balanced", solver="newton-cholesky")
    for _ in range(_MOST_ROUNDS):
        model.fit(seen[labels >= 0], labels[labels >= 0])
        matching = model.predict_proba(seen)[:, 1]
        confident = (labels < 0) & (np.maximum(matching, 1 - matching) >= _CONFIDENT)
        if not confident.any():
            break
        labels[confident] = matching[confident] > 0.5
    return np.asarray(model.predict_proba(vectors)[:, 1])


def _ecm_opinion(agreements: Marks, training: Rows) -> list[Floats]:
    """The vote of recordlinkage's ECM classifier, which needs attributes that vary."""
    from recordlinkage import ECMClassifier

    seen = agreements[training]
    varying = seen.any(axis=0) & ~seen.all(axis=0)
    if not varying.any():
        return []
    pairs = pd.MultiIndex.from_arrays([np.arange(len(agreements))] * 2)
    table = pd.DataFrame(agreements[:, varying].astype(int), index=pairs)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # log of a zero share
        classifier = ECMClassifier()
        classifier.fit(table.iloc[training])
        return [np.nan_to_num(classifier.prob(table).to_numpy())]


def _trusted(opinions: Floats) -> Floats:
    """Vote once, and keep the voters that agree with the result at least as well as the median."""
    votes = opinions > 0.5
    agreement = (votes == (votes.mean(axis=0) > 0.5)).mean(axis=1)
    return np.asarray(opinions[agreement >= np.median(agreement)])
