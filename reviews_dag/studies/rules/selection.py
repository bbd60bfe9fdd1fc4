"""Choosing, from all frequent conditions, the rules that reproduce a tagger's marks."""

import heapq
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reviews_dag.studies.rules.patterns import MIN_SUPPORT, Mask, Matches, Patterns

# Precise rules go in first, so that a broad and vague one cannot crowd them out.
_PRECISION_STAGES = (0.8, 0.65, 0.5)
# Vaguer conditions gain nothing, and hold most of the matches.
_LEAST_PRECISION = 0.15
# Net tokens that a rule must put right. Relational conditions are so many that some gain a few
# tokens by chance alone.
_MIN_GAIN = 0.0
_MIN_RELATIONAL_GAIN = 2.5
# A rule is minor if it gains less than this share of the marked tokens.
_MINOR_SHARE = 1e-4


@dataclass(frozen=True)
class RuleSet:
    """Rules, most precise first. A token gets the verdict of the first one that it meets."""

    matches: Matches
    marks: Mask
    """Whether each rule marks its tokens or, as an exception, leaves them unmarked."""
    precisions: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.matches)

    def deciding_rules(self) -> NDArray[np.int64]:
        """For each token the rule that decides it, or the number of rules if it meets none."""
        deciding = np.full(self.matches.tokens.shape[1], len(self))
        for rule in reversed(range(len(self))):
            deciding[self.matches.of(rule)] = rule
        return deciding

    def predict(self) -> Mask:
        """The tokens that the rules mark."""
        return np.append(self.marks, False)[self.deciding_rules()]

    def take(self, rules: NDArray[np.int64]) -> "RuleSet":
        """Some of the rules."""
        return RuleSet(self.matches.take(rules), self.marks[rules], self.precisions[rules])


def f1_score(predicted: Mask, marked: Mask) -> float:
    """F1 of predicted against marked tokens; 0 if there are neither."""
    return 2 * int((predicted & marked).sum()) / max(int(predicted.sum() + marked.sum()), 1)


def select_as_published(
    candidates: Matches, marked: Mask, training: Mask, validation: Mask
) -> RuleSet:
    """Take rules by falling precision in training, and keep each that raises F1 on validation."""
    frequent = candidates.take(candidates.count(marked & training) >= MIN_SUPPORT)
    rules = _ranked(frequent, np.ones(len(frequent), dtype=bool), marked, training)
    tried = rules.matches.tokens[:, validation]
    wanted = marked[validation]
    covered = np.zeros(len(wanted), dtype=bool)
    hits, total, chosen = 0, int(wanted.sum()), []
    for rule in np.flatnonzero(tried @ wanted):
        tokens = tried.indices[tried.indptr[rule] : tried.indptr[rule + 1]]
        tokens = tokens[~covered[tokens]]
        new_hits = int(np.count_nonzero(wanted[tokens]))
        if (hits + new_hits) * total > hits * (total + len(tokens)):
            hits, total = hits + new_hits, total + len(tokens)
            covered[tokens] = True
            chosen.append(rule)
    return rules.take(np.array(chosen, dtype=np.int64))


def select_by_gain(candidates: Matches, marked: Mask, seen: Mask) -> RuleSet:
    """Take the rules that put most tokens right, and drop those that became idle.

    It needs no validation set, so `seen` may hold all tokens but the test's.
    """
    candidates = _promising(candidates, marked, seen)
    marks = np.ones(len(candidates), dtype=bool)
    search = _GainSearch(_ranked(candidates, marks, marked, seen), marked, seen)
    for precision in _PRECISION_STAGES:
        search.grow(precision)
    search.settle()
    return search.result()


def select_with_exceptions(
    patterns: Patterns, candidates: Matches, marked: Mask, seen: Mask, budget: int
) -> RuleSet:
    """`select_by_gain`, then exceptions to its rules. Minor rules go while over the budget."""
    candidates = _promising(candidates, marked, seen)
    chosen = select_by_gain(candidates, marked, seen)
    exceptions = patterns.frequent(chosen.predict() & ~marked & seen, relational=True)
    marks = np.arange(len(candidates) + len(exceptions)) < len(candidates)
    search = _GainSearch(_ranked(candidates.join(exceptions), marks, marked, seen), marked, seen)
    search.adopt(search.rules.marks & np.isin(search.rules.matches.keys, chosen.matches.keys))
    search.settle()
    search.shorten(budget)
    return search.result()


