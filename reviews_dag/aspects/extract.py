"""The step that runs the market's extractor over the reviews that are new."""

from reviews_dag.aspects.extraction_cache import ExtractionCache
from reviews_dag.aspects.extractors import market_domain, market_extractor
from reviews_dag.aspects.language import ENGLISH
from reviews_dag.aspects.tables import EXTRACTED_MENTIONS, EXTRACTED_SENTENCES, REVIEW_LANGUAGES
from reviews_dag.build import Build

CACHED_MENTIONS = """
    SELECT portal, review_id, mention.*, sentence.start AS sentence_start,
        sentence."end" AS sentence_end
    FROM (
        SELECT portal, review_id,
            unnest(mentions) AS mention,
            unnest(list_select(sentences, [m.sentence_index + 1 FOR m IN mentions])) AS sentence
        FROM extracted
    )
"""
_CACHED_SENTENCES = "SELECT portal, review_id, unnest(sentences, recursive := true) FROM extracted"
_LANGUAGES_NAMED = 5


def extract_mentions(build: Build) -> None:
    cache = ExtractionCache(build.db, build.cache, market_extractor(build), market_domain(build))
    with_text = "SELECT portal, review_id, text FROM reviews WHERE text <> ''"
    update = cache.update(with_text, build.scratch, build.shards)
    if not update.reviews:
        build.note("No review has text, so there are no sentences or mentions.")
        return
    build.write(REVIEW_LANGUAGES, "FROM extracted")
    build.write(EXTRACTED_SENTENCES, _CACHED_SENTENCES)
    build.write(EXTRACTED_MENTIONS, CACHED_MENTIONS)
    build.figure("Extractor", build.market.aspects.extractor)
    build.figure("Reviews with text", update.reviews)
    build.figure("Texts extracted in this run", update.extracted)
    _count_other_languages(build, update.reviews)


def _count_other_languages(build: Build, review_count: int) -> None:
    counts = build.db.sql(f"""
        SELECT language, count(*) AS reviews FROM review_languages WHERE language <> '{ENGLISH}'
        GROUP BY language ORDER BY reviews DESC, language
    """).fetchall()
    total = sum(count for _, count in counts)
    build.figure("Reviews not in English", total)
    if total:
        commonest = ", ".join(f"{code} {count:,}" for code, count in counts[:_LANGUAGES_NAMED])
        build.note(
            f"Not in English, and so without sentiments: {total:,} of {review_count:,} reviews "
            f"with text ({commonest}). The table review_languages marks them."
        )
