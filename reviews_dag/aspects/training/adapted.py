"""A user's fine-tuned encoder, completed by the shipped model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviews_dag.aspects.neural.scores import Floats, Scorer, Scores
from reviews_dag.aspects.neural.words import Words
from reviews_dag.aspects.training.encoder import EncoderTagger
from reviews_dag.aspects.training.labels import LabelledSentence, Layer
from reviews_dag.domains import Domain

# Fewer examples than this cannot outdo what the shipped model knows about an output.
_FEWEST_EXAMPLES = 20


def untaught_outputs(sentences: Sequence[LabelledSentence]) -> list[str]:
    """The fields of `Scores` that these labels say too little about."""
    labels = [(label, sentence.layers) for sentence in sentences for label in sentence.labels]
    categorized = [
        label for label, layers in labels if label.category and Layer.CATEGORIES in layers
    ]
    examples = {
        ("term",): sum(bool(label.term) for label, _ in labels),
        ("polarity",): sum(bool(label.term and label.polarity) for label, _ in labels),
        ("opinion", "as_target", "as_opinion"): sum(
            bool(label.term and label.opinion) for label, _ in labels
        ),
        ("category",): sum(bool(label.term and label.category) for label, _ in labels),
        ("discussed",): len(categorized),
        ("category_polarity",): sum(bool(label.polarity) for label in categorized),
        ("sentiment",): sum(bool(sentence.sentiment) for sentence in sentences),
    }
    return [name for names, count in examples.items() if count < _FEWEST_EXAMPLES for name in names]


@dataclass(frozen=True)
class AdaptedScorer:
    """Labels of terms alone must not cost the user opinions, categories or sentiments."""

    tagger: EncoderTagger
    shipped: Scorer

    def score(self, words: Words, domain: Domain) -> Scores[Floats]:
        own = self.tagger.score(words, domain)
        shipped = self.shipped.score(words, domain)
        untaught = self.tagger.description.untaught
        return replace(own, **{name: getattr(shipped, name) for name in untaught})
