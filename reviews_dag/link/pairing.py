"""Two item tables stacked into one, with the columns that they share."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.link import spelling
from reviews_dag.link.records import Floats, Records, Rows, value_codes
from reviews_dag.link.roles import Role, header_key, sample_values
from reviews_dag.link.tokens import Letters, TokenSets, Words, gram_sets, letters_of, word_sets

_FURTHER_ROLES = (Role.CODE, Role.NUMBER, Role.TEXT, Role.TOWN)
_SAME_VOCABULARY = 0.6
_MOST_SHARED_COLUMNS = 24


@dataclass(frozen=True)
class SharedColumn:
    """A column without a fixed meaning that both tables have."""

    left_header: str
    right_header: str
    role: Role
    values: pa.Array

    @cached_property
    def words(self) -> TokenSets:
        """The words of each value. A code counts as one word, however it is punctuated."""
        texts = spelling.plain_words(self.values)
        if self.role is Role.CODE:
            texts = pc.ascii_ltrim(pc.replace_substring(texts, " ", ""), "0")
        return word_sets(texts)

    @cached_property
    def quantities(self) -> Floats:
        """The values as numbers."""
        return spelling.as_quantities(self.values)


class TablePair:
    """The left table's rows followed by the right table's, in the forms that comparing needs."""

    def __init__(self, left: Records, right: Records) -> None:
        self.left, self.right = left, right
        self.left_size, self.size = len(left), len(left) + len(right)
        self.ids = pa.concat_arrays([left.ids, right.ids])
        self.names = pa.concat_arrays([left.names, right.names])
        self.streets = pa.concat_arrays([left.streets, right.streets])
        self.house_texts = pa.concat_arrays([left.houses, right.houses])
        self.houses: Rows = value_codes(self.house_texts)
        self.postal_codes = value_codes(pa.concat_arrays([left.postal_codes, right.postal_codes]))
        self.phones = word_sets(pa.concat_arrays([left.phones, right.phones]))
        self.years = np.concatenate([left.years, right.years])
        self.positions = np.concatenate([left.positions, right.positions])
        self.shared = _shared_columns(left, right)

    def both_have(self, filled: np.ndarray) -> bool:
        """Whether rows of both tables are marked in `filled`."""
        return bool(filled[: self.left_size].any() and filled[self.left_size :].any())

    def shown(self, *roles: Role) -> pa.Array:
        """The values of the columns with these roles, as the tables spell them."""
        values = pa.concat_arrays([self.left.shown(*roles), self.right.shown(*roles)])
        return (
            spelling.replace(values, r"(\.\d{5})\d+", r"\1") if Role.LATITUDE in roles else values
        )

    @cached_property
    def name_words(self) -> Words:
        """The words of each name, in order."""
        return Words.split(self.names)

    @cached_property
    def name_sets(self) -> TokenSets:
        """The distinct words of each name."""
        return self.name_words.sets()

    @cached_property
    def name_letters(self) -> Letters:
        """Each name without its spaces."""
        return letters_of(self.names)

    @cached_property
    def name_grams(self) -> TokenSets:
        """The letter triples of each name."""
        return gram_sets(self.name_letters)

    @cached_property
    def street_words(self) -> Words:
        """The words of each address, in order."""
        return Words.split(self.streets)

    @cached_property
    def street_sets(self) -> TokenSets:
        """The distinct words of each address."""
        return self.street_words.sets()

    @cached_property
    def context_letters(self) -> Letters:
        """All other text of each item, where words of the other's name may turn up."""
        further = spelling.plain_words(self.shown(Role.CODE, Role.TEXT, Role.TOWN))
        return letters_of(pc.binary_join_element_wise(self.streets, further, " "))


def _shared_columns(left: Records, right: Records) -> list[SharedColumn]:
    """Pair columns by header, then the remaining ones by the words that they hold."""
    lefts, rights = left.headers(*_FURTHER_ROLES), right.headers(*_FURTHER_ROLES)
    by_key = {_singular(header): header for header in rights}
    pairs = {h: by_key.pop(_singular(h)) for h in lefts if _singular(h) in by_key}
    left_profiles = {h: _profile(left, h) for h in lefts if h not in pairs}
    right_profiles = {h: _profile(right, h) for h in by_key.values()}
    likeness = [
        (sum(ours[word] * theirs[word] for word in ours.keys() & theirs.keys()), one, other)
        for one, ours in left_profiles.items()
        for other, theirs in right_profiles.items()
    ]
    for cosine, one, other in sorted(likeness, reverse=True):
        if cosine >= _SAME_VOCABULARY and one not in pairs and other not in pairs.values():
            pairs[one] = other
    columns = []
    for one, other in pairs.items():
        roles = {left.roles[one], right.roles[other]}
        role = Role.CODE if Role.CODE in roles else roles.pop() if len(roles) == 1 else Role.TEXT
        values = pa.concat_arrays([left.columns[one], right.columns[other]])
        columns.append(SharedColumn(one, other, role, values))
    columns.sort(key=lambda column: -len(sample_values(column.values).unique()))
    return columns[:_MOST_SHARED_COLUMNS]


def _singular(header: str) -> str:
    return header_key(header).removesuffix("s")


def _profile(records: Records, header: str) -> dict[str, float]:
    """A unit vector of a column's word counts; empty for numbers and flags, which look alike."""
    sample = sample_values(records.columns[header])
    if records.roles[header] is Role.NUMBER or len(sample.unique()) < 5:
        return {}
    counts = Counter(" ".join(spelling.plain_words(sample).tolist()).split())
    return {word: (count / counts.total()) ** 0.5 for word, count in counts.items()}
