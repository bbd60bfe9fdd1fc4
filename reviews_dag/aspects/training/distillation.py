"""Trains the student to give the teacher's answers on unlabelled sentences."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers
from torch import Tensor
from torch.nn import functional

from reviews_dag.aspects.neural.scores import OUTSIDE, Scores
from reviews_dag.aspects.neural.student import SPECIAL_PIECES, UNKNOWN, word_pieces
from reviews_dag.aspects.neural.words import Indices, Words
from reviews_dag.aspects.training.corpus import Corpus
from reviews_dag.aspects.training.encoder import STATE_WIDTH, EncoderTagger
from reviews_dag.aspects.training.export import Student, measure_ranges
from reviews_dag.aspects.training.optimizing import minimize, mixed_precision, to_device
from reviews_dag.aspects.training.student_network import WIDTH, StudentNetwork
from reviews_dag.progress import track

_VOCABULARY_SIZE = 36_000
_MOST_REPEATS = 300
_TEMPERATURE = 2.0
_STATE_WEIGHT = 1.0
_CALIBRATION_BATCHES = 60
_CALIBRATION_BATCH_WORDS = 400


def learn_tokenizer(words: Words) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(unk_token=SPECIAL_PIECES[UNKNOWN]))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Replace("’", "'"), normalizers.BertNormalizer()]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.WordPieceTrainer(
        vocab_size=_VOCABULARY_SIZE,
        special_tokens=list(SPECIAL_PIECES),
        limit_alphabet=200,
        show_progress=False,
    )
    # Common words get a piece of their own anyway, so counting them in full only takes time.
    repeats = np.minimum(np.bincount(words.ids), _MOST_REPEATS).tolist()
    lines = (f"{word} " * count for word, count in zip(words.distinct, repeats, strict=True))
    tokenizer.train_from_iterator(lines, trainer)
    return tokenizer


@torch.no_grad()
def initial_piece_vectors(teacher: EncoderTagger, tokenizer: Tokenizer) -> Tensor:
    """The principal components of the teacher's embeddings, which know even the rare words."""
    vocabulary = tokenizer.get_vocab()
    names = sorted(vocabulary, key=vocabulary.__getitem__)
    pieces = torch.from_numpy(teacher.pieces([name.removeprefix("##") or "#" for name in names]))
    pieces = pieces.to(teacher.device)
    embedded = teacher.encoder.get_input_embeddings()(pieces.clamp(min=0))
    vectors = functional.normalize((embedded * (pieces >= 0)[..., None]).sum(dim=1))
    vectors -= vectors.mean(dim=0)
    components = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -WIDTH:]
    components = functional.pad(components, (0, WIDTH - components.shape[1]))
    components[: len(SPECIAL_PIECES)] = 0
    return 0.7 * components / components.std()


