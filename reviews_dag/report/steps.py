"""The steps of the report stage."""

from reviews_dag.steps import Step

STEPS: tuple[Step, ...] = ()
