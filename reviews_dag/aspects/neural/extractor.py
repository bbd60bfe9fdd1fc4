"""The default extractor."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.metadata import version
from pathlib import Path

from reviews_dag.aspects.extraction import Extraction
from reviews_dag.aspects.neural.contexts import ContextMatcher
from reviews_dag.aspects.neural.scores import Scorer
from reviews_dag.aspects.neural.student import DESCRIPTION_FILE, StudentScorer
from reviews_dag.aspects.neural.tagging import tag_texts
from reviews_dag.aspects.vocabulary import WORD_LISTS, seed_vocabulary
from reviews_dag.domains import Domain
from reviews_dag.errors import UserError
from reviews_dag.hashing import fingerprint

_PACKAGE = Path(__file__).parent
SHIPPED_WEIGHTS = _PACKAGE / "weights"


@dataclass(frozen=True)
class NeuralExtractor:
    """Finds terms, opinions, polarities, categories, contexts and sentiment in one pass.

    NeuralExtractor().extract(["The oysters were not fresh."], "restaurants").mentions

    adapted: a folder that `finetune` wrote, to use in place of the shipped model.
    """

    adapted: Path | None = None
    threads: int = 1

    @cached_property
    def fingerprint(self) -> str:
        helpers = [_PACKAGE.with_name(name) for name in ("sentences.py", "terms.py")]
        return fingerprint(_PACKAGE, helpers, WORD_LISTS, version("sentencex"), self.adapted)

    def extract(self, texts: Sequence[str], domain: Domain) -> Extraction:
        return tag_texts(texts, domain, self._scorer(), context_matcher(domain))

    def _scorer(self) -> Scorer:
        if self.adapted is None:
            return shipped_scorer(self.threads)
        description = self.adapted / DESCRIPTION_FILE
        if not description.is_file():
            raise UserError(f"{self.adapted} holds no model that `reviews-dag finetune` wrote.")
        return _adapted_scorer(self.adapted, description.stat().st_mtime_ns, self.threads)


@cache
def shipped_scorer(threads: int) -> StudentScorer:
    return StudentScorer(SHIPPED_WEIGHTS, threads)


@cache
def context_matcher(domain: Domain) -> ContextMatcher:
    return ContextMatcher(seed_vocabulary(domain))


@lru_cache(maxsize=1)
def _adapted_scorer(folder: Path, written_at: int, threads: int) -> Scorer:
    """`written_at` keeps a folder that was written again from giving the earlier model."""
    from reviews_dag.aspects.training.adapted import AdaptedScorer
    from reviews_dag.aspects.training.encoder import EncoderTagger

    return AdaptedScorer(EncoderTagger.load(folder), shipped_scorer(threads))
