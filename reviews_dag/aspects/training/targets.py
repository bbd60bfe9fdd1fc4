"""Labels as arrays over words and sentences, and the loss of a network's scores against them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from reviews_dag.aspects.extraction import POLARITIES
from reviews_dag.aspects.neural.scores import BEGIN, INSIDE, OUTSIDE, Scores
from reviews_dag.aspects.neural.words import Indices, Words
from reviews_dag.aspects.training.labels import LabelledSentence, Layer, Span
from reviews_dag.aspects.training.optimizing import to_device

_UNKNOWN = -1
_OPINION_BITS = 63
# Other words faintly take their sentence's sentiment, which gives context terms a polarity.
_PLAIN_WORD_WEIGHT = 0.03


class Targets:
    """`words` may go on past the labelled sentences; nothing is known of the rest."""

    def __init__(
        self, sentences: Sequence[LabelledSentence], words: Words, categories: Sequence[str]
    ) -> None:
        self._words = words
        self._columns = {category: column for column, category in enumerate(categories)}
        self.term, self.opinion, self.polarity, self.category, self.plain_polarity = np.full(
            (5, len(words.ids)), _UNKNOWN
        )
        # Each opinion of a sentence has a bit, which is set in its own words and in its targets'.
        self.own_bit = np.zeros(len(words.ids), np.int64)
        self.paired_bits = np.full(len(words.ids), _UNKNOWN)
        self.sentiment = np.full(len(words.leads), _UNKNOWN)
        self.discussed, self.category_polarity = np.full(
            (2, len(words.leads), len(categories)), _UNKNOWN
        )
        for row, sentence in enumerate(sentences):
            self._add_words(row, sentence)
            self._add_sentence(row, sentence)

    def _covered(self, row: int, span: Span | None) -> slice:
        first, end = self._words.bounds[row] + 1, self._words.bounds[row + 1]
        if span is None:
            return slice(0, 0)
        return slice(
            first + np.searchsorted(self._words.ends[first:end], span[0], side="right"),
            first + np.searchsorted(self._words.starts[first:end], span[1]),
        )

    def _add_words(self, row: int, sentence: LabelledSentence) -> None:
        lead = self._words.bounds[row]
        whole = self._covered(row, (0, len(sentence.text)))
        if Layer.TERMS in sentence.layers:
            self.term[whole] = OUTSIDE
        if Layer.OPINIONS in sentence.layers:
            self.opinion[whole] = OUTSIDE
        if Layer.IMPLICIT_OPINIONS in sentence.layers:
            self.paired_bits[lead] = 0
        if sentence.sentiment and len({label.polarity for label in sentence.labels}) < 2:
            self.plain_polarity[whole] = POLARITIES.index(sentence.sentiment)

        opinions = list(dict.fromkeys(label.opinion for label in sentence.labels))
        for label in sentence.labels:
            term, opinion = self._covered(row, label.term), self._covered(row, label.opinion)
            for tags, covered in ((self.term, term), (self.opinion, opinion)):
                tags[covered] = INSIDE
                tags[covered][:1] = BEGIN
                if label.polarity:
                    self.polarity[covered] = POLARITIES.index(label.polarity)
            if label.category:
                self.category[term] = self._columns[label.category]
            if (Layer.OPINIONS if label.term else Layer.IMPLICIT_OPINIONS) in sentence.layers:
                bit = 1 << opinions.index(label.opinion) % _OPINION_BITS
                target = term if label.term else slice(lead, lead + 1)
                self.own_bit[opinion] |= bit
                self.paired_bits[target] = np.maximum(self.paired_bits[target], 0) | bit

    def _add_sentence(self, row: int, sentence: LabelledSentence) -> None:
        if sentence.sentiment:
            self.sentiment[row] = POLARITIES.index(sentence.sentiment)
        if Layer.CATEGORIES in sentence.layers:
            self.discussed[row] = 0
        for label in sentence.labels:
            if label.category:
                cell = row, self._columns[label.category]
                self.discussed[cell] = 1
                if label.polarity:
                    self.category_polarity[cell] = POLARITIES.index(label.polarity)

    def loss(self, scores: Scores[Tensor], rows: Indices) -> Tensor:
        """The summed loss of the sentences `rows`, wherever there is a label."""
        device = scores.term.device
        offsets = np.arange(scores.term.shape[1])
        is_word = offsets < self._words.lengths[rows, None]
        positions = np.where(is_word, self._words.leads[rows, None] + offsets, 0)

        def of_words(targets: Indices) -> Tensor:
            return to_device(np.where(is_word, targets[positions], _UNKNOWN), device)

        def of_sentences(targets: Indices) -> Tensor:
            return to_device(targets[rows], device)

        paired, own = of_words(self.paired_bits)[:, :, None], of_words(self.own_bit)[:, None, :]
        pairs = torch.where((paired < 0) | (own <= 0), _UNKNOWN, ((paired & own) != 0).long())
        return (
            _choice_loss(scores.term, of_words(self.term))
            + 0.7 * _choice_loss(scores.opinion, of_words(self.opinion))
            + 0.5 * _choice_loss(scores.polarity, of_words(self.polarity))
            + _PLAIN_WORD_WEIGHT * _choice_loss(scores.polarity, of_words(self.plain_polarity))
            + 0.3 * _choice_loss(scores.category, of_words(self.category))
            + 0.6 * _yes_no_loss(scores.as_target @ scores.as_opinion.mT, pairs)
            + _choice_loss(scores.sentiment, of_sentences(self.sentiment))
            + _yes_no_loss(scores.discussed, of_sentences(self.discussed))
            + 0.5 * _choice_loss(scores.category_polarity, of_sentences(self.category_polarity))
        )


def _choice_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(
        logits.reshape(targets.numel(), -1), targets.ravel(), ignore_index=_UNKNOWN, reduction="sum"
    )


def _yes_no_loss(logits: Tensor, targets: Tensor) -> Tensor:
    known = (targets != _UNKNOWN).float()
    return functional.binary_cross_entropy_with_logits(
        logits, targets.float(), known, reduction="sum"
    )
