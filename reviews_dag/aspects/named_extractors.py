"""The extractors by the names that options and commands use."""

from pathlib import Path

from reviews_dag.aspects.baseline import VocabularyExtractor
from reviews_dag.aspects.extraction import Extractor
from reviews_dag.aspects.neural.extractor import NeuralExtractor
from reviews_dag.aspects.options import ExtractorName
from reviews_dag.aspects.propagation.extractor import PropagationExtractor
from reviews_dag.aspects.propagation.learning import Propagated


def named_extractor(
    name: ExtractorName, finetuned: Path | None = None, propagated: Propagated | None = None
) -> Extractor:
    """`finetuned` replaces the shipped neural model unless that folder is empty."""
    if name == "double_propagation":
        return PropagationExtractor(propagated or Propagated({}, {}))
    if name == "vocabulary":
        return VocabularyExtractor()
    return NeuralExtractor(finetuned if finetuned and any(finetuned.iterdir()) else None)
