"""Pairs of items that a person has judged."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.spreadsheets import unguard, write_csv

Item = tuple[str, str]  # portal and id

_YES = {"1", "1.0", "1,0", "y", "yes", "true", "t", "match", "same"}
_NO = {"0", "0.0", "0,0", "n", "no", "false", "f", "non-match", "no match", "different"}
_UNDECIDED = {"", "?", "unsure"}


@dataclass(frozen=True)
class Label:
    """A verdict on two items. Only a pair from a random sample may go into an estimate."""

    left: Item
    right: Item
    is_match: bool
    sampled: bool = False

    @property
    def pair(self) -> frozenset[Item]:
        return frozenset((self.left, self.right))

    def __str__(self) -> str:
        return f"{':'.join(self.left)} with {':'.join(self.right)}"


def pairs_of(table: pa.Table) -> Iterator[frozenset[Item]]:
    """The pair in each row of a table of links or candidates."""
    left, right = (
        zip(table[f"{side}_portal"].to_pylist(), table[f"{side}_id"].to_pylist(), strict=True)
        for side in ("left", "right")
    )
    return map(frozenset, zip(left, right, strict=True))


def read_labels(path: Path, portals: tuple[str, str] | None = None) -> list[Label]:
    """Read `left_id`, `right_id` and `label`. `portals` serves where the file names none."""
    from reviews_dag.standardize.user_table import read_user_table

    needed = ("left_id", "right_id", "label", *(() if portals else ("left_portal", "right_portal")))
    table = read_user_table(path, required=needed)
    labels: dict[frozenset[Item], Label] = {}
    for raw in table.to_pylist():
        row = {name: unguard(cell or "") for name, cell in raw.items()}
        word = row["label"].casefold()
        if word in _UNDECIDED:
            continue
        left, right = (
            (row.get(f"{side}_portal") or portal, row[f"{side}_id"])
            for side, portal in zip(("left", "right"), portals or ("", ""), strict=True)
        )
        label = Label(left, right, word in _YES, sampled=bool(row.get("stratum")))
        if word not in _YES | _NO:
            raise UserError(
                f"{path}: the label of {label} is {row['label']!r}. Write 1 or yes for the same "
                "item, 0 or no for different ones, or leave it empty."
            )
        if left == right:
            raise UserError(f"{path} pairs {':'.join(left)} with itself.")
        if labels.setdefault(label.pair, label).is_match != label.is_match:
            raise UserError(f"{path} labels {label} both as a match and as none.")
    return list(labels.values())


def saved_labels(folder: Path) -> list[Label]:
    """The labels of all files in a folder. On the same pair, the file that sorts last wins."""
    files = sorted(p for p in folder.glob("[!.~]*") if p.suffix.lower() in (".csv", ".xlsx"))
    return latest([label for path in files for label in read_labels(path)])


def latest(labels: list[Label]) -> list[Label]:
    """The last label of each pair."""
    return list({label.pair: label for label in labels}.values())


def save_labels(labels: list[Label], folder: Path) -> Path:
    """Add a file to the folder that `saved_labels` reads."""
    rows = [
        {
            "left_portal": label.left[0],
            "left_id": label.left[1],
            "right_portal": label.right[0],
            "right_id": label.right[1],
            "label": int(label.is_match),
            "stratum": "sampled" if label.sampled else None,
        }
        for label in labels
    ]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"labels_{datetime.now(UTC):%Y%m%d_%H%M%S_%f}.csv"
    write_csv(pa.Table.from_pylist(rows), path)
    return path
