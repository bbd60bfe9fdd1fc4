"""Aspects of loose texts, as plain records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from reviews_dag.aspects.domain_guess import GENERAL_DOMAIN, guess_domain
from reviews_dag.aspects.english import extract_english
from reviews_dag.aspects.extraction import Extraction, Extractor
from reviews_dag.aspects.named_extractors import named_extractor
from reviews_dag.aspects.options import DEFAULT_EXTRACTOR, ExtractorName
from reviews_dag.aspects.passages import judge_passages
from reviews_dag.aspects.propagation.learning import Propagated, propagate_texts
from reviews_dag.aspects.vocabulary import Vocabulary, seed_vocabulary
from reviews_dag.domains import Domain
from reviews_dag.progress import say

if TYPE_CHECKING:
    from reviews_dag.storage.snapshot import Snapshot

MENTION_KEYS = (
    *("kind", "start", "end", "term", "category", "polarity"),
    *("opinion", "opinion_start", "opinion_end", "aspect", "sentence_start", "sentence_end"),
)


@dataclass
class Analyst:
    """Analyses batch after batch. What is not given is settled by the first texts, and then kept.

    Analyst().analyse(["Great oysters, slow service."])[0]["mentions"]

    finetuned, sentence_model: the folders of adapted models.
    """

    domain: Domain | None = None
    extractor: ExtractorName | None = None
    finetuned: Path | None = None
    sentence_model: Path | None = None
    vocabulary: Vocabulary | None = None
    propagated: Propagated | None = None

    def follow(self, market: "Snapshot") -> None:
        """Take from a market whatever is not yet given."""
        from reviews_dag.aspects.adaptation.adapt import is_adopted
        from reviews_dag.aspects.extractors import read_propagated
        from reviews_dag.aspects.market_vocabulary import read_vocabulary

        market.require("vocabulary")
        used: Any = market.manifest.producers()["extracted_mentions"].figures.get("Extractor")
        self.domain = self.domain or market.table("profile")["domain"][0].as_py()
        self.extractor = self.extractor or used
        self.finetuned = self.finetuned or market.folder("finetuned_extractor")
        self.vocabulary = self.vocabulary or read_vocabulary(market.db)
        self.propagated = self.propagated or read_propagated(market.db)
        if is_adopted(folder := market.folder("sentence_model")):
            self.sentence_model = self.sentence_model or folder

    def analyse(self, texts: Sequence[str]) -> list[dict[str, Any]]:
        """One record a text, with its `sentiment`, `mentions` and `language`."""
        domain = self._settle_domain(texts)
        languages, found = extract_english(self._settle_extractor(texts, domain), texts, domain)
        verdicts = judge_passages(self._adapted(found.sentences, texts), len(texts))
        records: list[dict[str, Any]] = [
            {
                "text": text,
                "sentiment": verdict.sentiment,
                "mentions": [],
                "language": language if text.strip() else None,
            }
            for text, verdict, language in zip(texts, verdicts, languages, strict=True)
        ]
        for index, mention in _mention_records(found, self.vocabulary or seed_vocabulary(domain)):
            records[index]["mentions"].append(mention)
        return records

    def _settle_domain(self, texts: Sequence[str]) -> Domain:
        if self.domain is None and (guess := guess_domain(texts)):
            say(f"The texts look like reviews of {guess}; name the domain if they are not.")
            self.domain = guess
        return self.domain or GENERAL_DOMAIN

    def _settle_extractor(self, texts: Sequence[str], domain: Domain) -> Extractor:
        name = self.extractor or DEFAULT_EXTRACTOR
        if name == "double_propagation" and self.propagated is None:
            self.propagated = propagate_texts(texts, domain)
        return named_extractor(name, self.finetuned, self.propagated)

    def _adapted(self, sentences: pa.Table, texts: Sequence[str]) -> pa.Table:
        if self.sentence_model is None:
            return sentences
        from reviews_dag.aspects.adaptation.rescoring import rescore

        spans = [texts[s["text_index"]][s["start"] : s["end"]] for s in sentences.to_pylist()]
        return rescore(sentences, spans, self.sentence_model)


def _mention_records(
    found: Extraction, vocabulary: Vocabulary
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each mention with the index of its text."""
    sentences = {(s["text_index"], s["sentence_index"]): s for s in found.sentences.to_pylist()}
    for row in found.mentions.to_pylist():
        aspect = vocabulary.aspect_of(row["term"] or row["category"], row["kind"])
        sentence = sentences[row["text_index"], row["sentence_index"]]
        row["aspect"] = aspect.name if aspect else None
        row["sentence_start"], row["sentence_end"] = sentence["start"], sentence["end"]
        yield row["text_index"], {key: row[key] for key in MENTION_KEYS}
