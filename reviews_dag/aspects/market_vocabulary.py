"""The step that grows a market's vocabulary and lays the user's edits over it."""

from collections import Counter

import duckdb

from reviews_dag.aspects.categories import ASPECT_CATEGORIES, CONTEXT_CATEGORIES, MISCELLANEOUS
from reviews_dag.aspects.edit_files import vocabulary_file
from reviews_dag.aspects.extractors import market_domain, read_propagated
from reviews_dag.aspects.growth import TermCount, grow_vocabulary
from reviews_dag.aspects.tables import TRAINING_REVIEWS, VOCABULARY
from reviews_dag.aspects.terms import term_key
from reviews_dag.aspects.vocabulary import Aspect, Control, Vocabulary, seed_vocabulary
from reviews_dag.aspects.vocabulary_edits import apply_edits, read_edits
from reviews_dag.build import Build

_TERMS_CONSIDERED = 5000
CONTROLS: dict[tuple[bool, bool], Control] = {
    (True, True): "both",
    (True, False): "user",
    (False, True): "management",
    (False, False): "neither",
}


def build_vocabulary(build: Build) -> None:
    domain = market_domain(build)
    review_count = len(build.db.sql(f"FROM {TRAINING_REVIEWS} WHERE text IS NOT NULL"))
    most_aspects = build.market.aspects.most_aspects
    automatic = grow_vocabulary(domain, term_counts(build.db), review_count, most_aspects)
    file = vocabulary_file(build.edits)
    vocabulary = apply_edits(automatic, read_edits(file) if file else ())
    known = Vocabulary((*seed_vocabulary(domain).aspects, *automatic.aspects))
    build.write(VOCABULARY, [_row(aspect, known) for aspect in vocabulary.aspects])

    origins = Counter(aspect.origin for aspect in vocabulary.of_kind("aspect"))
    build.figure("Fine aspects", origins.total())
    build.figure("Grown from this market", origins["grown"])
    build.figure("Added or changed by the user", origins["user"])
    usual = {*ASPECT_CATEGORIES[domain], *CONTEXT_CATEGORIES[domain]}
    if added := sorted({aspect.category for aspect in vocabulary.aspects} - usual):
        build.note(f"The vocabulary file adds categories: {', '.join(added)}.")


def term_counts(db: duckdb.DuckDBPyConnection) -> list[TermCount]:
    """The commonest aspect terms of the training reviews, and Double Propagation's targets."""
    rows = db.sql(f"""
        WITH uses AS (
            SELECT lower(term) AS term, category,
                bool_and(term <> lower(term) AND start > sentence_start) AS capitalized
            FROM extracted_mentions SEMI JOIN {TRAINING_REVIEWS} USING (portal, review_id)
            WHERE kind = 'aspect' AND term IS NOT NULL
            GROUP BY lower(term), category, hash(portal, review_id)
        )
        SELECT term, category, count(*) AS reviews, count(*) FILTER (capitalized)
        FROM uses GROUP BY term, category
        ORDER BY reviews DESC, term, category LIMIT {_TERMS_CONSIDERED}
    """).fetchall()
    counts = [TermCount(*row) for row in rows]
    tagged = {term_key(count.term) for count in counts}
    return counts + [
        TermCount(term, MISCELLANEOUS, reviews)
        for term, reviews in read_propagated(db).targets.items()
        if term_key(term) not in tagged
    ]


def read_vocabulary(db: duckdb.DuckDBPyConnection, terms: str = "terms") -> Vocabulary:
    """The published aspects that have terms in the named column, with those terms."""
    rows = db.sql(f"""
        SELECT kind, aspect, category, user_controls, management_controls, {terms}, origin
        FROM vocabulary WHERE len({terms}) > 0 ORDER BY kind, category, aspect
    """).fetchall()
    return Vocabulary(
        tuple(
            Aspect(kind, name, category, CONTROLS[user, management], tuple(listed), origin=origin)
            for kind, name, category, user, management, listed, origin in rows
        )
    )


def _row(aspect: Aspect, known: Vocabulary) -> dict[str, object]:
    listed = known.index[aspect.kind]
    earlier = {listed[key].category for key in map(term_key, aspect.terms) if key in listed}
    return {
        "kind": aspect.kind,
        "aspect": aspect.name,
        "category": aspect.category,
        "terms": list(aspect.terms),
        "user_controls": aspect.user_controls,
        "management_controls": aspect.management_controls,
        "origin": aspect.origin,
        "added_terms": [term for term in aspect.terms if term_key(term) not in listed],
        "category_edited": aspect.origin == "user" and earlier != {aspect.category},
    }