def _promising(candidates: Matches, marked: Mask, seen: Mask) -> Matches:
    hits = candidates.count(marked & seen)
    return candidates.take(hits >= _LEAST_PRECISION * candidates.count(seen))


def _ranked(matches: Matches, marks: Mask, marked: Mask, seen: Mask) -> RuleSet:
    support, hits = matches.count(seen), matches.count(marked & seen)
    precisions = np.where(marks, hits, support - hits) / support
    order = np.lexsort((matches.keys, -support, -precisions))
    return RuleSet(matches, marks, precisions).take(order)


class _GainSearch:
    """Greedy search over ranked rules, in which a lower number wins a conflict.

    F1 rises exactly when the precision of newly marked tokens is over half of F1, so a marked token
    is worth 1 minus that bar if the tagger marks it too, and minus the bar if not.
    """

    def __init__(self, rules: RuleSet, marked: Mask, seen: Mask) -> None:
        self.rules = rules
        self._marked = marked[seen]
        self._matches = Matches(
            rules.matches.keys, rules.matches.relational, rules.matches.tokens[:, seen]
        )
        self._min_gain = np.where(rules.matches.relational, _MIN_RELATIONAL_GAIN, _MIN_GAIN)
        self._verdicts = np.append(rules.marks, False)
        self.adopt(np.zeros(len(rules), dtype=bool))

    def result(self) -> RuleSet:
        return self.rules.take(np.flatnonzero(self._chosen))

    def adopt(self, chosen: Mask) -> None:
        self._chosen = chosen
        self._deciding = np.full(len(self._marked), len(self.rules))
        for rule in np.flatnonzero(chosen)[::-1]:
            self._deciding[self._matches.of(rule)] = rule

    def settle(self) -> None:
        for _ in range(3):
            bar = self._bar()
            self.grow(bar)
            self._prune(bar)

    def shorten(self, budget: int) -> None:
        for least in np.linspace(0, _MINOR_SHARE * self._marked.sum(), 20):
            if self._chosen.sum() > budget and least > _MIN_RELATIONAL_GAIN:
                self._min_gain[:] = least
                self._prune(self._bar())
                self.grow(self._bar())

    def grow(self, bar: float) -> None:
        worth = self._marked - bar
        predicted = self._verdicts[self._deciding]
        tokens, marks = self._matches.tokens, self.rules.marks
        hopes = np.where(marks, tokens @ (worth * ~predicted), tokens @ (-worth * predicted))
        hopeful = np.flatnonzero((hopes > self._min_gain) & ~self._chosen)
        # Gains mostly shrink as rules are added, so only the leader's is ever worked out again.
        queue = list(zip((-hopes[hopeful]).tolist(), hopeful.tolist(), strict=True))
        heapq.heapify(queue)
        while queue:
            rule = heapq.heappop(queue)[1]
            won = self._matches.of(rule)
            won = won[self._deciding[won] > rule]
            changed = won[self._verdicts[self._deciding[won]] != marks[rule]]
            gain = float(worth[changed].sum()) * (1 if marks[rule] else -1)
            if gain <= self._min_gain[rule]:
                continue
            if queue and gain < -queue[0][0]:
                heapq.heappush(queue, (-gain, rule))
            else:
                self._chosen[rule] = True
                self._deciding[won] = rule

    def _bar(self) -> float:
        return f1_score(self._verdicts[self._deciding], self._marked) / 2

    def _prune(self, bar: float) -> None:
        worth = self._marked - bar
        chosen = np.flatnonzero(self._chosen)
        rules_of_token = self._matches.tokens[chosen].T.tocsr()
        for rule in chosen.tolist():
            tokens = self._matches.of(rule)
            tokens = tokens[self._deciding[tokens] == rule]
            self._chosen[rule] = False
            met = rules_of_token[tokens].tocoo()
            active = self._chosen[chosen[met.col]]
            heirs = np.full(len(tokens), len(self.rules))
            np.minimum.at(heirs, met.row[active], chosen[met.col[active]])
            loss = worth[tokens] @ (int(self._verdicts[rule]) - self._verdicts[heirs].astype(int))
            if loss > self._min_gain[rule]:
                self._chosen[rule] = True
            else:
                self._deciding[tokens] = heirs
