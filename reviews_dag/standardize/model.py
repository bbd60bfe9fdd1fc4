"""What a format is, and the reviews and items that it makes of records."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from reviews_dag.domains import Domain
from reviews_dag.standardize.fields import FieldPath, Fields, Record, key, keys
from reviews_dag.standardize.options import PortalOptions, Role

OWN_SCALE = (0.5, 5)


@dataclass(slots=True)
class Item:
    """An item as its dump spells it. Attributes may be nested, lists or literals in text.

    alias: another id by which reviews may refer to it.
    """

    item_id: str | None
    name: str | None = None
    address: str | None = None
    postal_code: str | None = None
    phone: str | None = None
    latitude: str | None = None
    longitude: str | None = None
    city: str | None = None
    region: str | None = None
    parent_id: str | None = None
    is_closed: bool | None = None
    alias: str | None = None
    category: Any = None
    attributes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Review:
    """A review as its dump spells it. `item` is what the review itself says of its item."""

    item_id: str | None
    rating: str | None
    review_id: str | None = None
    user_id: str | None = None
    user_name: str | None = None
    reviewed_at: str | None = None
    title: str | None = None
    text: str | None = None
    aspect_ratings: Mapping[str, Any] = field(default_factory=dict)
    item: Item | None = None


@dataclass(frozen=True, eq=False)
class Source:
    """The file that a record comes from. `items_only` reads any table as a list of items."""

    name: str
    options: PortalOptions
    items_only: bool = False

    @property
    def stem(self) -> str:
        """The file's name without folders and endings."""
        return self.name.rpartition("/")[2].partition(".")[0]

    def find(self, role: Role, usual_names: str, fields: Fields) -> list[FieldPath]:
        """The fields for a role, best first. One that the user mapped has only that role."""
        mapped = {role: key(name) for role, name in self.options.columns.items()}
        if mapped.get(role) in fields:
            return [fields[mapped[role]]]
        names = dict.fromkeys(map(key, usual_names.split()))
        return [fields[name] for name in names if name in fields and name not in mapped.values()]


class Rank(IntEnum):
    """The order in which formats are tried; among equals, the longest signature goes first."""

    PORTAL = 0
    ANY_REVIEWS = 1
    SET_ASIDE = 2
    ANY_ITEMS = 3


Columns = Mapping[Role, list[FieldPath]]
Reader = Callable[[Record, Source], Iterable[Review | Item]]


@dataclass(frozen=True)
class Format:
    """One kind of file, known by the fields that its records have and lack.

    Flat reviews name their `columns`, which is fastest. Anything else gives `read`, a function
    of one record. A format with neither is recognised and set aside.

    has, lacks: field names with spaces between, matched in any letter case and punctuation.
    columns: for each role, the names to look for.
    find_columns: finds them instead, for formats whose names vary.
    accepts: a further test, for formats that a list of fields cannot describe.
    no_rating: the values that stand for a missing rating.
    names_for: column names, given the first rows of a file without a header and its separator.
    """

    name: str
    portal: str | None
    has: str = ""
    lacks: str = ""
    columns: Mapping[Role, str] = field(default_factory=dict)
    read: Reader | None = None
    rank: Rank = Rank.PORTAL
    accepts: Callable[[Fields, Source], bool] | None = None
    find_columns: Callable[[Fields, Source], Columns] | None = None
    scale: tuple[float, float] = (1, 5)
    no_rating: tuple[float, ...] = ()
    names_for: Callable[[list[list[str]], str], tuple[str, ...] | None] | None = None
    quotes_are_text: bool = False
    domain: Domain | None = None

    @property
    def is_set_aside(self) -> bool:
        return not (self.columns or self.find_columns or self.read)

    def matches(self, fields: Fields, source: Source) -> bool:
        if not keys(self.has) <= fields.keys() or keys(self.lacks) & fields.keys():
            return False
        return self.accepts is None or self.accepts(fields, source)

    def columns_in(self, fields: Fields, source: Source) -> Columns:
        if self.find_columns:
            return self.find_columns(fields, source)
        roles = dict.fromkeys(source.options.columns, "") | dict(self.columns)
        return {role: source.find(role, names, fields) for role, names in roles.items()}


def set_aside(name: str, portal: str, has: str, lacks: str = "") -> Format:
    return Format(name, portal, has, lacks, rank=Rank.SET_ASIDE)
