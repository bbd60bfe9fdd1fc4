"""Hashes what a step depends on besides its inputs: code, options and watched files."""

import re
from dataclasses import replace
from functools import cache
from operator import attrgetter
from pathlib import Path

from reviews_dag.catalog import all_steps, ancestry
from reviews_dag.config import Market
from reviews_dag.hashing import fingerprint
from reviews_dag.quality.expectations import user_suites
from reviews_dag.steps import Step

_PACKAGE = Path(__file__).parents[1]
_MODULE_NAME = re.compile(r"(?:from|import) (reviews_dag[\w.]*)(?: import (\([^)]*\)|.*))?")
# These import every stage's options; the values that a step reads are hashed instead.
_NOT_FOLLOWED = {
    "reviews_dag",
    "reviews_dag.build",
    "reviews_dag.catalog",
    "reviews_dag.config",
    "reviews_dag.steps",
}


def recipe_of(step: Step, market: Market, edits: Path) -> str:
    return fingerprint(
        code_version(step),
        market.seed,
        [user_suites(edits, output) for output in step.outputs],
        {name: attrgetter(name)(market) for name in step.options},
        step.watch(market, edits) if step.watch else None,
    )


def lineage_of(step: Step, market: Market, edits: Path) -> str:
    """The recipes of a step and of all before it that it depends on, but not the dumps.

    While this stands, only new data can have changed the step's inputs.
    """
    steps = [replace(s, watch=None) if not s.inputs else s for s in ancestry(step, all_steps())]
    return fingerprint([recipe_of(each, market, edits) for each in steps])


@cache
def code_version(step: Step) -> str:
    """Covers the contracts, the step's module and this package's modules that it imports."""
    seen: dict[str, str] = {}
    waiting = [step.function.partition(":")[0]]
    while waiting:
        module = waiting.pop()
        if module not in seen and module not in _NOT_FOLLOWED and (source := _read(module)):
            seen[module], imported = source
            waiting += imported
    return fingerprint(seen, repr(step.outputs))


@cache
def _read(module: str) -> tuple[str, list[str]] | None:
    base = _PACKAGE.joinpath(*module.split(".")[1:])
    file = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    if not file.is_file():
        return None
    # A package may find its modules at run time, as the dump formats do.
    members = [f"{module}.{path.stem}" for path in base.glob("[!_]*.py")] if base.is_dir() else []
    text = file.read_text(encoding="utf-8")
    imported = [
        name
        for parent, names in _MODULE_NAME.findall(text)
        for name in (parent, *(f"{parent}.{child}" for child in re.findall(r"\w+", names)))
    ]
    return fingerprint(text), imported + members
