"""The steps of the standardize stage."""

from reviews_dag.steps import Step

STEPS: tuple[Step, ...] = ()
