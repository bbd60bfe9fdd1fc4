"""Fine-tunes an encoder on a user's labels, and keeps it only if it beats the shipped model."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from statistics import fmean

import torch

from reviews_dag.aspects.neural.extractor import NeuralExtractor, shipped_scorer
from reviews_dag.aspects.neural.tagging import tag_texts
from reviews_dag.aspects.sentences import split_sentences
from reviews_dag.aspects.training.adapted import AdaptedScorer, untaught_outputs
from reviews_dag.aspects.training.encoder import Description, EncoderTagger
from reviews_dag.aspects.training.labels import LabelledSentence, cut_into
from reviews_dag.aspects.training.scoring import score, score_extraction
from reviews_dag.domains import DOMAINS
from reviews_dag.errors import UserError

FEWEST_TEXTS = 50

_HELD_OUT_SHARE = 0.2
_BATCH_SIZE = 16
_EPOCHS = 5
_FEWEST_STEPS = 300
_LEARNING_RATE = 6e-5
_CONVENTION = "user"


@dataclass(frozen=True)
class Verdict:
    """F1 in percent on the `held_out` texts, for each measure that the labels allow."""

    held_out: int
    adapted: dict[str, float]
    shipped: dict[str, float]

    @property
    def adapted_score(self) -> float:
        return fmean(self.adapted.values())

    @property
    def shipped_score(self) -> float:
        return fmean(self.shipped.values())

    @property
    def adopted(self) -> bool:
        return self.adapted_score > self.shipped_score


def finetune(
    labels: Sequence[LabelledSentence],
    encoder: str,
    folder: Path,
    seed: int = 0,
    steps: int | None = None,
) -> Verdict:
    """Trains on four fifths of the labels, on a GPU if there is one, and judges on the rest.

    `encoder` is a Hugging Face name or folder. Only a winning model is written to `folder`,
    for `NeuralExtractor(adapted=folder)`. `steps` defaults to five epochs and at least 300.
    """
    training, held_out = _split(labels, seed)
    shipped = score(NeuralExtractor(), held_out)
    if not shipped:
        raise UserError("The held-out texts have no term, category or sentiment to judge by.")
    sentences = [
        replace(sentence, convention=_CONVENTION)
        for passage in training
        for sentence in cut_into(passage, split_sentences(passage.text))
    ]
    description = Description(
        [_CONVENTION],
        dict.fromkeys(DOMAINS, _CONVENTION),
        untaught_outputs(sentences),
    )
    torch.manual_seed(seed)
    tagger = EncoderTagger(encoder, description)
    steps = steps or max(_FEWEST_STEPS, ceil(_EPOCHS * len(sentences) / _BATCH_SIZE))
    tagger.fit(sentences, steps, _BATCH_SIZE, _LEARNING_RATE, seed)

    scorer = AdaptedScorer(tagger, shipped_scorer(1))
    found = tag_texts([passage.text for passage in held_out], held_out[0].domain, scorer)
    verdict = Verdict(len(held_out), score_extraction(found, held_out), shipped)
    if verdict.adopted:
        tagger.save(folder)
    return verdict


def _split(
    labels: Sequence[LabelledSentence], seed: int
) -> tuple[list[LabelledSentence], list[LabelledSentence]]:
    """Copies of a text stay on one side, and the order of the labels does not matter."""
    labelled = [passage for passage in labels if passage.is_labelled]
    labelled.sort(key=lambda passage: passage.text)
    keys = sorted({p.key for p in labelled}, key=lambda k: (zlib.crc32(k.encode(), seed), k))
    if len(keys) < FEWEST_TEXTS:
        raise UserError(
            f"Fine-tuning needs at least {FEWEST_TEXTS} different labelled texts, "
            f"and there are {len(keys)}."
        )
    held_out = set(keys[: round(_HELD_OUT_SHARE * len(keys))])
    return (
        [passage for passage in labelled if passage.key not in held_out],
        [passage for passage in labelled if passage.key in held_out],
    )
