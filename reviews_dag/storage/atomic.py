"""File operations after which a reader finds the old content or the new, never a part."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

UNFINISHED = ".unfinished-"


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """A path at which to write a file or a new folder, moved to `target` on success.

    What a killed process leaves under such a path is removed by the market's next run.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{UNFINISHED}{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        yield draft
        _flush(draft)
        draft.replace(target)
    finally:
        remove(draft)


def write_text(target: Path, text: str) -> None:
    with atomic_path(target) as draft:
        draft.write_text(text, encoding="utf-8")


def share_file(source: Path | str, target: Path | str) -> None:
    """Give a file that never changes a second name, at no cost in space where links exist."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    # Otherwise a power cut could leave the new name pointing at data that never reached the disk.
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb+") as handle:
                os.fsync(handle.fileno())
