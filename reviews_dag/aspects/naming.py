"""The steps that give each mention its fine aspect and sum the mentions up per item."""

import re

import pyarrow as pa
import pyarrow.parquet as pq

from reviews_dag.aspects.baseline import VocabularyExtractor
from reviews_dag.aspects.extract import CACHED_MENTIONS
from reviews_dag.aspects.extraction_cache import ExtractionCache
from reviews_dag.aspects.extractors import market_domain
from reviews_dag.aspects.market_vocabulary import read_vocabulary
from reviews_dag.aspects.tables import ITEM_ASPECTS, MENTIONS
from reviews_dag.aspects.terms import term_key
from reviews_dag.aspects.vocabulary import Vocabulary
from reviews_dag.build import Build
from reviews_dag.sql import literal, parquet_scan
from reviews_dag.storage.atomic import remove

# An implicit aspect goes by its category, which most domains list as a term: "price", "service".
_PHRASE = "coalesce(term, category)"
_PLAIN_TEXT = "replace(lower(strip_accents(text)), 'ß', 'ss')"
_PHRASES_PER_BATCH = 100_000
_NAMES = pa.schema([("kind", pa.string()), ("phrase", pa.string()), ("aspect", pa.string())])
_ASPECTS_NAMED = 3
_COMMON_ASPECTS = 20
_FEWEST_OPINIONS = 30


def name_aspects(build: Build) -> None:
    found = f"(FROM extracted_mentions{_search_added_terms(build)})"
    vocabulary = read_vocabulary(build.db)
    phrases = build.db.sql(f"SELECT DISTINCT kind, {_PHRASE} FROM {found}")
    names = build.scratch / "names.parquet"
    with pq.ParquetWriter(names, _NAMES) as writer:
        for batch in phrases.to_arrow_reader(_PHRASES_PER_BATCH):
            kinds, texts = (column.to_pylist() for column in batch.columns)
            aspects = [a.name if a else None for a in map(vocabulary.aspect_of, texts, kinds)]
            writer.write(pa.record_batch([kinds, texts, aspects], schema=_NAMES))
    build.write(
        MENTIONS,
        f"""
        WITH names AS (
            SELECT kind AS named_kind, phrase, aspect,
                if(category_edited, category, NULL) AS own_category
            FROM {parquet_scan([names])} JOIN vocabulary USING (kind, aspect)
        )
        SELECT * REPLACE (coalesce(own_category, category) AS category)
        FROM {found} LEFT JOIN names ON kind = named_kind AND {_PHRASE} = phrase
        """,
    )
    _report(build)


def _search_added_terms(build: Build) -> str:
    """SQL that appends the mentions of the user's own terms, where the extractor tagged none."""
    added = read_vocabulary(build.db, "added_terms")
    if not added.aspects:
        remove(build.cache)
        return ""
    cache = ExtractionCache(build.db, build.cache, VocabularyExtractor(added), market_domain(build))
    reviews = f"""
        SELECT portal, review_id, text FROM reviews
        WHERE regexp_matches({_PLAIN_TEXT}, {literal(_rough_pattern(added))})
    """
    if not cache.update(reviews, build.scratch, build.shards).reviews:
        return ""
    build.db.execute(f"""
        CREATE TEMP TABLE added_mentions AS
        FROM ({CACHED_MENTIONS}) AS added
        ANTI JOIN extracted_mentions AS tagged
            ON added.portal = tagged.portal AND added.review_id = tagged.review_id
            AND added.kind = tagged.kind
            AND added.start < tagged."end" AND tagged.start < added."end"
    """)
    return " UNION ALL BY NAME FROM added_mentions"


def _rough_pattern(vocabulary: Vocabulary) -> str:
    """Matches every text that has one of the terms, and some that do not."""
    keys = (term_key(term) for aspect in vocabulary.aspects for term in aspect.all_terms)
    # The text may have "&" or "n" where a key has "and".
    words = {max(key, key=lambda word: (word != "and", len(word))) for key in keys}
    # A key has lost its apostrophes, and its final y may stand for "ies".
    stems = (word.removesuffix("y") if len(word) > 2 else word for word in sorted(words))
    return "|".join("['’]?".join(map(re.escape, stem)) for stem in stems)


def _report(build: Build) -> None:
    rows = build.db.sql("""
        SELECT aspect, count(*) AS mentions, count_if(polarity = 'negative'),
            count_if(polarity <> 'neutral')
        FROM mentions WHERE kind = 'aspect' GROUP BY aspect ORDER BY mentions DESC, aspect
    """).fetchall()
    named = [row for row in rows if row[0] is not None]
    if not named:
        return
    total = sum(row[1] for row in rows)
    build.figure("Aspect mentions", total)
    build.figure("Share with a fine aspect", f"{sum(row[1] for row in named) / total:.0%}")
    finding = f"Reviews talk most about: {', '.join(row[0] for row in named[:_ASPECTS_NAMED])}."
    complaints = {
        aspect: negative / opinions
        for aspect, _, negative, opinions in named[:_COMMON_ASPECTS]
        if negative and opinions >= _FEWEST_OPINIONS
    }
    if complaints:
        worst = max(complaints, key=complaints.__getitem__)
        finding += (
            f" Of the common aspects, the least liked is {worst}: {complaints[worst]:.0%} of the "
            "opinions on it are negative."
        )
    build.finding(finding)


def profile_items(build: Build) -> None:
    build.write(
        ITEM_ASPECTS,
        """
        WITH per_entity AS (
            SELECT entity_id, aspect, count(*) AS mentions,
                count(*) FILTER (polarity = 'positive') AS positive,
                count(*) FILTER (polarity = 'negative') AS negative
            FROM mentions
            JOIN reviews USING (portal, review_id)
            JOIN entities USING (portal, item_id)
            WHERE kind = 'aspect' AND aspect IS NOT NULL
            GROUP BY ALL
        )
        FROM entities JOIN per_entity USING (entity_id)
        """,
    )
