"""The four set-ups of rules, each selected in both ways and scored against the tagger."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviews_dag.studies.rules.blocks import Blocks
from reviews_dag.studies.rules.patterns import Condition, Integers, Mask, Patterns
from reviews_dag.studies.rules.selection import (
    RuleSet,
    f1_score,
    select_as_published,
    select_by_gain,
    select_with_exceptions,
)

_TRAINING_SHARE = 0.65
_VALIDATION_SHARE = 0.15
_TAG_KINDS = {"words": ("word",), "blocks": ("pos", "synset")}


@dataclass(frozen=True)
class Rule:
    """A rule with what it does on the sentences that it was learned from."""

    condition: Condition
    marks: bool
    precision: float
    tokens_decided: int
    example_token: int


@dataclass(frozen=True)
class Reconstruction:
    """The rules for one target and set-up, most precise first, with their scores on the test."""

    target: str
    setup: str
    selection: str
    rules: list[Rule]
    fidelity: float
    precision: float
    recall: float

    @property
    def argument_values(self) -> int:
        """The number of distinct tags and relations that the rules use."""
        return len({part for rule in self.rules for part in rule.condition if part})


def tokens_in_spans(tokens: pa.Table, sentence: Integers, start: Integers, end: Integers) -> Mask:
    """The tokens that overlap any of the character spans."""
    stride = 1 << 32
    base = tokens["sentence"].to_numpy() * stride
    first = np.searchsorted(base + tokens["end"].to_numpy(), sentence * stride + start, "right")
    last = np.searchsorted(base + tokens["start"].to_numpy(), sentence * stride + end, "left")
    opened = np.bincount(first, minlength=len(base) + 1) - np.bincount(
        last, minlength=len(base) + 1
    )
    return np.cumsum(opened)[:-1] > 0


def reconstruct(blocks: Blocks, targets: Mapping[str, Mask], seed: int) -> Iterator[Reconstruction]:
    """Learn rules for each target's marked tokens, on a 65/15/20 split of the sentences.

    The set-ups with building blocks are left out if the tokens have no parts of speech.
    """
    sentence = blocks.tokens["sentence"].to_numpy()
    count = int(sentence.max()) + 1
    place = np.random.default_rng(seed).permutation(count)[sentence] / count
    training, seen = place < _TRAINING_SHARE, place < _TRAINING_SHARE + _VALIDATION_SHARE
    for vocabulary, kinds in _TAG_KINDS.items():
        if blocks.tokens[kinds[0]].null_count:
            continue
        patterns = Patterns(blocks, kinds)
        for target, marked in targets.items():
            for length, relational in (("L1", False), ("L2", True)):
                candidates = patterns.frequent(marked & seen, relational=relational)
                published = select_as_published(candidates, marked, training, seen & ~training)
                if relational:
                    budget = len(published) // 2
                    default = select_with_exceptions(patterns, candidates, marked, seen, budget)
                else:
                    default = select_by_gain(candidates, marked, seen)
                for selection, rules in (("published", published), ("default", default)):
                    predicted, wanted = rules.predict()[~seen], marked[~seen]
                    hits = int((predicted & wanted).sum())
                    yield Reconstruction(
                        target,
                        f"{length} {vocabulary}",
                        selection,
                        _describe(rules, patterns, marked, seen),
                        f1_score(predicted, wanted),
                        precision=hits / max(int(predicted.sum()), 1),
                        recall=hits / max(int(wanted.sum()), 1),
                    )


def _describe(rules: RuleSet, patterns: Patterns, marked: Mask, seen: Mask) -> list[Rule]:
    deciding = rules.deciding_rules()
    described = []
    for index, key in enumerate(rules.matches.keys):
        tokens = rules.matches.of(index)
        tokens = tokens[seen[tokens]]
        right, own = marked[tokens] == rules.marks[index], deciding[tokens] == index
        described.append(
            Rule(
                patterns.condition(key),
                bool(rules.marks[index]),
                float(rules.precisions[index]),
                tokens_decided=int(own.sum()),
                example_token=int(tokens[np.argmax(2 * right + own)]),
            )
        )
    return described
