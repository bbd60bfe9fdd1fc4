"""Every stage's steps, in an order in which they can run."""

from dataclasses import replace
from functools import cache
from importlib import import_module

from reviews_dag.contracts import Output
from reviews_dag.stages import STAGES
from reviews_dag.steps import Step

# The health step belongs to the last stage, and comes before the report that shows it.
_PACKAGES = (*STAGES[:-1], "health", STAGES[-1])


@cache
def all_steps() -> tuple[Step, ...]:
    steps: list[Step] = []
    for package in _PACKAGES:
        for step in import_module(f"reviews_dag.{package}.steps").STEPS:
            earlier = tuple(output.name for other in steps for output in other.outputs)
            steps.append(replace(step, inputs=earlier) if step.summarizes else step)
    return tuple(steps)


def all_outputs() -> dict[str, Output]:
    return {output.name: output for step in all_steps() for output in step.outputs}
