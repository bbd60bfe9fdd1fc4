"""Messages and progress bars, on stderr so that stdout holds only results."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Iterate with a progress bar, which appears only once the work has taken two seconds."""
    from tqdm import tqdm

    seconds_between_updates = 0.2 if sys.stderr.isatty() else 15
    yield from tqdm(
        items,
        desc=f"  {label}",
        total=total,
        delay=2,
        leave=False,
        mininterval=seconds_between_updates,
        maxinterval=60,
    )
