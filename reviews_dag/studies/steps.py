"""The steps of the studies stage."""

from reviews_dag.steps import Step

STEPS: tuple[Step, ...] = ()
