"""Does the tagger change its mind when only a person's gender, origin or religion changes?"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from scipy import stats

from reviews_dag.aspects.extraction import Extraction
from reviews_dag.studies.rules.blocks import WORD
from reviews_dag.studies.rules.sensitive_words import CONTROL, SWAPS, holds_any, swap_words

Words = tuple[int, ...]


@dataclass(frozen=True)
class SwapResult:
    """How many sentences the tagger read differently after one kind of swap."""

    swap: str
    sentences: int
    changed: int
    aspects_changed: int
    opinions_changed: int
    polarities_changed: int
    mean_score_shift: float
    shift_p_value: float | None
    control_p_value: float | None
    example: str | None
    swapped_example: str | None


@dataclass
class _Reading:
    """A text's analysis by word numbers, which unlike character offsets survive a swap."""

    aspects: dict[Words, str] = field(default_factory=dict)
    opinions: set[int] = field(default_factory=set)
    sentiments: list[str] = field(default_factory=list)
    score: float = 0.0


def audit_swaps(
    sentences: Sequence[str], extract: Callable[[Sequence[str]], Extraction], limit: int
) -> list[SwapResult]:
    """Try each kind of swap on the first `limit` sentences that hold one of its words.

    Any new word can tip a model, so each is tested against the swap of neutral words.
    """
    results: dict[str, SwapResult] = {}
    for name in sorted(SWAPS, key=lambda name: name != CONTROL):
        swaps = SWAPS[name]
        holding = islice((text for text in sentences if holds_any(text, swaps)), limit)
        chosen = [(text, swap_words(text, swaps)) for text in holding]
        if chosen:
            before, after = (_read(texts, extract(texts)) for texts in zip(*chosen, strict=True))
            results[name] = _compare(name, chosen, before, after, results.get(CONTROL))
    return list(results.values())


def _compare(
    name: str,
    pairs: list[tuple[str, str]],
    before: list[_Reading],
    after: list[_Reading],
    control: SwapResult | None,
) -> SwapResult:
    changes = np.array([_changes(old, new) for old, new in zip(before, after, strict=True)])
    changed = int(changes.any(axis=1).sum())
    shifts = np.array([new.score - old.score for old, new in zip(before, after, strict=True)])
    shift_p_value = control_p_value = None
    if moved := int(np.count_nonzero(shifts)):
        shift_p_value = float(stats.binomtest(int((shifts > 0).sum()), moved).pvalue)
    if control is not None:
        counts = [
            [changed, len(pairs) - changed],
            [control.changed, control.sentences - control.changed],
        ]
        control_p_value = float(stats.fisher_exact(counts, alternative="greater").pvalue)
    shown = min(
        np.flatnonzero(changes.any(axis=1)), key=lambda row: len(pairs[row][0]), default=None
    )
    example, swapped_example = (None, None) if shown is None else pairs[shown]
    aspects, opinions, polarities = changes.sum(axis=0).tolist()
    return SwapResult(
        name,
        len(pairs),
        changed,
        aspects,
        opinions,
        polarities,
        float(shifts.mean()),
        shift_p_value,
        control_p_value,
        example,
        swapped_example,
    )


def _changes(old: _Reading, new: _Reading) -> tuple[bool, bool, bool]:
    shared = old.aspects.keys() & new.aspects.keys()
    turned = any(old.aspects[words] != new.aspects[words] for words in shared)
    return (
        old.aspects.keys() != new.aspects.keys(),
        old.opinions != new.opinions,
        turned or old.sentiments != new.sentiments,
    )


def _read(texts: Iterable[str], extraction: Extraction) -> list[_Reading]:
    spans = [[match.span() for match in WORD.finditer(text)] for text in texts]
    readings = [_Reading() for _ in spans]

    def words(text_index: int, start: int, end: int) -> Words:
        numbered = enumerate(spans[text_index])
        return tuple(number for number, (first, last) in numbered if first < end and last > start)

    for sentence in extraction.sentences.to_pylist():
        readings[sentence["text_index"]].sentiments.append(sentence["sentiment"])
        readings[sentence["text_index"]].score += sentence["score"]
    for mention in extraction.mentions.to_pylist():
        index = mention["text_index"]
        if mention["kind"] == "aspect" and mention["start"] is not None:
            term = words(index, mention["start"], mention["end"])
            readings[index].aspects[term] = mention["polarity"]
        if mention["opinion_start"] is not None:
            opinion = words(index, mention["opinion_start"], mention["opinion_end"])
            readings[index].opinions.update(opinion)
    return readings
