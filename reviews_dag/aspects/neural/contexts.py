"""Context terms. No labels exist for them, so they come from the domain's vocabulary and take
the polarity that the network gives to their words."""

import numpy as np

from reviews_dag.aspects.neural.decoding import NONE, Mentions, Spans
from reviews_dag.aspects.neural.scores import INSIDE, Floats, Scores
from reviews_dag.aspects.neural.words import Words
from reviews_dag.aspects.terms import word_key
from reviews_dag.aspects.vocabulary import Vocabulary

# Passed over, so that "gluten-free" and "Mother's Day" match their plain spellings.
_JOINERS = frozenset(("-", "'s", "’s"))


class ContextMatcher:
    """Walks a trie of the terms from every word at once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        terms = vocabulary.index["context"]
        keys = sorted({key for term in terms for key in term})
        self._columns = {key: column for column, key in enumerate(keys, start=1)}
        prefixes = sorted({term[:size] for term in terms for size in range(len(term) + 1)})
        states = {prefix: state for state, prefix in enumerate(prefixes)}
        self._next_state = np.full((len(states), len(keys) + 1), NONE)
        for prefix in prefixes[1:]:
            self._next_state[states[prefix[:-1]], self._columns[prefix[-1]]] = states[prefix]
        self._is_term = np.array([prefix in terms for prefix in prefixes])
        self._categories = np.array(
            [terms[prefix].category if prefix in terms else None for prefix in prefixes], object
        )

    def __call__(self, words: Words, scores: Scores[Floats]) -> Mentions:
        positions = np.flatnonzero(~words.among(_JOINERS))
        columns = np.array([self._columns.get(word_key(word), 0) for word in words.distinct])
        sequence = np.append(columns[words.ids[positions]], 0)

        sizes, final_states = np.zeros((2, len(positions)), np.int64)
        starts, states, size = np.arange(len(positions)), np.zeros_like(positions), 0
        while len(starts):
            states = self._next_state[states, sequence[starts + size]]
            starts, states, size = starts[states != NONE], states[states != NONE], size + 1
            ended = self._is_term[states]
            sizes[starts[ended]], final_states[starts[ended]] = size, states[ended]

        starts = np.flatnonzero(sizes)
        first, last = positions[starts], positions[starts + sizes[starts] - 1]
        overlaps = first <= np.maximum.accumulate(np.append(NONE, last))[:-1]
        # Part of a longer aspect term is no context: "summer rolls", "kids menu".
        continues_term = np.append(scores.term.argmax(axis=1) == INSIDE, False)
        keep = ~(overlaps | continues_term[first] | continues_term[last + 1])
        spans = Spans(first[keep], last[keep])
        nothing = np.full(keep.sum(), NONE)
        return Mentions(
            words.sentence_of(spans.first),
            spans,
            Spans(nothing, nothing),
            self._categories[final_states[starts[keep]]],
            spans.average(scores.polarity).argmax(axis=1),
        )
