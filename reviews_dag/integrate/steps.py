"""The steps of the integrate stage."""

from reviews_dag.steps import Step

STEPS: tuple[Step, ...] = ()
