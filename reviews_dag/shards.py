"""Runs one shard function over many tasks, in local processes or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from reviews_dag.errors import UserError
from reviews_dag.progress import track
from reviews_dag.settings import Settings

Task = TypeVar("Task")
Result = TypeVar("Result")

_SECONDS_TO_CONNECT = 20
_SECONDS_TO_WAIT_FOR_A_WORKER = 120


@dataclass(frozen=True)
class ShardRunner:
    settings: Settings

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        label: str,
        threads: bool = False,
    ) -> list[Result]:
        """The results in task order, with a progress bar.

        `function` is a module-level function that may run twice for a task, so it writes through
        `atomic_path`. Tasks and results are small: paths, not rows. Locally, `threads` saves
        starting processes where the function releases the GIL.
        """
        if not tasks:
            return []
        if self.settings.dask_scheduler:
            return _map_on_dask(self.settings.dask_scheduler, function, tasks, label)
        return list(track(self._map_locally(function, tasks, threads), label, len(tasks)))

    def _map_locally(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], threads: bool
    ) -> Iterator[Result]:
        from joblib import Parallel, delayed

        pool = Parallel(
            n_jobs=min(self.settings.cores, len(tasks)),
            backend="threading" if threads else "loky",
            return_as="generator",
            max_nbytes=None,
        )
        yield from pool(delayed(function)(task) for task in tasks)


def _map_on_dask(
    address: str, function: Callable[[Task], Result], tasks: Sequence[Task], label: str
) -> list[Result]:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise UserError('dask_scheduler needs the Dask extra: pip install ".[dask]"') from error

    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT_FOR_A_WORKER)
    except OSError as error:
        raise UserError(f"No Dask scheduler with a worker answers at {address}: {error}") from error
    with client:
        futures = client.map(function, tasks, pure=False)
        for future in track(as_completed(futures, loop=client.loop), label, len(tasks)):
            future.result()
        return list(client.gather(futures))
