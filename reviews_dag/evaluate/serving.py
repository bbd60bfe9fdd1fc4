"""The nightly steps: refit on all reviews, and publish lists, scorecards and quotes."""

import numpy as np

from reviews_dag.advice import scorecards
from reviews_dag.advice.aspect_choice import read_chooser
from reviews_dag.advice.lists import recommendation_tables
from reviews_dag.advice.quotes import choose_quotes
from reviews_dag.build import Build
from reviews_dag.evaluate.tables import (
    ASPECT_QUOTES,
    ITEM_SCORECARDS,
    ITEM_STANDINGS,
    ITEM_YEARS,
    RECOMMENDATIONS,
    SERVED_MODEL,
)
from reviews_dag.progress import track
from reviews_dag.train.reading import ALL_ROWS, read_ratings
from reviews_dag.train.recommender import fit_recommender, load_recommender
from reviews_dag.train.settings import read_settings


def serve_model(build: Build) -> None:
    ratings, market = read_ratings(build.db, ALL_ROWS), build.market
    if not len(ratings):
        build.note("The primary portal has no ratings, so there is nothing to recommend from.")
        return
    settings, trained = read_settings(build.db), load_recommender(build.source("trained_model"))
    recommender = fit_recommender(ratings, settings, market.train, market.seed, trained)
    recommender.save(build.folder(SERVED_MODEL))
    build.figure("Served model", recommender.default)
    build.figure("Items that can be recommended", int(recommender.eligible.sum()))
    if twins := int((ratings.main_listings != np.arange(ratings.index.shape[1])).sum()):
        build.note(f"Lists leave out {twins:,} items that were found to duplicate another listing.")
    if not ratings.signed.any():
        build.note("No review names its user, so `recommend` gives everyone a newcomer's list.")
    if not ratings.index.aspects:
        build.note("No review mentions an aspect, so lists say nothing of what to try or avoid.")
    del ratings
    chooser = read_chooser(build.db, recommender, "user")
    for rows in track(recommendation_tables(chooser, market.evaluate.list_length), "Top lists"):
        build.write(RECOMMENDATIONS, rows)


def write_scorecards(build: Build) -> None:
    recommender = load_recommender(build.source(SERVED_MODEL.name))
    if recommender is None:
        build.note("The primary portal has no ratings, so items cannot be compared.")
        return
    scorecards.prepare(build.db, recommender)
    build.write(ITEM_STANDINGS, scorecards.STANDINGS)
    build.write(ITEM_YEARS, scorecards.YEARS)
    build.write(ITEM_SCORECARDS, scorecards.SCORECARDS)
    build.write(ASPECT_QUOTES, choose_quotes(build.db))
