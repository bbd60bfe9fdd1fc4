"""Multiple-instance learning of sentence sentiment from stars, with partial supervision.

A review's stars are modelled as an attention-weighted mean of its sentences' polarities. With
`star_weight` 1 that is all the model sees (MIL); below 1 labelled sentences count too (MILPS).
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from reviews_dag.aspects.tables import SENTENCE_MODEL
from reviews_dag.aspects.terms import WORD

_WIDTH = 32
_MOST_FEATURES = 30_000
_FEWEST_OCCURRENCES = 3
_REVIEWS_PER_BATCH = 32
_LABELS_PER_BATCH = 32
_EPOCHS = 4
_FEWEST_STEPS = 120
_LEARNING_RATE = 0.005
_DROPOUT = 0.4
_PRIOR_SMOOTHING = 0.03
_WEIGHTS_FILE, _FEATURES_FILE = SENTENCE_MODEL.files


class Sentence(NamedTuple):
    """`prior` is an extractor's score for the text, which the model then learns to correct."""

    text: str
    prior: float | None = None


class StarredReview(NamedTuple):
    sentences: Sequence[Sentence]
    stars: float


class _Encoded(NamedTuple):
    features: Tensor
    log_prior: list[float]


class _Network(nn.Module):
    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.encoder = nn.EmbeddingBag(feature_count, _WIDTH, mode="sum", sparse=True)
        self.dropout = nn.Dropout(_DROPOUT)
        self.classes = nn.Linear(_WIDTH, 3)
        self.context = nn.GRU(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(_WIDTH, 1)
        nn.init.normal_(self.encoder.weight, std=0.02)
        nn.init.zeros_(self.classes.bias)

    def polarities(self, sentences: Sequence[_Encoded]) -> tuple[Tensor, Tensor]:
        """Each sentence's expected polarity, and its vector."""
        lengths = torch.tensor([len(sentence.features) for sentence in sentences])
        features = torch.cat([sentence.features for sentence in sentences])
        sums = self.encoder(features, lengths.cumsum(0) - lengths)
        vectors = self.dropout(torch.tanh(sums / lengths.clamp(min=1).sqrt()[:, None]))
        priors = torch.tensor([sentence.log_prior for sentence in sentences])
        chances = (self.classes(vectors) + priors).softmax(-1)
        return chances[:, 2] - chances[:, 0], vectors

    def stars(self, reviews: Sequence[Sequence[_Encoded]]) -> Tensor:
        lengths = [len(review) for review in reviews]
        polarities, vectors = self.polarities([s for review in reviews for s in review])
        padded = pad_sequence(list(vectors.split_with_sizes(lengths)), batch_first=True)
        packed = pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)
        context, counts = pad_packed_sequence(self.context(packed)[0], batch_first=True)
        padding = torch.arange(context.shape[1]) >= counts[:, None]
        scores = torch.tanh(self.attention(context)).squeeze(-1).masked_fill(padding, -torch.inf)
        by_review = pad_sequence(list(polarities.split_with_sizes(lengths)), batch_first=True)
        return 3 + 2 * (scores.softmax(-1) * by_review).sum(-1)


@dataclass(frozen=True)
class SentenceModel:
    """Encodes a sentence as a bag of its words and word pairs."""

    features: dict[str, int]
    network: _Network

    def scores(self, sentences: Sequence[Sentence]) -> NDArray[np.float32]:
        """Polarities from -1 to 1."""
        self.network.eval()
        with torch.no_grad():
            return self.network.polarities([self.encode(s) for s in sentences])[0].numpy()

    def encode(self, sentence: Sentence) -> _Encoded:
        known = [self.features[name] for name in _features(sentence.text) if name in self.features]
        log_prior = np.zeros(3)
        if (prior := sentence.prior) is not None:
            chances = np.array([max(-prior, 0), 1 - abs(prior), max(prior, 0)])
            log_prior = np.log(chances + _PRIOR_SMOOTHING)
        return _Encoded(torch.tensor(known, dtype=torch.long), log_prior.tolist())

    def save(self, folder: Path) -> None:
        save_file(self.network.state_dict(), folder / _WEIGHTS_FILE)
        (folder / _FEATURES_FILE).write_text(json.dumps(self.features), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        features = json.loads((folder / _FEATURES_FILE).read_bytes())
        network = _Network(len(features) + 1)
        network.load_state_dict(load_file(folder / _WEIGHTS_FILE))
        return cls(features, network)


def fit_milps(
    reviews: Sequence[StarredReview],
    labelled: Sequence[tuple[Sentence, int]] = (),
    star_weight: float = 1.0,
    seed: int = 0,
) -> SentenceModel:
    """Minimize `star_weight` times the summed absolute error in stars, plus the rest times that
    in polarity over the `labelled` sentences (-1, 0 or 1). Each review needs a sentence."""
    texts = [s.text for review in reviews for s in review.sentences]
    counts = Counter(
        name for text in texts + [s.text for s, _ in labelled] for name in _features(text)
    )
    common = [name for name, n in counts.most_common(_MOST_FEATURES) if n >= _FEWEST_OCCURRENCES]
    threads = torch.get_num_threads()
    # One thread makes the result the same on every machine size, and these products are tiny.
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            features = {name: number for number, name in enumerate(common)}
            model = SentenceModel(features, _Network(len(features) + 1))
            _train(model, reviews, labelled, star_weight)
    finally:
        torch.set_num_threads(threads)
    return model


def _train(
    model: SentenceModel,
    reviews: Sequence[StarredReview],
    labelled: Sequence[tuple[Sentence, int]],
    star_weight: float,
) -> None:
    network = model.network
    star_share, label_share = star_weight * len(reviews), (1 - star_weight) * len(labelled)
    if not star_share and not label_share:
        raise ValueError("With this star weight there is nothing to learn from.")
    bags = [[model.encode(s) for s in review.sentences] for review in reviews if star_share]
    stars = torch.tensor([review.stars for review in reviews])
    sentences = [model.encode(sentence) for sentence, _ in labelled]
    polarities = torch.tensor([float(polarity) for _, polarity in labelled])
    dense = [value for value in network.parameters() if value is not network.encoder.weight]
    optimizers: tuple[torch.optim.Optimizer, ...] = (
        torch.optim.SparseAdam([network.encoder.weight], lr=_LEARNING_RATE),
        torch.optim.Adam(dense, lr=_LEARNING_RATE),
    )
    for _ in range(max(_FEWEST_STEPS, _EPOCHS * len(reviews) // _REVIEWS_PER_BATCH)):
        # Each batch mean, times the size of its set, estimates that set's sum.
        loss = torch.zeros(())
        if star_share:
            batch = torch.randint(len(bags), (_REVIEWS_PER_BATCH,)).tolist()
            errors = network.stars([bags[row] for row in batch]) - stars[batch]
            loss = loss + star_share * errors.abs().mean()
        if label_share:
            batch = torch.randint(len(sentences), (_LABELS_PER_BATCH,)).tolist()
            errors = network.polarities([sentences[row] for row in batch])[0] - polarities[batch]
            loss = loss + label_share * errors.abs().mean()
        network.zero_grad()
        torch.autograd.backward(loss / (star_share + label_share))
        for optimizer in optimizers:
            optimizer.step()


def _features(text: str) -> list[str]:
    words = WORD.findall(text.lower())
    return words + [" ".join(pair) for pair in pairwise(words)]
