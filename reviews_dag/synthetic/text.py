"""Review texts that say what their writers felt, with the place of every planted mention.

Each wording of a clause is spelled out once. A review is then a run of numbers (a lead-in, a
clause, an afterthought, a joint, and so on), and Arrow glues a whole batch together in one call.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.synthetic.columns import Indices
from reviews_dag.synthetic.phrasebook import Phrasebook, Topic, expand, is_plural
from reviews_dag.synthetic.tastes import Visits

_LEAD_INS = ("", "Honestly, ", "I have to say ", "Also, ", "To be fair, ", "For what it's worth, ")
_AFTERTHOUGHTS = ("", " as well", ", in my opinion", " this time", ", I must admit", " overall")
_JOINTS = (". ", "! ", ".\n\n", ".", ", and ", ", but ")
_STOP, _CHEER, _PARAGRAPH, _END, _AND, _BUT = range(len(_JOINTS))


@dataclass(frozen=True)
class Draft:
    """The clauses of a batch of reviews, in reading order."""

    writer: "Writer"
    review: Indices
    clause: Indices
    pieces: Indices  # a row a clause: lead-in, clause, afterthought, joint
    joint: Indices

    @cached_property
    def _first_clause(self) -> Indices:
        return np.concatenate([[0], np.flatnonzero(self.joint == _END) + 1])

    def texts(self) -> pa.Array:
        """One text a review."""
        words = self.writer.pieces.take(self.pieces.ravel())
        offsets = (self._first_clause * self.pieces.shape[1]).astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(offsets, words), "")

    def mentions(self) -> pa.Table:
        """The planted mentions; `review` is a row of the batch, offsets are into its text."""
        lengths = self.writer.piece_lengths[self.pieces]
        widths = lengths.sum(axis=1)
        begins = np.cumsum(widths) - widths
        first = self._first_clause[self.review]
        begins -= begins[first]
        closes = self.joint < _AND
        sentence: Indices = np.cumsum(closes) - closes
        opens = np.concatenate([[True], closes[:-1]])
        sentence_ends = (begins + widths - lengths[:, 3] + 1)[closes]

        kept = self.writer.is_mention[self.clause]
        found = self.writer.clauses.take(self.clause[kept])
        shift = (begins + lengths[:, 0])[kept]
        labels = ("kind", "term", "category", "polarity", "opinion", "aspect")
        offsets = {
            name: found[name].to_numpy() + shift
            for name in ("start", "end", "opinion_start", "opinion_end")
        } | {
            "sentence_index": (sentence - sentence[first])[kept],
            "sentence_start": begins[opens][sentence[kept]],
            "sentence_end": sentence_ends[sentence[kept]],
        }
        return pa.table(
            {"review": self.review[kept]}
            | {name: found[name] for name in labels}
            | {name: values.astype(np.int32) for name, values in offsets.items()}
        )


class Writer:
    """Writes reviews in the words of one phrasebook."""

    def __init__(self, phrasebook: Phrasebook) -> None:
        topics = [("aspect", topic) for topic in phrasebook.aspects]
        topics += [("context", topic) for topic in phrasebook.contexts]
        # Topic t has group 2t for blame and 2t + 1 for praise; the small talk follows.
        groups = [_clauses(*topic, pleased) for topic in topics for pleased in (False, True)]
        self._opening, self._aside = len(groups), len(groups) + 1
        verdicts = [phrasebook.verdicts[stars] for stars in range(1, 6)]
        for phrases in (phrasebook.openings, phrasebook.asides, *verdicts):
            groups.append([{"text": text} for text in expand(phrases)])
        self._sizes = np.array([len(group) for group in groups])
        self._firsts = np.cumsum(self._sizes) - self._sizes
        self._context_talk = np.array([topic.talk for topic in phrasebook.contexts])
        self._titles = [phrasebook.titles[stars].split("|") for stars in range(1, 6)]

        self.clauses = pa.Table.from_pylist([clause for group in groups for clause in group])
        self.is_mention = self.clauses["kind"].is_valid().to_numpy()
        texts = self.clauses["text"].to_pylist()
        capitalized = [text[0].upper() + text[1:] for text in texts]
        self.pieces = pa.array([*texts, *capitalized, *_LEAD_INS, *_AFTERTHOUGHTS, *_JOINTS])
        self.piece_lengths = pc.utf8_length(self.pieces).to_numpy().astype(np.int64)

    def titles(self, random: np.random.Generator, stars: Indices) -> pa.Array:
        """A headline that suits each rating."""
        each = len(self._titles[0])
        titles = pa.array([title for group in self._titles for title in group])
        return titles.take((stars - 1) * each + random.integers(each, size=len(stars)))

    def draft(self, random: np.random.Generator, visits: Visits, small_talk: float) -> Draft:
        """Chooses the wording of every review."""
        review, group = self._outline(random, visits, small_talk)
        count = len(review)
        clause = self._firsts[group] + random.integers(self._sizes[group])
        on_aspect = group < 2 * visits.mentioned.shape[1]
        praise = group % 2 == 1
        last = np.append(review[1:] != review[:-1], True)

        chance = random.random(count)
        joint = np.where(chance > 0.93, _PARAGRAPH, _STOP)
        joint[on_aspect & praise & (chance < 0.1)] = _CHEER
        runs_on = on_aspect & np.roll(on_aspect, -1) & ~last & (random.random(count) < 0.35)
        runs_on &= ~np.roll(runs_on, 1)
        joint[runs_on] = np.where(praise == np.roll(praise, -1), _AND, _BUT)[runs_on]
        joint[last] = _END

        def flourish(choices: int, allowed: Any) -> Indices:
            chosen = allowed & on_aspect & (random.random(count) < 0.15)
            return np.where(chosen, random.integers(1, choices, size=count), 0)

        continues = np.roll(runs_on, 1)
        lead_in = flourish(len(_LEAD_INS), ~continues & ~np.roll(last, 1))
        afterthought = flourish(len(_AFTERTHOUGHTS), ~runs_on & (lead_in == 0))
        bank = len(self.clauses)
        pieces = [
            2 * bank + lead_in,
            clause + bank * (~continues & (lead_in == 0)),
            2 * bank + len(_LEAD_INS) + afterthought,
            2 * bank + len(_LEAD_INS) + len(_AFTERTHOUGHTS) + joint,
        ]
        return Draft(self, review, clause, np.stack(pieces, axis=1), joint)

    def _outline(
        self, random: np.random.Generator, visits: Visits, small_talk: float
    ) -> tuple[Indices, Indices]:
        """The review and the group of wordings of each clause, in reading order."""
        reviews, aspects = visits.mentioned.shape
        with_aspect, aspect = np.nonzero(visits.mentioned)
        talk = 0.8 * self._context_talk / self._context_talk.sum()
        with_context, context = np.nonzero(random.random((reviews, len(talk))) < talk)
        suited = random.random(len(context)) < (visits.stars[with_context] - 0.5) / 5
        opened = np.flatnonzero(random.random(reviews) < 0.7)
        closed = np.flatnonzero(random.random(reviews) < 0.7)
        asides = random.poisson(small_talk * visits.mentioned.sum(axis=1))
        chatty = np.repeat(np.arange(reviews), asides)
        # Reviews, their groups, and the stretch of the review (from 0 to 1) where they stand.
        parts: list[tuple[Indices, Any, float, float]] = [
            (opened, self._opening, 0.0, 0.0),
            (with_context, 2 * (aspects + context) + suited, 0.1, 0.8),
            (chatty, self._aside, 0.1, 0.8),
            (with_aspect, 2 * aspect + visits.pleased[with_aspect, aspect], 0.2, 0.8),
            (closed, self._aside + visits.stars[closed], 0.9, 0.9),
        ]
        review = np.concatenate([rows for rows, *_ in parts])
        group = np.concatenate([np.broadcast_to(groups, len(rows)) for rows, groups, *_ in parts])
        place = np.concatenate(
            [random.uniform(low, high, len(rows)) for rows, _, low, high in parts]
        )
        order = np.argsort(review + place)
        return review[order], group[order]


def _clauses(kind: str, topic: Topic, pleased: bool) -> list[dict[str, Any]]:
    opinions = (topic.praise if pleased else topic.blame).split("|")
    clauses = []
    for frame in expand(topic.frames):
        for phrase in topic.terms.split("|"):
            verbs = (
                {"was": "were", "is": "are"} if is_plural(phrase) else {"was": "was", "is": "is"}
            )
            term = phrase.removeprefix("a ")
            for opinion in opinions:
                text = frame.format(term=phrase, opinion=opinion, **verbs)
                start, opinion_start = text.rindex(term), text.rindex(opinion)
                clauses.append(
                    {
                        "text": text,
                        "kind": kind,
                        "term": term,
                        "category": topic.category,
                        "polarity": "positive" if pleased else "negative",
                        "opinion": opinion,
                        "aspect": topic.name if kind == "aspect" else None,
                        "start": start,
                        "end": start + len(term),
                        "opinion_start": opinion_start,
                        "opinion_end": opinion_start + len(opinion),
                    }
                )
    return clauses
