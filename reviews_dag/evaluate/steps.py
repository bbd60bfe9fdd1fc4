"""The steps of the evaluate stage."""

from reviews_dag.evaluate import tables
from reviews_dag.steps import Step
from reviews_dag.train.tables import MODEL_INPUTS

STEPS: tuple[Step, ...] = (
    Step(
        "evaluate_models",
        "evaluate",
        "reviews_dag.evaluate.assessment:evaluate_models",
        outputs=(tables.TEST_PREDICTIONS, tables.RECOMMENDER_METRICS, tables.FOLLOWED_ADVICE),
        inputs=(*MODEL_INPUTS, "vocabulary", "model_settings", "trained_model"),
        options=("train", "evaluate.tolerated_worsening"),
        slow=True,
    ),
    Step(
        "serve_model",
        "evaluate",
        "reviews_dag.evaluate.serving:serve_model",
        outputs=(tables.SERVED_MODEL, tables.RECOMMENDATIONS),
        # It does not read `test_predictions`, but must not run where their check has failed.
        inputs=(*MODEL_INPUTS, "vocabulary", "model_settings", "trained_model", "test_predictions"),
        options=("train", "evaluate.list_length"),
    ),
    Step(
        "write_scorecards",
        "evaluate",
        "reviews_dag.evaluate.serving:write_scorecards",
        outputs=(
            tables.ITEM_STANDINGS,
            tables.ITEM_YEARS,
            tables.ITEM_SCORECARDS,
            tables.ASPECT_QUOTES,
        ),
        inputs=(*MODEL_INPUTS, "vocabulary", "served_model"),
    ),
)
