"""The steps of the link stage."""

from reviews_dag.steps import Step

STEPS: tuple[Step, ...] = ()
