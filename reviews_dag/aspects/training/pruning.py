"""Removes the attention heads and neurons whose loss would matter least."""

import torch
from torch import Tensor, nn

from reviews_dag.aspects.training.student_network import Block

# Eight-bit kernels work on this many columns at a time.
_NEURON_GROUP = 32


class Importance:
    """Adds up, while training goes on, how much the loss depends on each input of a layer."""

    def __init__(self, layer: nn.Linear) -> None:
        self.total = torch.zeros(layer.weight.shape[1], device=layer.weight.device)
        layer.weight.register_post_accumulate_grad_hook(self._add)  # type: ignore[no-untyped-call]

    def _add(self, weight: Tensor) -> None:
        assert weight.grad is not None
        self.total += (weight.detach() * weight.grad).sum(dim=0).abs()


class Pruner:
    """Watches a round of training, and then prunes once."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._channels = [Importance(block.merge) for block in blocks]
        self._neurons = [Importance(block.narrow) for block in blocks]

    def prune(self, heads: int, neurons: int) -> None:
        """Leaves about this many in all; layers compete for them, and each keeps some."""
        by_head = [
            channels.total.view(-1, block.head_width).sum(dim=1)
            for block, channels in zip(self._blocks, self._channels, strict=True)
        ]
        kept_heads = _best(by_head, heads, 1)
        kept_neurons = _best([layer.total for layer in self._neurons], neurons, _NEURON_GROUP)
        for block, *kept in zip(self._blocks, kept_heads, kept_neurons, strict=True):
            block.keep(*kept)


def _best(importances: list[Tensor], count: int, group: int) -> list[Tensor]:
    # Gradients differ in size from layer to layer for reasons other than importance.
    scaled = [layer / layer.norm().sqrt() for layer in importances]
    least = torch.cat(scaled).sort(descending=True).values[:count].min()
    sizes = [group * max(1, round(int((layer >= least).sum()) / group)) for layer in scaled]
    return [layer.topk(size).indices for layer, size in zip(scaled, sizes, strict=True)]
