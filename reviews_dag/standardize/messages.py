"""What the run says about the files that it could not use."""

from collections import defaultdict
from collections.abc import Iterator

from reviews_dag.standardize.shard import FileSummary

_EXPECTED = (
    "Expected a Yelp, Amazon, TripAdvisor or MovieLens dump; or a CSV, JSON, Parquet or xlsx table "
    "of reviews (columns such as item_id, rating, user_id, date, text) or of items (id, name). "
    'Map other column names in reviews.toml, as in columns = { rating = "Note", item_id = "Ref" }; '
    "`reviews-dag init` writes that file."
)
_FILES_SHOWN = 3


def file_notes(files: list[FileSummary]) -> Iterator[str]:
    """One line for each thing to say, however many files it is true of."""
    groups: dict[str, list[FileSummary]] = defaultdict(list)
    for file in files:
        if file.note:
            groups[file.note].append(file)
    for note, group in groups.items():
        names = ", ".join(file.file for file in group[:_FILES_SHOWN])
        more = f" and {len(group) - _FILES_SHOWN:,} more" if len(group) > _FILES_SHOWN else ""
        yield f"{'Set aside' if group[0].is_set_aside else 'Read'} {names}{more}. {note}"


def nothing_recognised(opening: str, files: list[FileSummary]) -> str:
    seen = [f"  {_described(file)}" for file in sorted(files, key=lambda f: -len(f.fields))[:10]]
    return "\n".join([f"{opening} Saw:", *(seen or ["  no files"]), _EXPECTED])


def _described(file: FileSummary) -> str:
    opening = f"{file.file}: {file.note or f'{file.format}, with no records.'}"
    if file.format or not file.fields:
        return opening
    if file.fields[0] == "column 1":
        return (
            f"{opening} It has {len(file.fields)} column(s) and no header row. Name them in "
            'reviews.toml, as in header = ["user_id", "item_id", "rating"].'
        )
    return f"{opening} Its fields are: {', '.join(file.fields)[:300]}"


def no_items(files: list[FileSummary]) -> str:
    seen = " ".join(f"{_described(file)}" for file in files[:_FILES_SHOWN])
    return f"No items were found. {seen}\nExpected a table with a column such as id, name or title."
