"""Ratings, top-10 lists and aspect ranking: our models and the peers on the same five splits.

Ours are tuned on each split's training rows. A peer is tuned once, by the same search, on
validation folds of the first split's training rows, which can only favour it on the others.
"""

import json
from collections import defaultdict
from dataclasses import asdict, make_dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np
from scipy import stats

from benchmarks.recommend.peers import PEERS, Peer, Scores
from benchmarks.recommend.splits import Split, five_splits
from reviews_dag.evaluate.aspect_scores import aspect_rankings, score_aspect_ranking, with_mentions
from reviews_dag.evaluate.intervals import Figures
from reviews_dag.evaluate.list_scores import as_matrix, liked_visits, score_lists
from reviews_dag.evaluate.rating_scores import auc, levels_of, rmse
from reviews_dag.progress import say
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.train.arrays import Floats
from reviews_dag.train.options import TrainOptions
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.recommender import LIST_LENGTH, eligible_items, fit_recommender
from reviews_dag.train.search import search
from reviews_dag.train.settings import MODEL_NAMES
from reviews_dag.train.tuning import tune

Results = dict[str, dict[str, float]]

_LEAST_REVIEWS = {"instruments": 1, "restaurants": 5, "movies": 1}
_TUNED_FOR = {"ratings": ("RMSE", 1), "lists": ("nDCG", -1), "aspects": ("aspect P@3", -1)}
_VALIDATION_ROWS = 4_000


@click.command()
@click.argument("workspace", type=click.Path(exists=True, path_type=Path))
@click.argument("markets", nargs=-1, type=click.Choice(list(_LEAST_REVIEWS)))
@click.option("--keep-peers", type=click.Path(path_type=Path), help="A folder for their figures.")
@click.option("--quick", is_flag=True, help="Leave out the slow peers: HFT, EFM and LRPPM.")
def quality(
    workspace: Path, markets: tuple[str, ...], keep_peers: Path | None, quick: bool
) -> None:
    """WORKSPACE holds the markets, run at least until the aspects stage."""
    for market in markets or _LEAST_REVIEWS:
        with Snapshot(workspace, market) as snapshot:
            splits = list(five_splits(snapshot, _LEAST_REVIEWS[market]))
        results = [_ours(split) for split in splits]
        for peer in PEERS:
            if not peer.needs_text or (splits[0].train.index.aspects and not quick):
                kept = keep_peers and keep_peers / f"{market} {peer.name}.json"
                for result, own in zip(results, _peer_results(peer, splits, kept), strict=True):
                    result[peer.name] = own
        _print(market, results)


def _ours(split: Split) -> Results:
    train, test = split.train, split.test
    recommender = fit_recommender(train, tune(train, 0), TrainOptions(), 0)
    results: Results = defaultdict(dict)
    for name in (None, *MODEL_NAMES):
        predicted = recommender.model(name).predict(test.users, test.items)
        results[name or "default"] = _rating_figures(test, *predicted)
    users, liked = liked_visits(train.visits, test, 0)
    for anywhere in (True, False) if train.catalogue.areas.max() >= 0 else (True,):
        lists = as_matrix(recommender.top_lists(users, anywhere=anywhere), len(users))
        results["default"] |= _list_figures(
            score_lists(lists, liked, recommender.eligible), anywhere
        )
    if len(talking := with_mentions(test)):
        for method, scores in aspect_rankings(recommender, talking).items():
            results[method] |= _aspect_figures(talking, scores)
    return results


def _rating_figures(test: Ratings, stars: Floats, liking: Floats) -> dict[str, float]:
    return {"RMSE": rmse(stars - test.stars), "AUC": auc(test.liked, levels_of(liking))}


def _list_figures(figures: Figures, anywhere: bool) -> dict[str, float]:
    if not anywhere:
        return {"nDCG in area": figures["ndcg_at_10"].value}
    names = {"nDCG": "ndcg_at_10", "recall": "recall_at_10", "coverage": "coverage"}
    return {label: figures[name].value for label, name in names.items()}


def _aspect_figures(test: Ratings, scores: Floats) -> dict[str, float]:
    figures = score_aspect_ranking(test, scores)
    return {f"aspect P@{top}": figures[f"aspect_precision_at_{top}"].value for top in (3, 5)}


def _score_peer(peer: Peer, scores: Scores, train: Ratings, test: Ratings) -> dict[str, float]:
    if peer.task == "ratings":
        stars = scores(test.users, test.items)
        return _rating_figures(test, stars, stars)
    if peer.task == "aspects":
        talking = with_mentions(test)
        return _aspect_figures(talking, scores(talking.users, talking.items))
    users, liked = liked_visits(train.visits, test, 0)
    eligible, areas = eligible_items(train, TrainOptions().min_reviews), train.catalogue.areas
    rated, ranked = train.visits[users].toarray() > 0, scores(users, users)
    allowed = {True: eligible & ~rated}
    if areas.max() >= 0:
        near = allowed[True] & np.array([np.isin(areas, areas[row]) for row in rated])
        allowed[False] = np.where(near.any(axis=1, keepdims=True), near, allowed[True])
    figures: dict[str, float] = {}
    for anywhere, mask in allowed.items():
        best = np.argsort(np.where(mask, -ranked, np.inf), axis=1, kind="stable")[:, :LIST_LENGTH]
        lists = np.where(np.take_along_axis(mask, best, axis=1), best, -1)
        figures |= _list_figures(score_lists(lists, liked, eligible), anywhere)
    return figures


def _peer_results(peer: Peer, splits: list[Split], kept: Path | None) -> list[dict[str, float]]:
    if kept and kept.exists():
        return list(json.loads(kept.read_text()))
    folds = list(splits[0].train.folds(0, _VALIDATION_ROWS))
    # The peers that read text are slow, and get one fold.
    folds = folds[:1] if peer.needs_text else folds
    figure, sign = _TUNED_FOR[peer.task]

    def loss(settings: Any) -> float:
        fitted = (
            (peer.fit(seen, splits[0].item_texts, **asdict(settings)), seen, held)
            for seen, held in folds
        )
        return sign * float(np.mean([_score_peer(peer, *fold)[figure] for fold in fitted]))

    start = make_dataclass("Settings", list(peer.start), frozen=True)(**peer.start)
    best = asdict(search(start, peer.ladders, loss))
    say(f"{peer.name}: {best}")
    results = [
        _score_peer(peer, peer.fit(split.train, split.item_texts, **best), split.train, split.test)
        for split in splits
    ]
    if kept:
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(results))
    return results


def _print(market: str, results: list[Results]) -> None:
    """Means with 95% intervals, and each model's paired difference from the default."""

    def summary(values: Floats) -> str:
        return (
            f"{values.mean():.4f} ± {stats.t.ppf(0.975, len(values) - 1) * stats.sem(values):.4f}"
        )

    print(f"\n{market}\n\n| Figure | Model | Mean | Default minus it |\n|---|---|---|---|")
    for figure in results[0]["default"]:
        default = np.array([result["default"][figure] for result in results])
        for model in (model for model, own in results[0].items() if figure in own):
            values = np.array([result[model][figure] for result in results])
            print(
                f"| {figure} | {model} | {summary(values)} | {summary(default - values)} |",
                flush=True,
            )
