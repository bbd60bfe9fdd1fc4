"""A bounded search over settings: one at a time, uphill or downhill while the loss falls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")
Ladders = Mapping[str, Sequence[float]]

_WORTH_A_STEP = 1e-5


def powers(base: float, lowest: int, highest: int) -> list[float]:
    return [float(base**power) for power in range(lowest, highest + 1)]


def search(
    start: Settings, ladders: Ladders, loss: Callable[[Settings], float], rounds: int = 1
) -> Settings:
    """`ladders` lists, in ascending order, the values that each setting may take."""
    known: Callable[[Any], float] = cache(loss)
    best = start
    for _ in range(rounds):
        for name, ladder in ladders.items():
            current = getattr(best, name)
            above = [value for value in ladder if value > current]
            below = [value for value in reversed(ladder) if value < current]
            for values in (above, below):
                for value in values:
                    candidate = replace(best, **{name: value})
                    if not known(candidate) < known(best) - _WORTH_A_STEP:
                        break
                    best = candidate
                if getattr(best, name) != current:
                    break
    return best
