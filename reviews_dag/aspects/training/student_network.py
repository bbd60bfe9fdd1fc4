"""The student: a small pretrained BERT that reads whole words and can shed heads and neurons."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from reviews_dag.aspects.neural.student import CASES, PADDING, REACH, distance_classes
from reviews_dag.aspects.training.encoder import STATE_WIDTH
from reviews_dag.aspects.training.optimizing import to_device
from reviews_dag.domains import DOMAINS

_PLACES = 128


class Block(nn.Module):
    def __init__(self, layer: Any) -> None:
        """Takes over the weights of one of transformers' `BertLayer`s."""
        super().__init__()
        attention = layer.attention.self
        self.head_width: int = attention.attention_head_size
        self.query: nn.Linear = attention.query
        self.key: nn.Linear = attention.key
        self.value: nn.Linear = attention.value
        self.merge: nn.Linear = layer.attention.output.dense
        self.attention_norm: nn.LayerNorm = layer.attention.output.LayerNorm
        self.widen: nn.Linear = layer.intermediate.dense
        self.narrow: nn.Linear = layer.output.dense
        self.output_norm: nn.LayerNorm = layer.output.LayerNorm
        self.distance_bias = nn.Parameter(torch.zeros(attention.num_attention_heads, 2 * REACH + 1))
        # Pruning fades BERT's GELU into a ReLU, which costs nothing in 8-bit arithmetic.
        self.gelu_share = 1.0

    def forward(self, states: Tensor, distances: Tensor) -> Tensor:
        query, key, value = (
            layer(states).unflatten(-1, (-1, self.head_width)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        bias = (distances @ self.distance_bias.T).permute(2, 0, 1)
        weights = (query @ key.mT * self.head_width**-0.5 + bias).softmax(dim=-1)
        attended = (weights @ value).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.merge(attended))

        widened = self.widen(states)
        active = widened.relu()
        if self.gelu_share:
            active = active.lerp(functional.gelu(widened), self.gelu_share)
        output: Tensor = self.output_norm(states + self.narrow(active))
        return output

    def keep(self, heads: Tensor, neurons: Tensor) -> None:
        """Drops every head and neuron but those with these numbers."""
        within_head = torch.arange(self.head_width, device=heads.device)
        channels = (heads[:, None] * self.head_width + within_head).flatten()
        self.distance_bias = nn.Parameter(self.distance_bias[heads])
        for writers, reader, kept in (
            ((self.query, self.key, self.value), self.merge, channels),
            ((self.widen,), self.narrow, neurons),
        ):
            reader.weight = nn.Parameter(reader.weight[:, kept])
            for writer in writers:
                writer.weight = nn.Parameter(writer.weight[kept])
                writer.bias = nn.Parameter(writer.bias[kept])


class StudentNetwork(nn.Module):
    """Predicts the teacher's state for each word."""

    def __init__(self, bert: Any) -> None:
        super().__init__()
        embeddings = bert.embeddings
        self.width: int = bert.config.hidden_size
        self.pieces: nn.Parameter = embeddings.word_embeddings.weight
        self.places = nn.Parameter(
            embeddings.position_embeddings.weight[:_PLACES]
            + embeddings.token_type_embeddings.weight[0]
        )
        self.cases = nn.Parameter(torch.zeros(len(CASES), self.width))
        self.domains = nn.Parameter(torch.zeros(len(DOMAINS), self.width))
        self.input_norm: nn.LayerNorm = embeddings.LayerNorm
        self.blocks = [Block(layer) for layer in bert.encoder.layer]
        self._registered_blocks = nn.ModuleList(self.blocks)
        self.state = nn.Linear(self.width, STATE_WIDTH)

    def encode(self, pieces: Tensor, domains: Tensor) -> Tensor:
        """The last layer's output for `pieces[sentence, word]`, as `word_pieces` gives them."""
        length = pieces.shape[1]
        summed = functional.embedding_bag(
            pieces[..., 1:].flatten(0, 1), self.pieces, mode="sum", padding_idx=PADDING
        )
        places = torch.arange(length, device=pieces.device).clamp(max=_PLACES - 1)
        states: Tensor = self.input_norm(
            summed.view(-1, length, self.width)
            + self.places[places]
            + _look_up(self.cases, pieces[..., 0])
            + _look_up(self.domains, domains)[:, None]
        )
        classes = to_device(distance_classes(length), pieces.device)
        distances = functional.one_hot(classes, 2 * REACH + 1).float()
        for block in self.blocks:
            states = block(states, distances)
        return states

    def forward(self, pieces: Tensor, domains: Tensor) -> Tensor:
        states: Tensor = self.state(self.encode(pieces, domains))
        return states.float()


def _look_up(table: Tensor, rows: Tensor) -> Tensor:
    """As a product, whose gradient is far cheaper than that of indexing a tiny table."""
    return functional.one_hot(rows, len(table)).float() @ table
