"""Runs the distilled network. `training.export` writes the files that are read here."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from reviews_dag.aspects.categories import ASPECT_CATEGORIES
from reviews_dag.aspects.neural.scores import (
    Floats,
    Scores,
    sentence_output_widths,
    split_word_outputs,
    word_output_widths,
)
from reviews_dag.aspects.neural.words import Indices, Words, pad_pieces
from reviews_dag.aspects.terms import word_key
from reviews_dag.aspects.vocabulary import seed_vocabulary
from reviews_dag.domains import Domain

NETWORK_FILE = "network.onnx"
EMBEDDINGS_FILE = "embeddings.safetensors"
TOKENIZER_FILE = "tokenizer.json"
DESCRIPTION_FILE = "model.json"

# The tokenizer folds case, so a word's case has an embedding of its own.
CASES = LOWER, CAPITALIZED, UPPER = range(3)
PADDING = 0
_PIECES_PER_WORD = 5
# Attention tells distances apart up to this many words either way.
REACH = 24
# Small enough for a batch's activations to stay in the processor's cache.
_BATCH_WORDS = 768
_LISTED_LOGIT = 10.0


def word_pieces(tokenizer: Tokenizer, words: list[str]) -> Indices:
    """A row for each word: its case, then the sub-words that add up to its embedding."""
    split, normalize = tokenizer.model.tokenize, tokenizer.normalizer.normalize_str
    rows = []
    for word in words:
        folded = word.lower() if word.isascii() else normalize(word.replace("’", "'"))
        rows.append([_case(word), *(piece.id for piece in split(folded))])
    return pad_pieces(rows, 1 + _PIECES_PER_WORD, PADDING)


def _case(word: str) -> int:
    if not word[0].isupper():
        return LOWER
    return UPPER if len(word) > 1 and word.isupper() else CAPITALIZED


def distance_classes(length: int) -> Indices:
    positions = np.arange(length)
    classes: Indices = np.clip(positions - positions[:, None], -REACH, REACH) + REACH
    return classes


def _listed_categories(words: Words, domain: Domain) -> Floats:
    """Logits for the category under which the vocabulary lists a word. Few labels give a term's
    category, and without this the network takes it from the rest of the sentence."""
    listed = seed_vocabulary(domain).index["aspect"]
    aspects = (listed.get((word_key(word),)) for word in words.distinct)
    names = np.array([aspect.category if aspect else "" for aspect in aspects])
    is_listed = names[:, None] == ASPECT_CATEGORIES[domain]
    logits: Floats = np.where(is_listed, _LISTED_LOGIT, 0).astype(np.float32)[words.ids]
    return logits


class StudentScorer:
    """Scores words with 8-bit arithmetic whose ranges were fixed in training, so that a
    sentence's scores do not depend on its batch."""

    def __init__(self, folder: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # Shapes change from one batch to the next.
        # The graph comes fused; the runtime's own fusion of the layer norms doubles the time.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            folder / NETWORK_FILE, options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._embeddings = load_file(folder / EMBEDDINGS_FILE)
        description = json.loads((folder / DESCRIPTION_FILE).read_text(encoding="utf-8"))
        self._categories: list[str] = description["categories"]
        self._domains: list[str] = description["domains"]

    def score(self, words: Words, domain: Domain) -> Scores[Floats]:
        vectors = self._embed(words.distinct)
        vectors += self._embeddings["domains"][self._domains.index(domain)]
        places = self._embeddings["places"]
        by_word = np.empty((len(words.ids), sum(word_output_widths(self._categories))), np.float32)
        by_sentence = np.empty(
            (len(words.leads), sum(sentence_output_widths(self._categories))), np.float32
        )
        for positions in words.equal_length_batches(_BATCH_WORDS):
            length = positions.shape[1]
            embedded = vectors[words.ids[positions]]
            embedded += places.take(range(length), axis=0, mode="clip")
            by_word[positions], by_sentence[words.sentence_of(positions[:, 0])] = self._session.run(
                None, {"embedded": embedded, "distances": distance_classes(length)}
            )
        scores = split_word_outputs(words, by_word, by_sentence, self._categories, domain)
        return replace(scores, category=scores.category + _listed_categories(words, domain))

    def _embed(self, words: list[str]) -> Floats:
        rounded, scales = self._embeddings["pieces"], self._embeddings["piece_scales"]
        cases, *columns = word_pieces(self._tokenizer, words).T
        vectors: Floats = self._embeddings["cases"][cases]
        for pieces in columns:
            used = np.flatnonzero(pieces != PADDING)
            vectors[used] += rounded[pieces[used]] * scales[pieces[used]]
        return vectors
