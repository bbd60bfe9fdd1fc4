"""Ratings and aspect sentiments as the files that Cornac's `Reader` takes."""

from pathlib import Path

import duckdb

from reviews_dag.shared_tables import PRIMARY
from reviews_dag.sql import literal
from reviews_dag.storage.atomic import atomic_path

# Cornac splits lines without quoting, so separators are escaped in ids and blanked in words.
_MACROS = r"""
    CREATE OR REPLACE TEMP MACRO cornac_id(id) AS
        if(regexp_matches(id, '[,%\s]'), url_encode(id), id);
    CREATE OR REPLACE TEMP MACRO cornac_word(word) AS
        trim(regexp_replace(lower(word), '[,:\s]+', ' ', 'g'));
"""
_LATEST_RATINGS = f"""
    SELECT DISTINCT ON (user_id, item_id) portal, review_id, rating,
        cornac_id(user_id) AS cornac_user, cornac_id(item_id) AS cornac_item
    FROM reviews
    WHERE user_id IS NOT NULL AND {PRIMARY}
    ORDER BY user_id, item_id, reviewed_at DESC NULLS LAST, review_id
"""
_LINES = {
    "rating.txt": "SELECT concat_ws(',', cornac_user, cornac_item, rating) FROM latest",
    "sentiment.txt": """
        SELECT concat_ws(',', cornac_user, cornac_item, string_agg(
            concat_ws(':',
                cornac_word(aspect),
                cornac_word(coalesce(opinion, polarity)),
                if(polarity = 'positive', 1, -1)),
            ',' ORDER BY sentence_index, start, aspect, polarity))
        FROM latest JOIN mentions USING (portal, review_id)
        WHERE kind = 'aspect' AND aspect IS NOT NULL AND polarity <> 'neutral'
        GROUP BY cornac_user, cornac_item
    """,
}


def export_cornac(db: duckdb.DuckDBPyConnection, folder: Path) -> dict[Path, int]:
    """Write `user,item,rating` and `user,item,aspect:opinion:polarity,...` lines for each user's
    latest review of an item on the primary portal. Gives each file with its number of lines.

    Reader().read(folder / "sentiment.txt", fmt="UITup", sep=",", tup_sep=":")
    """
    db.execute(_MACROS)
    written = {}
    for name, lines in _LINES.items():
        with atomic_path(folder / name) as draft:
            written[folder / name] = db.execute(f"""
                COPY (WITH latest AS ({_LATEST_RATINGS}) FROM ({lines}) ORDER BY 1)
                TO {literal(draft)} (FORMAT csv, HEADER false, QUOTE '', DELIMITER '\t')
            """).fetchall()[0][0]
    return written


FILE_NAMES = tuple(_LINES)
