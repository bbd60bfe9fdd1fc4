"""The step that fine-tunes an encoder on the user's aspect labels."""

from reviews_dag.aspects.edit_files import aspect_label_files
from reviews_dag.build import Build


def finetune_extractor(build: Build) -> None:
    if not aspect_label_files(build.edits):
        return
