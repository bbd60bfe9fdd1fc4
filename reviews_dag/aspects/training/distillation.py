"""Trains the student to give the teachers' answers, and the labels where there are any."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from transformers import AutoTokenizer, BertModel

from reviews_dag.aspects.neural.scores import OUTSIDE, Scores
from reviews_dag.aspects.neural.student import word_pieces
from reviews_dag.aspects.neural.words import LEAD, Indices, Words
from reviews_dag.aspects.training.corpus import Corpus
from reviews_dag.aspects.training.encoder import STATE_WIDTH, EncoderTagger, Heads
from reviews_dag.aspects.training.export import Student, measure_ranges
from reviews_dag.aspects.training.optimizing import minimize, mixed_precision, to_device
from reviews_dag.aspects.training.pruning import Pruner
from reviews_dag.aspects.training.recipes import StudentRecipe
from reviews_dag.aspects.training.student_network import StudentNetwork
from reviews_dag.aspects.training.targets import Targets
from reviews_dag.progress import track

_TEMPERATURE = 2.0
_LABEL_WEIGHT = 3.0
_PRUNING_ROUNDS = 8
_PRUNING_SHARE = 0.28
_SAMPLE_BATCHES = 60
_SAMPLE_BATCH_WORDS = 400


class Lesson(NamedTuple):
    """A teacher's heads, and its `teacher_states` of the corpus."""

    heads: Heads
    states: Tensor


def teacher_states(teacher: EncoderTagger, corpus: Corpus, batch_words: int) -> Tensor:
    """The teacher's state for every word. Its heads turn these into labels at little cost."""
    words = corpus.words
    states = torch.empty(len(words.ids), STATE_WIDTH, dtype=torch.float16, device=teacher.device)
    batches = teacher.states(words, corpus.domains, batch_words)
    for positions, batch in track(batches, "labelling", len(words.ids) // batch_words):
        states[to_device(positions, teacher.device)] = batch.half()
    return states


def distil(
    lessons: Sequence[Lesson], start: str | Path, corpus: Corpus, recipe: StudentRecipe, seed: int
) -> Student:
    """The student learns the teachers' mean answers, and the first one's states and heads."""
    words, domains, repeats, labelled = corpus
    device = lessons[0].heads.domains.device
    lessons = [Lesson(heads.requires_grad_(False), states.to(device)) for heads, states in lessons]
    heads, states = lessons[0]
    torch.manual_seed(seed)
    student, tokenizer = _pretrained(start)
    student.to(device).pieces.requires_grad_(recipe.tune_embeddings)
    pieces = to_device(word_pieces(tokenizer, words.distinct), device)
    ids = to_device(words.ids, device)
    word_domains = to_device(np.repeat(domains, words.lengths), device)

    targets = Targets(labelled, words, heads.categories)

    def examples(batch: Indices) -> tuple[Tensor, Tensor, Tensor]:
        positions = to_device(batch, device)
        return pieces[ids[positions]], word_domains[positions[:, 0]], states[positions].float()

    def losses() -> Iterator[Tensor]:
        for batch in _shuffled_batches(words, repeats, recipe.batch_words, seed):
            batch_pieces, batch_domains, wanted = examples(batch)
            with mixed_precision(device):
                given = student(batch_pieces, batch_domains)
            scores = heads(given)
            positions = to_device(batch, device)
            answers = [lesson.heads(lesson.states[positions].float()) for lesson in lessons]
            loss = (
                torch.stack([_disagreement(scores, answer) for answer in answers]).mean()
                + (given - wanted).square().mean(dim=2).sum()
                + _LABEL_WEIGHT * targets.loss(scores, words.sentence_of(batch[:, 0]))
            )
            # Over the usual size, so that the few very long sentences get no extra weight.
            yield loss / recipe.batch_words

    small_batches = _shuffled_batches(words, repeats, _SAMPLE_BATCH_WORDS, seed)
    sample = [examples(batch) for batch in islice(small_batches, _SAMPLE_BATCHES)]
    _fit_state_layer(student, sample)
    _train_and_prune(student, losses(), recipe)
    ranges = measure_ranges(student, (batch[:2] for batch in sample))
    return Student(student, tokenizer, heads, ranges)


@torch.no_grad()
def _pretrained(name: str | Path) -> tuple[StudentNetwork, Tokenizer]:
    student = StudentNetwork(BertModel.from_pretrained(name, dtype=torch.float32))
    tokenizer = AutoTokenizer.from_pretrained(name)
    student.pieces[tokenizer.convert_tokens_to_ids(LEAD)] = student.pieces[tokenizer.cls_token_id]
    return student, tokenizer.backend_tokenizer


def _shuffled_batches(words: Words, repeats: Indices, size: int, seed: int) -> Iterator[Indices]:
    random = np.random.default_rng(seed)
    while True:
        order = random.permutation(np.repeat(np.arange(len(repeats)), repeats))
        batches = list(words.equal_length_batches(size, order))
        yield from (batches[index] for index in random.permutation(len(batches)))


@torch.no_grad()
def _fit_state_layer(student: StudentNetwork, sample: list[tuple[Tensor, Tensor, Tensor]]) -> None:
    """By ridge regression, so that the first gradients do not scramble the pretrained layers."""
    given = torch.cat([student.encode(*batch[:2]).flatten(0, 1) for batch in sample])
    wanted = torch.cat([batch[2].flatten(0, 1) for batch in sample])
    given = functional.pad(given, (0, 1), value=1)
    ridge = 0.01 * len(given) * torch.eye(given.shape[1], device=given.device)
    solution = torch.linalg.solve(given.T @ given + ridge, given.T @ wanted)
    student.state.weight.copy_(solution[:-1].T)
    student.state.bias.copy_(solution[-1])


def _train_and_prune(
    student: StudentNetwork, losses: Iterator[Tensor], recipe: StudentRecipe
) -> None:
    def train(share: float, label: str) -> None:
        named = dict(student.named_parameters())
        biases = [named.pop(name) for name in list(named) if name.endswith("distance_bias")]
        rate = recipe.learning_rate
        groups: list[dict[str, Any]] = [
            {"params": named.values()},
            {"params": biases, "lr": 10 * rate},
        ]
        optimizer = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)
        minimize(losses, student, optimizer, max(1, round(share * recipe.steps)), label)

    heads = sum(len(block.distance_bias) for block in student.blocks)
    neurons = sum(len(block.widen.weight) for block in student.blocks)
    for finished in range(1, _PRUNING_ROUNDS + 1):
        pruner = Pruner(student.blocks)
        train(_PRUNING_SHARE / _PRUNING_ROUNDS, f"pruning, round {finished}")
        # Large cuts come first, while there is much to spare.
        progress = finished / _PRUNING_ROUNDS
        left = (1 - progress) ** 2
        pruner.prune(
            round(recipe.heads + left * (heads - recipe.heads)),
            round(recipe.neurons + left * (neurons - recipe.neurons)),
        )
        for block in student.blocks:
            block.gelu_share = max(0.0, 1 - 1.5 * progress)
    train(1 - _PRUNING_SHARE, "distilling")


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
        + (is_term[:, :, None] * is_opinion[:, None, :] * pairs).sum()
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
