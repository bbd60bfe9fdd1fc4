"""Turn scored pairs into links that are one-to-one between entities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reviews_dag.link.duplicates import contradict
from reviews_dag.link.model import Beliefs
from reviews_dag.link.pairing import TablePair
from reviews_dag.link.records import Floats, Rows

THRESHOLD = 0.5


@dataclass(frozen=True)
class Decisions:
    """A method's verdict on each candidate pair."""

    scores: Floats
    accepted: NDArray[np.bool_]
    twins: Rows  # where an accepted pair adds a copy to a link, the row that it copies; else -1


def one_to_one(first: Rows, second: Rows, merit: Floats, eligible: NDArray[np.bool_]) -> Rows:
    """The pairs kept when the eligible ones, best first, each claim their two rows."""
    chosen, open_pairs = [np.empty(0, np.int64)], np.flatnonzero(eligible)
    open_pairs = open_pairs[np.argsort(-merit[open_pairs], kind="stable")]
    claimed = np.zeros(second.max(initial=0) + 1, bool)
    while len(open_pairs):
        leading = open_pairs[_is_first(first[open_pairs]) & _is_first(second[open_pairs])]
        chosen.append(leading)
        claimed[first[leading]] = claimed[second[leading]] = True
        open_pairs = open_pairs[~claimed[first[open_pairs]] & ~claimed[second[open_pairs]]]
    return np.concatenate(chosen)


def strictly(first: Rows, second: Rows, scores: Floats, eligible: NDArray[np.bool_]) -> Decisions:
    """Accept eligible pairs one-to-one by score."""
    accepted = np.zeros(len(first), bool)
    accepted[one_to_one(first, second, scores, eligible)] = True
    return Decisions(scores, accepted, np.full(len(first), -1))


def with_copies(tables: TablePair, first: Rows, second: Rows, beliefs: Beliefs) -> Decisions:
    """Accept likely pairs one-to-one, then the free rows that are copies of a linked one."""
    likely = beliefs.matching > THRESHOLD
    links = one_to_one(first, second, beliefs.exclusive, likely)
    link_of = np.full(tables.size, -1)
    link_of[first[links]] = link_of[second[links]] = links

    extra = np.flatnonzero(likely & ((link_of[first] < 0) != (link_of[second] < 0)))
    extra = extra[np.argsort(-beliefs.matching[extra], kind="stable")]
    on_left = link_of[first[extra]] < 0
    free = np.where(on_left, first[extra], second[extra])
    link = np.maximum(link_of[first[extra]], link_of[second[extra]])
    twin = np.where(on_left, first[link], second[link])
    rival = np.empty(len(extra), bool)
    rival[on_left] = contradict(tables.left, free[on_left], twin[on_left])
    shift = tables.left_size
    rival[~on_left] = contradict(tables.right, free[~on_left] - shift, twin[~on_left] - shift)

    # Two branches that fit equally well are no copies: neither may count on the other being one.
    scores = beliefs.matching.copy()
    contested = np.concatenate([extra[rival], link[rival]])
    scores[contested] = beliefs.exclusive[contested]
    is_copy = (scores[link] > THRESHOLD) & ~rival & _is_first(free)
    accepted, twins = np.zeros(len(first), bool), np.full(len(first), -1)
    accepted[links] = scores[links] > THRESHOLD
    accepted[extra[is_copy]] = True
    twins[extra[is_copy]] = twin[is_copy]
    return Decisions(np.where(accepted, scores, beliefs.exclusive), accepted, twins)


def _is_first(values: Rows) -> NDArray[np.bool_]:
    marks = np.zeros(len(values), bool)
    marks[np.unique(values, return_index=True)[1]] = True
    return marks
