"""The stages of a run, in order. Each is a sub-package whose `steps.py` lists its `STEPS`."""

from typing import Literal, get_args

Stage = Literal[
    "standardize", "link", "integrate", "aspects", "train", "evaluate", "studies", "report"
]
STAGES: tuple[Stage, ...] = get_args(Stage)


def stages_until(last: Stage) -> tuple[Stage, ...]:
    return STAGES[: STAGES.index(last) + 1]
