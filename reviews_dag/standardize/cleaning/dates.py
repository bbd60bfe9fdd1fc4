"""Times in UTC, from any usual spelling. A time without a zone is taken to be UTC."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from reviews_dag.standardize.cleaning.values import clean_ids, null_where
from reviews_dag.standardize.options import DateOrder

TIMESTAMP = pa.timestamp("us")
UNREADABLE = "date not understood"

_EARLIEST, _LATEST = (pa.scalar(datetime(year, 1, 1), TIMESTAMP) for year in (1900, 2200))
_NO_DATE = pa.array(["0", "-1", "-", "NaT", "0000-00-00", "0000-00-00 00:00:00"])
_EXCEL_EPOCH = datetime(1899, 12, 30)
_NUMBER = r"^\d+(\.\d+)?([eE]\+?\d+)?$"
_NUMERIC_DAY = re.compile(r"(?<![\d./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d.])")
_DAY_AND_CLOCK = re.compile(
    r"(.+?)(?:[ T,]| at )+(\d{1,2}:\d\d[^A-Za-z]*(?:[APap][Mm]|Z|UTC|GMT)?)"
)
_LEAD_IN = re.compile(r"^(?:reviewed|written|posted|published)(?: in .* on| on)?:? ", re.IGNORECASE)
_ZONES_BY_HOURS = {
    -8: "PST",
    -7: "PDT MST",
    -6: "MDT CST",
    -5: "CDT EST",
    -4: "EDT",
    1: "BST CET",
    2: "CEST",
    9: "JST",
}
_HOURS_FROM_UTC = {
    name: hours for hours, names in _ZONES_BY_HOURS.items() for name in names.split()
}


class AmbiguousDateError(ValueError):
    """The message is a date whose day and month nothing in the file tells apart."""


@dataclass
class DateReader:
    """Reads the dates of one file, whose order of day and month it learns from the dates."""

    order: DateOrder | None = None

    def read(self, texts: pa.Array) -> tuple[pa.Array, pa.Array]:
        """The time of each row, and whether the row has a date that could not be read."""
        texts = clean_ids(texts)
        texts = null_where(pc.is_in(texts, _NO_DATE), texts)
        times = self._parse(texts)
        times = null_where(pc.or_(pc.less(times, _EARLIEST), pc.greater(times, _LATEST)), times)
        return times, pc.and_(times.is_null(), texts.is_valid())

    def _parse(self, texts: pa.Array) -> pa.Array:
        for layout in (TIMESTAMP, pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                texts[:1].cast(layout)  # A cast that fails on every row is slow.
                return texts.cast(layout).cast(TIMESTAMP)
        is_number = pc.match_substring_regex(texts, _NUMBER)
        numbers = pc.if_else(is_number, texts, None).cast(pa.float64())
        distinct = pc.dictionary_encode(pc.if_else(is_number, None, texts))
        spelled = distinct.dictionary.to_pylist()
        self.order = self.order or _order_of(spelled)
        times = pa.array([_from_text(text, self.order) for text in spelled], TIMESTAMP)
        return pc.coalesce(_from_numbers(numbers), times.take(distinct.indices))


def _from_numbers(numbers: pa.Array) -> pa.Array:
    """Unix time in seconds, or in thousandths down to billionths, told apart by size."""
    values = numbers.to_numpy(zero_copy_only=False)
    is_calendar = (values < 1e8) | ((values > 1.99e13) & (values < 2.1e13))
    per_unit = np.select([values < 1e11, values < 1e14, values < 1e17], [1e6, 1e3, 1.0], 1e-3)
    is_unix = ~is_calendar & (values < 1e19)
    micros = np.rint(np.where(is_unix, values, 0) * per_unit).astype(np.int64)
    times = pa.array(micros, TIMESTAMP, mask=~is_unix)
    if not is_calendar.any():
        return times
    calendar = pa.array(map(_from_calendar_number, values[is_calendar].tolist()), TIMESTAMP)
    return pc.replace_with_mask(times, is_calendar, calendar)


@lru_cache(maxsize=2**16)
def _from_calendar_number(number: float) -> datetime | None:
    """A spreadsheet's count of days, a year, or digits such as 20240131."""
    if 20_000 <= number < 80_000:
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    digits = f"{number:.0f}"
    with suppress(ValueError, KeyError):
        layout = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}[len(digits)]
        return datetime.strptime(digits, layout)
    return None


def _order_of(texts: list[str]) -> DateOrder | None:
    days = [day for text in texts if (day := _NUMERIC_DAY.search(text))]
    day_first = sum(int(day[1]) > 12 >= int(day[3]) for day in days)
    month_first = sum(int(day[3]) > 12 >= int(day[1]) for day in days)
    if day_first != month_first:
        return "day_first" if day_first > month_first else "month_first"
    unclear = [
        day for day in days if int(day[1]) != int(day[3]) and max(int(day[1]), int(day[3])) <= 12
    ]
    if not unclear:
        return None
    # Nobody who writes dots puts the month first.
    if all(day[2] == "." for day in unclear):
        return "day_first"
    raise AmbiguousDateError(unclear[0].string)


@lru_cache(maxsize=2**16)
def _from_text(text: str, order: DateOrder | None) -> datetime | None:
    """Day and clock are parsed apart where they can be: each repeats far more than both do."""
    if len(text) > 100:
        return None
    with suppress(ValueError, OverflowError):
        if parts := _DAY_AND_CLOCK.fullmatch(text):
            moment = datetime.combine(_day(parts[1], order), _clock(parts[2]))
        else:
            moment = _whole(text, order)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return None


@lru_cache(maxsize=2**16)
def _day(text: str, order: DateOrder | None) -> date:
    return _whole(text, order).date()


@lru_cache(maxsize=2**17)
def _clock(text: str) -> time:
    try:
        return time.fromisoformat(text)
    except ValueError:
        return _whole(f"2000-01-01 {text}", None).timetz()


def _whole(text: str, order: DateOrder | None) -> datetime:
    text = _LEAD_IN.sub("", text)
    if (day := _NUMERIC_DAY.search(text)) and int(day[3 if order == "day_first" else 1]) > 12:
        raise ValueError("day and month are not in the order of the file's other dates")
    # The parser fills in what is missing, so a year of 4 shows that the text had none.
    day_first = bool(day) and order == "day_first"
    moment = parser.parse(text, default=datetime(4, 1, 1), dayfirst=day_first, tzinfos=_zone)
    if moment.year == 4:
        raise ValueError("no year")
    return moment


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is None and name is not None and name not in _HOURS_FROM_UTC:
        raise ValueError("unknown time zone")
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    return timezone(timedelta(hours=_HOURS_FROM_UTC[name])) if name else None
