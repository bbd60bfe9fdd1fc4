"""Counts a file's records and rejects, and refuses a file of which too much is wrong."""

from dataclasses import dataclass, field

from reviews_dag.errors import UserError
from reviews_dag.standardize import limits
from reviews_dag.standardize.cleaning import ratings
from reviews_dag.standardize.model import Format, Source
from reviews_dag.standardize.shard_files import ShardFiles
from reviews_dag.standardize.syntax.batch import Malformed

_REJECTS_PER_WRITE = 5000
_SHOWN_CHARACTERS = 100


@dataclass
class Tally:
    source: Source
    shard: ShardFiles
    records: int = 0
    note: str | None = None
    _malformed: int = 0
    _first_malformed: Malformed | None = None
    _off_scale: int = 0
    _off_scale_values: set[str] = field(default_factory=set)
    _waiting: list[tuple[object, ...]] = field(default_factory=list)

    def malformed(self, record: Malformed) -> None:
        self._malformed += 1
        self._first_malformed = self._first_malformed or record
        self._reject("malformed", record)

    def unrated(self, record: Malformed, rating: str | None) -> None:
        if record.reason == ratings.OFF_SCALE:
            self._off_scale += 1
            if len(self._off_scale_values) < 8:
                self._off_scale_values.add(str(rating).strip())
        self._reject("unrated", record)

    def close(self, format: Format) -> None:
        self.flush()
        if self._first_malformed and self._malformed > limits.MALFORMED_SHARE * self.records:
            raise UserError(
                f"{self.source.name}: {self._malformed:,} of {self.records:,} records are "
                f"malformed, which is over a fifth. Expected {format.name}, but "
                f"{describe(self._first_malformed)}"
            )
        # Where the scale is known, stray ratings are just rejects unless they are the rule.
        declared = self.source.options.rating_scale
        tolerated = 0.5 if declared or format.portal else limits.MALFORMED_SHARE
        if self._off_scale > tolerated * self.records:
            lowest, highest = declared or format.scale
            raise UserError(
                f"{self.source.name}: {self._off_scale:,} of {self.records:,} ratings are off the "
                f"scale of {lowest:g} to {highest:g}, such as "
                f"{', '.join(sorted(self._off_scale_values))}. Declare the portal's scale in "
                "reviews.toml, for instance rating_scale = [1, 10]; `reviews-dag init` writes "
                "that file."
            )

    def _reject(self, kind: str, record: Malformed) -> None:
        self.records += 1
        self._waiting.append((self.source.name, record.line, kind, record.reason, record.raw))
        if len(self._waiting) >= _REJECTS_PER_WRITE:
            self.flush()

    def flush(self) -> None:
        self.shard.add_rows("rejects", self._waiting)
        self._waiting = []


def describe(record: Malformed) -> str:
    return f"line {record.line} is {record.raw[:_SHOWN_CHARACTERS]!r} ({record.reason})."
