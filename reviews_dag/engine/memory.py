"""Peak memory of a stretch of work, worker processes included."""

import threading
from contextlib import suppress
from typing import Self

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.25


class PeakMemory:
    """Samples resident memory while the `with` block runs."""

    def __init__(self, pid: int | None = None) -> None:
        self.megabytes = 0
        self._process = psutil.Process(pid)
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample_until_done, daemon=True)

    def __enter__(self) -> Self:
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._sampler.join()
        self._sample(with_children=False)

    def _sample_until_done(self) -> None:
        while not self._done.wait(_SECONDS_BETWEEN_SAMPLES):
            self._sample(with_children=True)

    def _sample(self, with_children: bool) -> None:
        with suppress(psutil.Error):
            children = self._process.children(recursive=True) if with_children else []
            resident = sum(process.memory_info().rss for process in [self._process, *children])
            self.megabytes = max(self.megabytes, resident // 2**20)
