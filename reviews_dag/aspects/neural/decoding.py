"""From a network's scores to aspect mentions, with no loop over sentences."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviews_dag.aspects.neural.scores import BEGIN, INSIDE, OUTSIDE, Floats, Scores
from reviews_dag.aspects.neural.words import Indices, Words

NONE = -1

_NEGATION_ENDINGS = frozenset(("'t", "’t"))
# A term cannot begin or end with one of these.
_LINKS = frozenset(("of", "with", "and", "or", "the", "for", "-", "/", ",", "&"))
_ARTICLES = frozenset(("a", "an"))
# These alone are no opinion.
_FILLERS = _LINKS | {"a", "to", "my", "you", "am", "is", "have", "'m", "'s", "would", "really"}


class Spans(NamedTuple):
    """Runs of words, as the positions of their first and last words."""

    first: Indices
    last: Indices

    def pick(self, rows: Indices) -> "Spans":
        """The given spans; a row of `NONE` gives a span of `NONE`."""
        return Spans(np.append(self.first, NONE)[rows], np.append(self.last, NONE)[rows])

    def average(self, by_word: Floats) -> Floats:
        sizes = self.last - self.first + 1
        _, positions = _expand(self.first, sizes)
        totals = np.add.reduceat(by_word[positions], np.cumsum(sizes) - sizes)
        return (totals / sizes[:, None]).astype(np.float32)


class Mentions(NamedTuple):
    sentence: Indices
    term: Spans
    opinion: Spans
    category: NDArray[np.object_]
    polarity: Indices


def probabilities(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def decode_aspects(words: Words, scores: Scores[Floats]) -> list[Mentions]:
    """The explicit mentions, a row for each term and opinion on it, then the implicit ones."""
    terms, opinions = _terms(words, scores.term), _opinions(words, scores.opinion)
    sentence = words.sentence_of(terms.first)
    # A term's category should be one that the sentence as a whole is judged to discuss.
    log_discussed = -np.logaddexp(0, -scores.discussed[sentence])
    category = (terms.average(scores.category) + log_discussed).argmax(axis=1)
    polarity = terms.average(scores.polarity).argmax(axis=1)

    paired, opinion = _pair(words, scores, terms, opinions)
    alone = np.setdiff1d(np.arange(len(sentence)), paired)
    rows = np.concatenate([paired, alone])
    explicit = Mentions(
        sentence[rows],
        terms.pick(rows),
        opinions.pick(np.concatenate([opinion, np.full(len(alone), NONE)])),
        np.array(scores.categories, object)[category[rows]],
        polarity[rows],
    )
    unnamed = scores.discussed > 0
    unnamed[sentence, category] = False
    spare_opinions = opinions.pick(np.setdiff1d(np.arange(len(opinions.first)), opinion))
    return [explicit, _implicit(words, scores, unnamed, spare_opinions)]


def _implicit(
    words: Words, scores: Scores[Floats], unnamed: NDArray[np.bool_], opinions: Spans
) -> Mentions:
    """Categories that a sentence discusses without naming a term for them."""
    sentence, category = np.nonzero(unnamed)
    polarities = scores.category_polarity.reshape(*unnamed.shape, 3)
    polarity = polarities[sentence, category].argmax(axis=1)

    leads = words.leads[sentence]
    target, opinion = _pair(words, scores, Spans(leads, leads), opinions)
    agrees = opinions.average(scores.polarity).argmax(axis=1)[opinion] == polarity[target]
    # With two unnamed categories, nothing says which of them an opinion is about.
    certain = agrees & (unnamed.sum(axis=1)[sentence[target]] == 1)
    targets, earliest = np.unique(target[certain], return_index=True)
    nothing = np.full(len(sentence), NONE)
    chosen = nothing.copy()
    chosen[targets] = opinion[certain][earliest]
    names = np.array(scores.categories, object)[category]
    return Mentions(sentence, Spans(nothing, nothing), opinions.pick(chosen), names, polarity)


def _terms(words: Words, tags: Floats) -> Spans:
    tagged, continues = _tagged(words, tags)
    is_link = words.among(_LINKS)
    # "with a" links, and "vitamin A" does not.
    is_link |= np.roll(is_link, 1) & words.among(_ARTICLES)
    while (loose := tagged & is_link & ~(continues & np.roll(continues, -1))).any():
        tagged &= ~loose
        continues &= tagged & np.roll(tagged, 1)
    return _spans(tagged, continues)


def _opinions(words: Words, tags: Floats) -> Spans:
    tagged, continues = _tagged(words, tags)
    # "won" and "'t" are two words here, but neither is an opinion without the other.
    endings = np.flatnonzero(words.among(_NEGATION_ENDINGS))
    endings = endings[tagged[endings] | tagged[endings - 1]]
    tagged[endings] = tagged[endings - 1] = continues[endings] = True
    tagged[words.leads] = False
    spans = _spans(tagged, continues)
    content_so_far = np.cumsum(~words.among(_FILLERS))
    return spans.pick(np.flatnonzero(content_so_far[spans.last] > content_so_far[spans.first - 1]))


def _tagged(words: Words, tags: Floats) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each word is in a span, and whether it continues that of the word before."""
    tagged = np.logaddexp(tags[:, BEGIN], tags[:, INSIDE]) > tags[:, OUTSIDE]
    tagged[words.leads] = False
    return tagged, tagged & np.roll(tagged, 1) & (tags[:, INSIDE] > tags[:, BEGIN])


def _spans(tagged: NDArray[np.bool_], continues: NDArray[np.bool_]) -> Spans:
    continues = continues & tagged & np.roll(tagged, 1)
    return Spans(
        np.flatnonzero(tagged & ~continues), np.flatnonzero(tagged & ~np.roll(continues, -1))
    )


def _pair(
    words: Words, scores: Scores[Floats], targets: Spans, opinions: Spans
) -> tuple[Indices, Indices]:
    """The rows of each target and of each opinion on it, ordered by target and then opinion."""
    sentence = words.sentence_of(targets.first)
    earliest = np.searchsorted(opinions.first, words.bounds[sentence])
    counts = np.searchsorted(opinions.first, words.bounds[sentence + 1]) - earliest
    target, opinion = _expand(earliest, counts)
    products = (
        targets.average(scores.as_target)[target] * opinions.average(scores.as_opinion)[opinion]
    )
    belongs = products.sum(axis=1) > 0
    return target[belongs], opinion[belongs]


def _expand(starts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """For each member of the given ranges: the range that it is in, and its value."""
    owner = np.repeat(np.arange(len(starts)), counts)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(counts) - counts))[owner]
