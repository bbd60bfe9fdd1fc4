"""Contracts of the train stage's outputs."""

from reviews_dag.contracts import Column, Folder, Table

MODEL_FILE = "recommender.arrow"

MODEL_SETTINGS = Table(
    "model_settings",
    "One row per setting of a model, as chosen on validation folds of the training rows.",
    (
        Column("model", "VARCHAR", "The model, or the part of the recommender."),
        Column("setting", "VARCHAR", "The setting's name."),
        Column("value", "VARCHAR", "Its value, as JSON."),
    ),
    key=("model", "setting"),
)

TRAINED_MODEL = Folder(
    "trained_model",
    "Biases, CBMF, SULM, the stack and the visit model, fitted on the training rows to be scored.",
    files=(MODEL_FILE,),
)

# What the models learn from.
MODEL_INPUTS = (
    "profile",
    "items",
    "reviews",
    "source_attributes",
    "added_attributes",
    "entities",
    "extracted_sentences",
    "mentions",
)
