"""The user's labelled sentences, and which sentences are worth labelling next."""

import zlib
from collections.abc import Collection, Iterable
from pathlib import Path

import duckdb
import pyarrow as pa

from reviews_dag.aspects.tables import TRAINING_REVIEWS
from reviews_dag.aspects.terms import WORD, term_key
from reviews_dag.errors import UserError
from reviews_dag.spreadsheets import unguard

_SPELLINGS = {
    **dict.fromkeys(("negative", "neg", "-", "-1", "-1.0"), -1),
    **dict.fromkeys(("neutral", "neu", "0", "0.0"), 0),
    **dict.fromkeys(("positive", "pos", "+", "+1", "1", "1.0"), 1),
}
_ONE_HELD_OUT_IN = 3
_SAMPLED_REVIEWS = 5000
_SENTENCE_CHARACTERS = (20, 250)
_MOST_SHARED_WORDS = 0.5


def is_held_out(sentence: str) -> bool:
    """A third of all sentences only ever judge a model. The text decides, so it never changes."""
    return zlib.crc32(" ".join(term_key(sentence)).encode()) % _ONE_HELD_OUT_IN == 0


def read_sentence_labels(files: Iterable[Path]) -> dict[str, int | None]:
    """Each sentence of the files with -1, 0 or 1, or None while its row is still blank."""
    from reviews_dag.standardize.user_table import read_user_table

    labels: dict[str, int | None] = {}
    for file in files:
        table = read_user_table(file)
        for sentence, written in zip(
            _column(table, file, "sentence", "text"),
            _column(table, file, "sentiment", "label", "polarity"),
            strict=True,
        ):
            if written and written.lower() not in _SPELLINGS:
                raise UserError(
                    f"{file} labels {sentence[:60]!r} as {written!r}. "
                    "Use negative, neutral or positive, or leave the cell blank."
                )
            label, earlier = _SPELLINGS.get(written.lower()), labels.get(sentence)
            if None not in (label, earlier) and label != earlier:
                raise UserError(f"{file} gives {sentence[:60]!r} a second, different label.")
            if sentence:
                labels[sentence] = earlier if label is None else label
    return labels


def _column(table: pa.Table, file: Path, *names: str) -> list[str]:
    present = next((name for name in names if name in table.column_names), None)
    if present is None:
        raise UserError(f"{file} has no column {names[0]!r}.")
    return [unguard(cell or "").strip() for cell in table[present].to_pylist()]


def worth_labelling(
    db: duckdb.DuckDBPyConnection, count: int, already: Collection[str] = ()
) -> list[str]:
    """Sentences of training reviews whose labels would teach a model most.

    Those are the ones that the extractor is unsure of or that contradict their review's stars,
    without near repeats. Held-out sentences are drawn at random instead, since a test made of the
    extractor's hard cases would favour any rival.
    """
    shortest, longest = _SENTENCE_CHARACTERS
    rows = db.sql(f"""
        WITH sample AS (
            FROM {TRAINING_REVIEWS} WHERE text IS NOT NULL
            ORDER BY md5(review_id) LIMIT {_SAMPLED_REVIEWS}
        )
        SELECT substring(text, start + 1, "end" - start) AS sentence,
            max(1 - 2 * abs(abs(score) - 0.5) + greatest(0, -score * (rating - 3) / 2))
        FROM sample JOIN sentences USING (portal, review_id)
        WHERE "end" - start BETWEEN {shortest} AND {longest}
        GROUP BY sentence ORDER BY md5(sentence)
    """).fetchall()
    worth: dict[str, float] = {text: value for text, value in rows if text not in already}
    chosen = [text for text in worth if is_held_out(text)][: count // _ONE_HELD_OUT_IN]
    taught: list[set[str]] = []
    for text in sorted(worth, key=worth.__getitem__, reverse=True):
        if len(chosen) >= count:
            break
        words = set(WORD.findall(text.lower()))
        repeats = (len(words & old) > _MOST_SHARED_WORDS * len(words | old) for old in taught)
        if words and not is_held_out(text) and not any(repeats):
            chosen.append(text)
            taught.append(words)
    # Mixed again, so that any part of the file that gets labelled has both kinds.
    picked = set(chosen)
    return [text for text in worth if text in picked]
