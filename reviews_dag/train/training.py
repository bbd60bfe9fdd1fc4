"""The functions of the train stage's steps."""

from reviews_dag.build import Build
from reviews_dag.shared_tables import TUNING_ROWS
from reviews_dag.train.reading import read_ratings
from reviews_dag.train.recommender import fit_recommender
from reviews_dag.train.settings import StackSettings, read_settings
from reviews_dag.train.tables import MODEL_SETTINGS, TRAINED_MODEL
from reviews_dag.train.tuning import TUNED_FROM_RATINGS, tune


def tune_models(build: Build) -> None:
    """On the rows that are training rows in both splits, so the settings are fair for both."""
    ratings = read_ratings(build.db, TUNING_ROWS)
    if len(ratings) < TUNED_FROM_RATINGS:
        build.note(
            f"Too few ratings to tune on ({len(ratings)}), so the models keep their defaults."
        )
    build.write(MODEL_SETTINGS, tune(ratings, build.market.seed).rows())


def train_models(build: Build) -> None:
    ratings, market = read_ratings(build.db, "split = 'train'"), build.market
    if not len(ratings):
        build.note("The primary portal has no training ratings, so no model was fitted.")
        return
    settings = read_settings(build.db)
    fit_recommender(ratings, settings, market.train, market.seed).save(build.folder(TRAINED_MODEL))
    build.figure("Training ratings", len(ratings))
    if market.train.model == "auto":
        build.finding(_why_served(settings.stack))
    else:
        build.finding(f"The model {market.train.model} is served, as the configuration asks.")


def _why_served(stack: StackSettings) -> str:
    simple = "the simple model of each user's and item's usual stars"
    if not stack.biases_validation_rmse:
        return f"There are too few ratings to compare models, so {simple} is served."
    if not stack.beats_biases:
        return f"The combined model did no better in validation, so {simple} is served."
    gain = 1 - stack.validation_rmse / stack.biases_validation_rmse
    return f"The combined model is served: in validation it erred {gain:.2%} less than {simple}."
