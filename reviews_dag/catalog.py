"""Every stage's steps, in an order in which they can run."""

from collections.abc import Sequence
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


def ancestry(step: Step, plan: Sequence[Step]) -> list[Step]:
    """The steps of `plan` that `step` depends on, in order, and then `step`."""
    chain, wanted = [step], set(step.inputs)
    for earlier in reversed(plan):
        if any(output.name in wanted for output in earlier.outputs):
            chain.insert(0, earlier)
            wanted.update(earlier.inputs)
    return chain
