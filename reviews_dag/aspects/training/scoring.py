"""Scores an extractor against labelled sentences: exact character spans, F1 in percent."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from reviews_dag.aspects.extraction import POLARITIES, Extraction, Extractor
from reviews_dag.aspects.passages import judge_passages
from reviews_dag.aspects.training.labels import Label, LabelledSentence, Layer

Facts = Callable[[Label], Hashable]

# No public set tells these two apart.
_SCORED_AS: dict[str | None, str] = {"food quantity": "food quality"}
# For each measure: the layers that it needs, and what a label asserts, if anything.
_MEASURES: dict[str, tuple[Layer, Facts]] = {
    "terms": (Layer.TERMS, lambda label: label.term),
    "terms_with_polarity": (
        Layer.TERMS,
        lambda label: label.term and label.polarity and (label.term, label.polarity),
    ),
    "triplets": (
        Layer.TERMS | Layer.OPINIONS,
        lambda label: label.term and label.opinion and (label.term, label.opinion, label.polarity),
    ),
    "categories": (Layer.CATEGORIES, lambda label: _SCORED_AS.get(label.category, label.category)),
}


def score(extractor: Extractor, sentences: Sequence[LabelledSentence]) -> dict[str, float]:
    """Each measure that the labels allow: micro F1 of `terms`, `terms_with_polarity`, `triplets`
    and `categories`, and macro F1 of `sentiment`. The sentences share one domain."""
    texts = [sentence.text for sentence in sentences]
    return score_extraction(extractor.extract(texts, sentences[0].domain), sentences)


def score_extraction(
    extraction: Extraction, sentences: Sequence[LabelledSentence]
) -> dict[str, float]:
    found = _labels_by_text(extraction)
    scores = {}
    for name, (layers, facts) in _MEASURES.items():
        rows = [row for row, sentence in enumerate(sentences) if layers in sentence.layers]
        if wanted := _asserted(facts, ((row, sentences[row].labels) for row in rows)):
            scores[name] = _f1(_asserted(facts, ((row, found[row]) for row in rows)), wanted)
    judged = {
        row: sentence.sentiment for row, sentence in enumerate(sentences) if sentence.sentiment
    }
    if judged:
        verdicts = judge_passages(extraction.sentences, len(sentences))
        by_class = [
            _f1(
                {row for row in judged if verdicts[row].sentiment == polarity},
                {row for row in judged if judged[row] == polarity},
            )
            for polarity in POLARITIES
            if polarity in judged.values()
        ]
        scores["sentiment"] = float(np.mean(by_class))
    return scores


def _labels_by_text(extraction: Extraction) -> dict[int, list[Label]]:
    found = defaultdict(list)
    for row in extraction.mentions.to_pylist():
        if row["kind"] == "aspect":
            term = (row["start"], row["end"]) if row["term"] else None
            opinion = (row["opinion_start"], row["opinion_end"]) if row["opinion"] else None
            found[row["text_index"]].append(Label(term, opinion, row["category"], row["polarity"]))
    return found


def _asserted(facts: Facts, labels: Iterable[tuple[int, Iterable[Label]]]) -> set[Hashable]:
    return {(row, fact) for row, of_row in labels for label in of_row if (fact := facts(label))}


def _f1(given: set[Hashable], wanted: set[Hashable]) -> float:
    return 200 * len(given & wanted) / (len(given) + len(wanted))
