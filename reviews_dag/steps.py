"""How a stage describes its work to the engine and to Dagster."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reviews_dag.config import Market
from reviews_dag.contracts import Output
from reviews_dag.stages import Stage


@dataclass(frozen=True)
class Step:
    """One function that reads some outputs and writes others. It runs again only when its
    inputs' contents, its options, its code or what `watch` returns have changed.

    function: `"package.module:name"` of a function that takes a `Build`. Its code is that module
        and every module of this package that it imports, directly or not.
    inputs: names of earlier outputs. Parts of one table are also visible as their union.
    options: the attributes of `Market` that the function reads, dotted or whole ("link",
        "aspects.extractor"). The seed always counts.
    watch: given the market and its edits folder, anything else that the result depends on, as
        JSON-like data. A `Path` in it stands for the contents of that file or folder, if any.
    slow: on a large market the last result is kept for some days while few reviews change.
    summarizes: the step reads every earlier output, and `Build.upstream`.
    """

    name: str
    stage: Stage
    function: str
    outputs: tuple[Output, ...]
    inputs: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    watch: Callable[[Market, Path], object] | None = None
    slow: bool = False
    summarizes: bool = False
