"""Timing and data look-up that the benchmarks share."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from reviews_dag.engine.memory import PeakMemory


@dataclass
class Cost:
    """CPU seconds and memory include child processes."""

    wall_seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_memory_mb: int = 0

    def __str__(self) -> str:
        return f"{self.wall_seconds:.2f} s, {self.cpu_seconds:.2f} CPU s, {self.peak_memory_mb} MB"


@contextmanager
def measure() -> Iterator[Cost]:
    """The cost of the `with` block, filled in when it ends."""
    cost = Cost()
    wall, cpu = time.perf_counter(), _cpu_seconds()
    with PeakMemory() as memory:
        yield cost
        cost.wall_seconds = time.perf_counter() - wall
        cost.cpu_seconds = _cpu_seconds() - cpu
    cost.peak_memory_mb = memory.megabytes


def data_folder() -> Path:
    return Path(os.environ.get("REVIEWS_DAG_DATA", Path(__file__).parents[2] / "shared" / "data"))


def _cpu_seconds() -> float:
    ended = os.times()
    total = time.process_time() + ended.children_user + ended.children_system
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total
