"""The step that runs Double Propagation on a sample of the training reviews."""

from reviews_dag.aspects.extractors import market_domain
from reviews_dag.aspects.language import ENGLISH, detect_language
from reviews_dag.aspects.propagation.learning import propagate_texts
from reviews_dag.aspects.tables import PROPAGATED_TERMS, TRAINING_REVIEWS
from reviews_dag.build import Build
from reviews_dag.language_tools.locations import find_parser

_SHORT_REVIEW_WORDS = 20
_CHARACTERS_PER_REVIEW = 5000


def propagate_terms(build: Build) -> None:
    options = build.market.aspects
    texts = _sample(build, options.propagation_words)
    if not texts:
        return
    if find_parser() is None and options.extractor != "double_propagation":
        build.note("Double Propagation was left out; `reviews-dag setup` gets the parser for it.")
        return
    found = propagate_texts(texts, market_domain(build))
    rows: list[dict[str, object]] = [
        *({"role": "target", "term": term, "reviews": n} for term, n in found.targets.items()),
        *({"role": "opinion", "term": word, "score": s} for word, s in found.opinions.items()),
    ]
    build.write(PROPAGATED_TERMS, rows)
    build.figure("Reviews parsed", len(texts))
    build.figure("Targets", len(found.targets))
    build.figure("New opinion words", len(found.opinions))


def _sample(build: Build, words: int) -> list[str]:
    rows = build.db.sql(f"""
        SELECT left(text, {_CHARACTERS_PER_REVIEW}) FROM {TRAINING_REVIEWS} WHERE text IS NOT NULL
        ORDER BY md5('{build.market.seed}' || review_id), portal
        LIMIT {-(-words // _SHORT_REVIEW_WORDS)}
    """).fetchall()
    texts = []
    for (text,) in rows:
        if words > 0 and detect_language(text) == ENGLISH:
            texts.append(text)
            words -= len(text.split())
    return texts
