"""MovieLens: the CSV releases, and the older ones whose files have no header."""

import re
from collections.abc import Iterator

from reviews_dag.standardize.fields import Record, keys
from reviews_dag.standardize.model import Format, Item, Source, set_aside

_YEAR = re.compile(r"\((\d{4})\)\s*$")
_RATING_ROW = re.compile(r"\d+ \d+ [0-5](\.[05])? \d{9,10}")
_TAG_ROW = re.compile(r"\d+ \d+ .+ \d{9,10}")
_USER_ROW_IN_100K = re.compile(r"\d+ \d+ [MF] [a-z]+ \w+")
_USER_ROW_IN_1M = re.compile(r"\d+ [MF] \d+ \d+ [\d-]+")
_RATING_NAMES = ("userId", "movieId", "rating", "timestamp")
_GENRES_IN_100K = (
    "unknown Action Adventure Animation Children Comedy Crime Documentary Drama Fantasy Film-Noir "
    "Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
_GENRE_FLAGS = _GENRES_IN_100K.split()


def read_movie(record: Record, _: Source) -> Iterator[Item]:
    title = record.text("title")
    year = _YEAR.search(title or "")
    yield Item(
        record.text("movieId"),
        title,
        category=record["genres"] or [genre for genre in _GENRE_FLAGS[1:] if record[genre] == "1"],
        attributes={"year": year and year[1]},
    )


def name_columns(rows: list[list[str]], separator: str) -> tuple[str, ...] | None:
    first = rows[0]
    joined = " ".join(map(str.strip, first))
    if separator in ("::", "\t") and _RATING_ROW.fullmatch(joined):
        return _RATING_NAMES
    if separator == "::" and len(first) == 4 and _TAG_ROW.fullmatch(joined):
        return ("userId", "movieId", "tag", "timestamp")
    if separator == "::" and _USER_ROW_IN_1M.fullmatch(joined):
        return ("userId", "gender", "age", "occupation", "zip")
    if separator == "|" and _USER_ROW_IN_100K.fullmatch(joined):
        return ("userId", "age", "gender", "occupation", "zip")
    if len(first) < 3 or not first[0].isdigit() or not _YEAR.search(first[1]):
        return None
    if separator == "|" and len(first) == 5 + len(_GENRE_FLAGS):
        return ("movieId", "title", "released", "video_released", "url", *_GENRE_FLAGS)
    return ("movieId", "title", "genres") if separator == "::" and len(first) == 3 else None


FORMATS = [
    Format(
        "MovieLens ratings",
        "movielens",
        has=" ".join(_RATING_NAMES),
        accepts=lambda fields, _: len(fields) == len(_RATING_NAMES),
        columns={
            "user_id": "userId",
            "item_id": "movieId",
            "rating": "rating",
            "reviewed_at": "timestamp",
        },
        scale=(0.5, 5),
        names_for=name_columns,
        domain="movies",
    ),
    Format(
        "MovieLens movies",
        "movielens",
        has="movieId title",
        accepts=lambda fields, _: (
            fields.keys() == keys("movieId title genres") or "filmnoir" in fields
        ),
        read=read_movie,
        domain="movies",
    ),
    set_aside("MovieLens users", "movielens", "userId age gender occupation zip", lacks="rating"),
    set_aside("MovieLens tags", "movielens", "userId movieId tag"),
    set_aside("MovieLens links", "movielens", "movieId imdbId tmdbId", lacks="title"),
    set_aside("MovieLens tag genome", "movielens", "movieId tagId relevance"),
    set_aside("MovieLens tag genome", "movielens", "tagId tag"),
]
