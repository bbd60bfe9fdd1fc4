"""The steps of the train stage."""

from reviews_dag.steps import Step
from reviews_dag.train.tables import MODEL_INPUTS, MODEL_SETTINGS, TRAINED_MODEL

STEPS: tuple[Step, ...] = (
    Step(
        "tune_models",
        "train",
        "reviews_dag.train.training:tune_models",
        outputs=(MODEL_SETTINGS,),
        inputs=MODEL_INPUTS,
        slow=True,
    ),
    Step(
        "train_models",
        "train",
        "reviews_dag.train.training:train_models",
        outputs=(TRAINED_MODEL,),
        inputs=(*MODEL_INPUTS, MODEL_SETTINGS.name),
        options=("train",),
        slow=True,
    ),
)