def label_words(teacher: EncoderTagger, words: Words, domains: Indices, batch_words: int) -> Tensor:
    """The teacher's state for every word. Its heads turn these into labels at little cost."""
    states = torch.empty(len(words.ids), STATE_WIDTH, dtype=torch.float16, device=teacher.device)
    batches = teacher.states(words, domains, batch_words)
    for positions, batch in track(batches, "labelling", len(words.ids) // batch_words):
        states[to_device(positions, teacher.device)] = batch.half()
    return states


def distil(
    teacher: EncoderTagger, corpus: Corpus, steps: int, batch_words: int, seed: int
) -> Student:
    words, domains, repeats = corpus
    device = teacher.device
    torch.manual_seed(seed)
    tokenizer = learn_tokenizer(words)
    student = StudentNetwork(initial_piece_vectors(teacher, tokenizer)).to(device)
    teacher.requires_grad_(False)
    states = label_words(teacher, words, domains, 2 * batch_words)
    pieces, ids, word_domains = (
        to_device(array, device)
        for array in (
            word_pieces(tokenizer, words.distinct),
            words.ids,
            np.repeat(domains, words.lengths),
        )
    )

    def batches(size: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        for batch in _shuffled_batches(words, repeats, size, seed):
            positions = to_device(batch, device)
            yield pieces[ids[positions]], word_domains[positions[:, 0]], states[positions].float()

    def losses() -> Iterator[Tensor]:
        for batch_pieces, batch_domains, wanted in batches(batch_words):
            with mixed_precision(device):
                given = student(batch_pieces, batch_domains)
            loss = _disagreement(teacher.heads(given), teacher.heads(wanted))
            loss = loss + _STATE_WEIGHT * (given - wanted).square().mean(dim=2).sum()
            # Over the usual size, so that the few very long sentences get no extra weight.
            yield loss / batch_words

    minimize(losses(), student, _optimizers(student), steps, "distilling")
    samples = islice(batches(_CALIBRATION_BATCH_WORDS), _CALIBRATION_BATCHES)
    ranges = measure_ranges(student, (sample[:2] for sample in samples))
    return Student(student, tokenizer, teacher.heads, ranges)


def _shuffled_batches(words: Words, repeats: Indices, size: int, seed: int) -> Iterator[Indices]:
    random = np.random.default_rng(seed)
    while True:
        order = random.permutation(np.repeat(np.arange(len(repeats)), repeats))
        batches = list(words.equal_length_batches(size, order))
        yield from (batches[index] for index in random.permutation(len(batches)))


def _optimizers(student: StudentNetwork) -> Sequence[torch.optim.Optimizer]:
    named = dict(student.named_parameters())
    matrices = [named.pop(name) for name in list(named) if name.endswith(".weight")]
    return [
        torch.optim.Muon(matrices, lr=2e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(named.values(), lr=6e-3, weight_decay=0.01, fused=True),
    ]


def _disagreement(given: Scores[Tensor], wanted: Scores[Tensor]) -> Tensor:
    """Summed divergences from the teacher, each weighted by how likely it is to be used."""
    is_term = 1 - wanted.term.softmax(dim=2)[..., OUTSIDE]
    is_opinion = 1 - wanted.opinion.softmax(dim=2)[..., OUTSIDE]
    is_term[:, 0] = 1  # The lead is the target of implicit opinions.
    is_opinion[:, 0] = 0
    pairs = _yes_no(given.as_target @ given.as_opinion.mT, wanted.as_target @ wanted.as_opinion.mT)
    by_word = (
        2 * _choice(given.term, wanted.term)
        + _choice(given.opinion, wanted.opinion)
        + (0.1 + 1.5 * is_term + 0.3 * is_opinion) * _choice(given.polarity, wanted.polarity)
        + 0.5 * is_term * _choice(given.category, wanted.category)
    )[:, 1:]
    category_polarity = _choice(
        given.category_polarity.reshape(*wanted.discussed.shape, 3),
        wanted.category_polarity.reshape(*wanted.discussed.shape, 3),
    )
    return (
        by_word.sum()
        + (is_term[:, :, None] * (0.02 + is_opinion[:, None, :]) * pairs).sum()
        + 3 * _choice(given.sentiment, wanted.sentiment).sum()
        + 2 * _yes_no(given.discussed, wanted.discussed).sum()
        + (wanted.discussed.sigmoid() * category_polarity).sum()
    )


def _choice(given: Tensor, wanted: Tensor) -> Tensor:
    given, wanted = ((logits / _TEMPERATURE).log_softmax(dim=-1) for logits in (given, wanted))
    return _TEMPERATURE**2 * (wanted.exp() * (wanted - given)).sum(dim=-1)


def _yes_no(given: Tensor, wanted: Tensor) -> Tensor:
    return _TEMPERATURE**2 * functional.binary_cross_entropy_with_logits(
        given / _TEMPERATURE, (wanted / _TEMPERATURE).sigmoid(), reduction="none"
    )
