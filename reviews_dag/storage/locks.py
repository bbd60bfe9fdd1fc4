"""Locks between processes, which the operating system frees when their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import portalocker

from reviews_dag.progress import say


@contextmanager
def exclusive(file: Path, while_waiting: str | None = None) -> Iterator[None]:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as handle:
        if not try_exclusive(handle):
            if while_waiting:
                say(while_waiting)
            portalocker.lock(handle, portalocker.LockFlags.EXCLUSIVE)
        yield


def is_held(file: Path) -> bool:
    with file.open("ab") as handle:
        return not try_exclusive(handle)


def try_exclusive(handle: IO[bytes]) -> bool:
    try:
        portalocker.lock(
            handle, portalocker.LockFlags.EXCLUSIVE | portalocker.LockFlags.NON_BLOCKING
        )
    except portalocker.AlreadyLocked:
        return False
    return True
