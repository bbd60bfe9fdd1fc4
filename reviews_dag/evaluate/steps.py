"""The steps of the evaluate stage."""

from reviews_dag.steps import Step

STEPS: tuple[Step, ...] = ()
