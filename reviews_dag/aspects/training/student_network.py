"""The student: a narrow transformer over whole words, which predicts the teacher's states."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from reviews_dag.aspects.neural.student import PADDING, REACH, distance_classes
from reviews_dag.aspects.training.encoder import STATE_WIDTH
from reviews_dag.aspects.training.optimizing import to_device
from reviews_dag.domains import DOMAINS

WIDTH = STATE_WIDTH
ATTENTION_HEADS = 4
_LAYERS = 5
_FEED_FORWARD_WIDTH = 512
_PLACES = 64


def _normalized(states: Tensor) -> Tensor:
    return functional.layer_norm(states, (WIDTH,))


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attend = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.widen = nn.Linear(WIDTH, _FEED_FORWARD_WIDTH)
        self.narrow = nn.Linear(_FEED_FORWARD_WIDTH, WIDTH)
        # Heads start out looking at the word before, the word after, the clause and the sentence.
        distances = torch.arange(-REACH, REACH + 1)
        focus = torch.tensor([[-1], [1], [0], [0]])
        sharpness = torch.tensor([[1.5], [1.5], [0.3], [0.03]])
        self.distance_bias = nn.Parameter((-sharpness * (distances - focus).abs()).clamp(min=-6))

    def forward(self, states: Tensor, distances: Tensor) -> Tensor:
        projected = self.attend(_normalized(states)).unflatten(-1, (3, ATTENTION_HEADS, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        bias = (distances @ self.distance_bias.T).permute(2, 0, 1).contiguous()
        attended = functional.scaled_dot_product_attention(query, key, value, bias[None])
        states = states + self.merge(attended.transpose(1, 2).flatten(2))
        output: Tensor = states + self.narrow(self.widen(_normalized(states)).relu())
        return output


class StudentNetwork(nn.Module):
    def __init__(self, piece_vectors: Tensor) -> None:
        super().__init__()
        self.pieces = nn.Parameter(piece_vectors)
        self.places = nn.Parameter(0.1 * torch.randn(_PLACES, WIDTH))
        self.domains = nn.Parameter(0.1 * torch.randn(len(DOMAINS), WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(_LAYERS))
        self.state = nn.Linear(WIDTH, STATE_WIDTH)

    def forward(self, pieces: Tensor, domains: Tensor) -> Tensor:
        """A state for each word of `pieces[sentence, word, piece]`."""
        length = pieces.shape[1]
        summed = functional.embedding_bag(
            pieces.flatten(0, 1), self.pieces, mode="sum", padding_idx=PADDING
        )
        places = torch.arange(length, device=pieces.device).clamp(max=_PLACES - 1)
        states = summed.view(-1, length, WIDTH) + self.places[places]
        states = states + functional.embedding(domains, self.domains)[:, None]
        # One-hot, because a product's gradient is much cheaper than that of a look-up.
        classes = to_device(distance_classes(length), pieces.device)
        distances = functional.one_hot(classes, 2 * REACH + 1).float()
        for block in self.blocks:
            states = block(states, distances)
        output: Tensor = self.state(_normalized(states))
        return output.float()
