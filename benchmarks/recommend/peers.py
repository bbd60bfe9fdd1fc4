"""Surprise's and Cornac's models on our numbered ratings, with the settings to search."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from reviews_dag.train.arrays import Floats, Integers
from reviews_dag.train.ratings import NEUTRAL, Ratings

Task = Literal["ratings", "lists", "aspects"]
# Stars per pair; for lists, a score per user and item; for aspects, one per pair and aspect.
Scores = Callable[[Integers, Integers], Floats]

surprise: Any = importlib.import_module("surprise")
cornac: Any = importlib.import_module("cornac")


@dataclass(frozen=True)
class Peer:
    name: str
    task: Task
    fit: Callable[..., Scores]
    start: Mapping[str, float]
    ladders: Mapping[str, Sequence[float]]
    needs_text: bool = False


def _surprise(algorithm: Any, train: Ratings) -> Scores:
    frame = pd.DataFrame({"user": train.users, "item": train.items, "stars": train.stars})
    reader = surprise.Reader(rating_scale=(train.stars.min(), 5))
    algorithm.fit(surprise.Dataset.load_from_df(frame, reader).build_full_trainset())
    return lambda users, items: np.array(
        [algorithm.predict(*pair).est for pair in zip(users.tolist(), items.tolist(), strict=True)]
    )


def _baseline(train: Ratings, _: list[str], **settings: float) -> Scores:
    return _surprise(surprise.BaselineOnly({"method": "als", **settings}, verbose=False), train)


def _svd(train: Ratings, _: list[str], **settings: float) -> Scores:
    return _surprise(surprise.SVD(random_state=0, **settings), train)


def _dataset(train: Ratings, binary: bool = False, texts: list[str] | None = None) -> Any:
    """Cornac's matrices would add up a user's ratings of one item, so the latest is kept."""
    user_rows, item_rows = train.index.shape
    pairs = train.users.astype(np.int64) * item_rows + train.items
    train = train.take(len(train) - 1 - np.unique(pairs[::-1], return_index=True)[1])
    maps = {
        "uid_map": {n: n for n in range(user_rows)},
        "iid_map": {n: n for n in range(item_rows)},
    }
    values = np.ones(len(train)) if binary else train.stars
    triples = (train.users.astype(np.int64), train.items.astype(np.int64), values)
    data = cornac.data.Dataset(user_rows, item_rows, **maps, uir_tuple=triples, seed=0)
    if binary:
        return data
    marks = train.aspects.tolil()
    said = [
        (user, item, [(aspect, "", mark - NEUTRAL) for aspect, mark in zip(*row, strict=True)])
        for user, item, *row in zip(*triples[:2], marks.rows, marks.data, strict=True)
        if row[0]
    ]
    sentiment = cornac.data.SentimentModality(data=said).build(**maps, dok_matrix=data.dok_matrix)
    item_text = texts and cornac.data.TextModality(
        corpus=texts,
        ids=list(range(item_rows)),
        tokenizer=cornac.data.text.BaseTokenizer(stop_words="english"),
        max_vocab=_HFT_WORDS,
    ).build(id_map=maps["iid_map"])
    data.add_modalities(sentiment=sentiment, item_text=item_text)
    return data


def _stars(model: Any, train: Ratings) -> Scores:
    def scores(users: Integers, items: Integers) -> Floats:
        stars = np.array([model.rate(*pair) for pair in zip(users, items, strict=True)]).ravel()
        known = (train.user_counts[users] > 0) & (train.item_counts[items] > 0)
        return np.where(known, stars, train.stars.mean())

    return scores


_HFT_WORDS = 1_000


def _hft(train: Ratings, texts: list[str], **settings: float) -> Scores:
    model = cornac.models.HFT(k=5, vocab_size=_HFT_WORDS, verbose=False, seed=0, **settings)
    return _stars(model.fit(_dataset(train, texts=texts)), train)


def _efm(train: Ratings, _: list[str], penalty: float, factors: int, max_iter: int) -> Scores:
    penalties = dict.fromkeys(("lambda_u", "lambda_h", "lambda_v"), penalty)
    sizes = dict.fromkeys(("num_explicit_factors", "num_latent_factors"), factors)
    model = cornac.models.EFM(**sizes, **penalties, max_iter=max_iter, seed=0)
    return _stars(model.fit(_dataset(train)), train)


def _lrppm(train: Ratings, _: list[str], **settings: float) -> Scores:
    data = _dataset(train)
    model = cornac.models.LRPPM(seed=0, **settings).fit(data)

    def scores(users: Integers, items: Integers) -> Floats:
        own = model.U[users] @ model.UA.T + model.I[items] @ model.IA.T
        ranked = np.full((len(users), len(train.index.aspects)), -np.inf)
        ranked[:, list(data.sentiment.aspect_id_map)] = own
        return ranked

    return scores


def _bpr(train: Ratings, _: list[str], **settings: float) -> Scores:
    model = cornac.models.BPR(seed=0, **settings).fit(_dataset(train, binary=True))
    return lambda users, _: np.array([model.score(user) for user in users])


def _ease(train: Ratings, _: list[str], lamb: float, liked_only: int, positive: int) -> Scores:
    """On the items with three ratings or more, as no others are eligible and the fit is cubic."""
    kept = np.flatnonzero(train.item_counts >= 3)
    visits = (train.take(train.liked) if liked_only else train).visits[:, kept].tocoo()
    maps = [{n: n for n in range(size)} for size in visits.shape]
    data = cornac.data.Dataset(*visits.shape, *maps, (visits.row, visits.col, visits.data))
    model = cornac.models.EASE(lamb=lamb, posB=bool(positive), verbose=False).fit(data)

    def scores(users: Integers, _: Integers) -> Floats:
        ranked = np.full((len(users), train.index.shape[1]), -np.inf)
        ranked[:, kept] = model.U[users] @ model.B
        return ranked

    return scores


def _popularity(train: Ratings, _: list[str], liked_only: int) -> Scores:
    counts = (train.take(train.liked) if liked_only else train).item_counts
    return lambda users, _: np.tile(counts.astype(float), (len(users), 1))


_SHRINKAGE = (1, 2, 3, 5, 7, 10, 15, 25, 40)
PEERS = (
    Peer("Surprise biases, defaults", "ratings", _baseline, {}, {}),
    Peer(
        "Surprise biases",
        "ratings",
        _baseline,
        {"reg_u": 15, "reg_i": 10},
        {"reg_u": _SHRINKAGE, "reg_i": _SHRINKAGE},
    ),
    Peer(
        "Surprise SVD",
        "ratings",
        _svd,
        {"reg_all": 0.1, "n_epochs": 40, "lr_all": 0.01, "n_factors": 50, "init_std_dev": 0.03},
        {
            "reg_all": (0.02, 0.05, 0.07, 0.1, 0.15, 0.3, 0.6),
            "n_epochs": (5, 10, 20, 40, 80),
            "lr_all": (0.002, 0.005, 0.01, 0.02),
            "n_factors": (5, 20, 50, 100),
            "init_std_dev": (0.01, 0.03, 0.1),
        },
    ),
    Peer(
        "Cornac HFT",
        "ratings",
        _hft,
        {"max_iter": 2, "grad_iter": 5, "l2_reg": 10.0, "lambda_text": 0.01},
        {
            "grad_iter": (2, 3, 5, 10, 20),
            "max_iter": (1, 2, 4, 8),
            "lambda_text": (0.001, 0.01, 0.1),
            "l2_reg": (0.1, 10.0, 100.0),
        },
        needs_text=True,
    ),
    Peer(
        "Cornac EFM",
        "ratings",
        _efm,
        {"penalty": 0.01, "factors": 16, "max_iter": 20},
        {
            "max_iter": (3, 5, 10, 20, 50, 100),
            "factors": (2, 4, 16, 48, 128),
            "penalty": (0.001, 0.01, 0.03, 0.1, 0.3),
        },
        needs_text=True,
    ),
    Peer("Popularity", "lists", _popularity, {"liked_only": 0}, {"liked_only": (0, 1)}),
    Peer(
        "Cornac BPR",
        "lists",
        _bpr,
        {"k": 32, "max_iter": 100, "learning_rate": 0.02, "lambda_reg": 0.01},
        {
            "learning_rate": (0.001, 0.005, 0.02, 0.05, 0.1),
            "lambda_reg": (0.001, 0.003, 0.01, 0.03, 0.1),
            "k": (8, 32, 64, 128),
            "max_iter": (50, 100, 200, 400),
        },
    ),
    Peer(
        "Cornac EASE",
        "lists",
        _ease,
        {"lamb": 200, "liked_only": 0, "positive": 0},
        {"lamb": (5, 20, 50, 100, 200, 500, 1500, 5000), "liked_only": (0, 1), "positive": (0, 1)},
    ),
    Peer(
        "Cornac LRPPM",
        "aspects",
        _lrppm,
        {"lr": 0.01, "ld": 1.0, "n_factors": 8, "reg": 0.01, "max_iter": 1500},
        {
            "lr": (0.001, 0.003, 0.01, 0.03, 0.1),
            "ld": (0.3, 1.0, 3.0, 10.0),
            "reg": (0.001, 0.01, 0.1, 1.0),
            "n_factors": (4, 8, 16, 32),
            "max_iter": (500, 1500, 4000),
        },
        needs_text=True,
    ),
)
