"""A Hugging Face encoder with tagging heads: the teacher, and the model that users fine-tune."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from reviews_dag.aspects.categories import ASPECT_CATEGORIES
from reviews_dag.aspects.neural.scores import (
    Floats,
    Scores,
    pairing_turns,
    sentence_output_widths,
    split_outputs,
    split_word_outputs,
    word_output_widths,
)
from reviews_dag.aspects.neural.student import DESCRIPTION_FILE
from reviews_dag.aspects.neural.words import Indices, Words, pad_pieces, split_words
from reviews_dag.aspects.training.labels import LabelledSentence
from reviews_dag.aspects.training.optimizing import (
    best_device,
    minimize,
    mixed_precision,
    similar_length_batches,
    to_device,
)
from reviews_dag.aspects.training.targets import Targets
from reviews_dag.domains import DOMAINS, Domain
from reviews_dag.errors import UserError

# The heads read a narrow state, which the student learns to match and which is cheap to keep.
STATE_WIDTH = 256
_HEADS_FILE = "heads.safetensors"
_PIECES_PER_WORD = 6
_MOST_PIECES = 500
_NO_PIECE = -1


@dataclass(frozen=True)
class Description:
    """`untaught` names the fields of `Scores` that had no labels to learn from."""

    conventions: list[str]
    served_conventions: dict[Domain, str]
    untaught: list[str] = field(default_factory=list)
    categories: list[str] = field(
        default_factory=lambda: sorted(set(chain.from_iterable(ASPECT_CATEGORIES.values())))
    )


class Heads(nn.Module):
    def __init__(self, encoder_width: int, embedding_width: int, description: Description) -> None:
        super().__init__()
        self.categories = description.categories
        # Added to every input embedding, to say where a sentence is from and whose labels to give.
        self.domains = nn.Parameter(torch.zeros(len(DOMAINS), embedding_width))
        self.conventions = nn.Parameter(torch.zeros(len(description.conventions), embedding_width))
        self.state = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear(encoder_width, STATE_WIDTH),
            nn.LayerNorm(STATE_WIDTH, elementwise_affine=False),
        )
        self.by_word = nn.Linear(STATE_WIDTH, sum(word_output_widths(self.categories)))
        self.by_sentence = nn.Linear(STATE_WIDTH, sum(sentence_output_widths(self.categories)))
        for head in (self.by_word, self.by_sentence):
            nn.init.normal_(head.weight, std=0.01)

    def forward(self, states: Tensor) -> Scores[Tensor]:
        turns = to_device(pairing_turns(states.shape[1]), states.device)
        by_word, by_sentence = self.by_word(states), self.by_sentence(states[:, 0])
        return split_outputs(by_word, by_sentence, turns, self.categories)


class EncoderTagger(nn.Module):
    def __init__(self, encoder: str | Path, description: Description) -> None:
        super().__init__()
        self.description = description
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(encoder)
            self.encoder = AutoModel.from_pretrained(
                encoder, dtype=torch.float32, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            raise UserError(f"cannot load the encoder {encoder}: {error}") from None
        if self.encoder.config.is_encoder_decoder or self.tokenizer.cls_token_id is None:
            raise UserError(f"{encoder} is not a BERT-like encoder with a classification token")
        embedding_width = self.encoder.get_input_embeddings().embedding_dim
        self.heads = Heads(self.encoder.config.hidden_size, embedding_width, description)
        self.device = best_device()
        # In floating point, neighbours in a batch sway close calls. Only a GPU needs batches.
        self.scoring_batch_words = 1 if self.device.type == "cpu" else 4096
        self.to(self.device).eval()

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_model(self.heads, str(folder / _HEADS_FILE))
        (folder / DESCRIPTION_FILE).write_text(json.dumps(asdict(self.description)))

    @classmethod
    def load(cls, folder: Path) -> "EncoderTagger":
        tagger = cls(folder, Description(**json.loads((folder / DESCRIPTION_FILE).read_text())))
        load_model(tagger.heads, folder / _HEADS_FILE)
        return tagger

    def pieces(self, words: Sequence[str]) -> Indices:
        """Each word's sub-words, spaced as in ordinary prose however the text was spaced."""
        spaced = [f" {word}" if word[0].isalnum() else word.replace("’", "'") for word in words]
        encoded = self.tokenizer(spaced, add_special_tokens=False)["input_ids"]
        unknown = [self.tokenizer.unk_token_id]
        return pad_pieces([ids or unknown for ids in encoded], _PIECES_PER_WORD, _NO_PIECE)

    def forward(self, pieces: Indices, domains: Indices, conventions: Indices) -> Tensor:
        """A state for each word of `pieces[sentence, word, piece]`, read at its first piece."""
        pieces = pieces.copy()
        pieces[:, 0] = _NO_PIECE
        pieces[:, 0, 0] = self.tokenizer.cls_token_id
        present = pieces != _NO_PIECE
        counts = present.sum(axis=2)
        totals = counts.sum(axis=1)
        ids = np.full((len(pieces), totals.max() + 1), self.tokenizer.pad_token_id)
        columns = np.arange(ids.shape[1])
        ids[columns < totals[:, None]] = pieces[present]
        ids[columns == totals[:, None]] = self.tokenizer.sep_token_id
        # Sentences are short enough that only a run of symbols can pass the encoder's limit.
        width = min(ids.shape[1], _MOST_PIECES, self.tokenizer.model_max_length)
        firsts = np.minimum(np.cumsum(counts, axis=1) - counts, width - 1)

        def tensor(array: Indices) -> Tensor:
            return to_device(array, self.device)

        markers = self.heads.domains[tensor(domains)] + self.heads.conventions[tensor(conventions)]
        embedded = self.encoder.get_input_embeddings()(tensor(ids[:, :width])) + markers[:, None]
        mask = tensor((columns[:width] <= totals[:, None]).astype(np.int64))
        with mixed_precision(self.device):
            hidden = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
            states: Tensor = self.heads.state(hidden.take_along_dim(tensor(firsts)[..., None], 1))
        return states.float()

    def fit(
        self,
        sentences: Sequence[LabelledSentence],
        steps: int,
        batch_size: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        words = split_words([sentence.text for sentence in sentences])
        targets = Targets(sentences, words, self.description.categories)
        pieces = self.pieces(words.distinct)
        domains = np.array([DOMAINS.index(sentence.domain) for sentence in sentences])
        conventions = np.array(
            [self.description.conventions.index(s.convention) for s in sentences]
        )
        lengths = words.lengths

        def losses() -> Iterator[Tensor]:
            for rows in similar_length_batches(lengths, batch_size, np.random.default_rng(seed)):
                offsets = np.arange(lengths[rows].max())
                batch = pieces[words.ids.take(words.leads[rows, None] + offsets, mode="clip")]
                batch[offsets >= lengths[rows, None]] = _NO_PIECE
                scores = self.heads(self(batch, domains[rows], conventions[rows]))
                yield targets.loss(scores, rows) / len(rows)

        # Left as they are, words that the labels lack stay comparable with those they have.
        self.encoder.get_input_embeddings().requires_grad_(False)
        groups = [
            {"params": self.encoder.parameters(), "lr": learning_rate},
            {"params": self.heads.parameters(), "lr": 8 * learning_rate},
        ]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        minimize(losses(), self, optimizer, steps, "fine-tuning")

    @torch.no_grad()
    def states(
        self, words: Words, domains: Indices, batch_words: int
    ) -> Iterator[tuple[Indices, Tensor]]:
        """Word positions and their states, under the convention that each domain serves."""
        description = self.description
        served = [description.conventions.index(description.served_conventions[d]) for d in DOMAINS]
        pieces = self.pieces(words.distinct)
        piece_counts = np.add.reduceat((pieces != _NO_PIECE).sum(axis=1)[words.ids], words.leads)
        for positions in words.equal_length_batches(batch_words, np.argsort(piece_counts)):
            batch_domains = domains[words.sentence_of(positions[:, 0])]
            conventions = np.take(served, batch_domains)
            yield positions, self(pieces[words.ids[positions]], batch_domains, conventions)

    @torch.no_grad()
    def score(self, words: Words, domain: Domain) -> Scores[Floats]:
        states = torch.empty(len(words.ids), STATE_WIDTH, device=self.device)
        domains = np.full(len(words.leads), DOMAINS.index(domain))
        for positions, batch in self.states(words, domains, self.scoring_batch_words):
            states[to_device(positions, self.device)] = batch
        by_word = self.heads.by_word(states).cpu().numpy()
        by_sentence = self.heads.by_sentence(states[torch.from_numpy(words.leads)]).cpu().numpy()
        return split_word_outputs(words, by_word, by_sentence, self.description.categories, domain)
