"""The steps of the train stage."""

from reviews_dag.steps import Step

STEPS: tuple[Step, ...] = ()
