"""Writes unlabelled sentences for the teacher to label, where real reviews are scarce.

A small language model is tuned on the training sentences and then continues them. What it
writes need not be true: it only has to show the student the words of laptops and of films.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

from reviews_dag.aspects.training.optimizing import best_device, minimize, mixed_precision
from reviews_dag.aspects.training.recipes import WriterRecipe
from reviews_dag.domains import Domain
from reviews_dag.progress import track

_HEADING_TOKENS = 3
_WINDOW_TOKENS = 96
_PROMPT_TOKENS = 8
_NEW_TOKENS = 72
_TRAINING_BATCH = 32


def write_sentences(
    recipe: WriterRecipe, examples: Mapping[Domain, Sequence[str]], seed: int
) -> dict[Domain, list[str]]:
    """About three sentences for each passage asked for."""
    device = best_device()
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    tokenizer = AutoTokenizer.from_pretrained(recipe.model)
    model: Any = AutoModelForCausalLM.from_pretrained(recipe.model, dtype=torch.float32)
    model.to(device)
    streams = {
        domain: np.concatenate(tokenizer([f"{text}\n" for text in examples[domain]])["input_ids"])
        for domain in recipe.passages
    }

    def windows(domain: Domain, count: int, width: int) -> Tensor:
        heading = tokenizer(f"Reviews of {domain}")["input_ids"][-_HEADING_TOKENS:]
        starts = random.integers(len(streams[domain]), size=(count, 1))
        body = streams[domain].take(starts + np.arange(width), mode="wrap")
        return torch.from_numpy(np.hstack([np.tile(heading, (count, 1)), body])).to(device)

    def losses() -> Iterator[Tensor]:
        # Scarce domains come up more often than their share, but not so often as to be memorized.
        weights = np.array([len(stream) for stream in streams.values()]) ** 0.7
        while True:
            counts = random.multinomial(_TRAINING_BATCH, weights / weights.sum())
            ids = torch.cat(
                [windows(*pair, _WINDOW_TOKENS) for pair in zip(streams, counts, strict=True)]
            )
            with mixed_precision(device):
                loss = model(ids, labels=ids).loss
            yield loss

    optimizer = torch.optim.AdamW(model.parameters(), lr=8e-5, fused=True)
    minimize(losses(), model, optimizer, recipe.steps, "tuning the writer")

    on_gpu = device.type == "cuda"
    model.to(torch.bfloat16 if on_gpu else torch.float32)
    batch_size = 4096 if on_gpu else 32
    written: dict[Domain, list[str]] = {}
    for domain, count in recipe.passages.items():
        lines: list[str] = []
        for done in track(range(0, count, batch_size), f"writing about {domain}"):
            prompts = windows(domain, min(batch_size, count - done), _PROMPT_TOKENS)
            continued = model.generate(
                prompts,
                attention_mask=torch.ones_like(prompts),
                do_sample=True,
                top_k=0,
                temperature=0.95,
                max_new_tokens=_NEW_TOKENS,
                pad_token_id=tokenizer.eos_token_id,
            )
            for passage in tokenizer.batch_decode(continued.tolist(), skip_special_tokens=True):
                lines += passage.split("\n")[1:-1]  # The first and the last are cut off.
        written[domain] = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    return written
