"""The steps of the aspects stage."""

from reviews_dag.steps import Step

STEPS: tuple[Step, ...] = ()
