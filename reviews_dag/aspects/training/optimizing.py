"""The training loop that the teacher, the student and the sentence writer share."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from reviews_dag.aspects.neural.words import Indices
from reviews_dag.progress import say, track

_WARM_UP_SHARE = 0.06
_STEPS_PER_REPORT = 500


def to_device(array: NDArray[np.number], device: torch.device) -> Tensor:
    return torch.from_numpy(array).to(device, non_blocking=device.type == "cuda")


def best_device() -> torch.device:
    # cuDNN plans attention anew for each shape, and nearly every batch here has its own.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """Computes in bfloat16 where the hardware has it, and in float32 elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast("cuda", torch.bfloat16, enabled=native)
    native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=native)


def similar_length_batches(
    lengths: Indices, size: int, random: np.random.Generator
) -> Iterator[Indices]:
    """Rows in random batches that need little padding, epoch after epoch without end."""
    while True:
        order = np.argsort(lengths * random.uniform(0.7, 1.3, len(lengths)))
        for start in random.permutation(range(0, len(order), size)):
            yield order[start : start + size]


def minimize(
    losses: Iterable[Tensor],
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    steps: int,
    label: str,
) -> None:
    """Takes a step for each loss, at a learning rate that warms up and then falls to zero."""
    warm_up = max(1.0, _WARM_UP_SHARE * steps)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warm_up, 1) * (1 - step / steps)
    )
    parameters = list(network.parameters())
    recent = []
    network.train()
    for step, loss in enumerate(track(islice(losses, steps), label, steps), start=1):
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        recent.append(loss.detach())
        if len(recent) == _STEPS_PER_REPORT or step == steps:
            say(f"  {label}: loss {torch.stack(recent).mean():.3f} at step {step} of {steps}")
            recent = []
    network.eval()
