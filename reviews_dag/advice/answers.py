"""What `recommend` and `advise` return; `dataclasses.asdict` of these is their JSON."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Quote:
    """A sentence of a review, word for word."""

    text: str
    term: str | None
    portal: str
    review_id: str


@dataclass(frozen=True)
class AspectAdvice:
    """p_positive: the chance that this user would speak well of the aspect.
    impact: what that adds to the chance of a like; with SULM, to its log-odds.
    positive, negative: reviews that speak well and badly of it.
    """

    aspect: str
    impact: float
    p_positive: float
    positive: int
    negative: int
    quotes: list[Quote]


@dataclass(frozen=True)
class Recommendation:
    rank: int
    item_id: str
    name: str | None
    city: str | None
    rating: float
    p_like: float
    try_aspects: list[AspectAdvice]
    avoid_aspects: list[AspectAdvice]


@dataclass(frozen=True)
class Recommendations:
    """`notes` says what a reader should know about the list, such as why it is short."""

    user_id: str
    known_user: bool
    model: str
    items: list[Recommendation]
    notes: list[str]


@dataclass(frozen=True)
class Standing:
    """The item's row of `item_standings`."""

    reviews: int
    mean_rating: float | None
    peer_group: str
    peers: int
    peer_rating: float | None
    peer_rank: int | None
    recent_since: date | None
    recent_rating: float | None
    earlier_rating: float | None
    recent_peer_rating: float | None
    earlier_peer_rating: float | None
    trend: str | None


@dataclass(frozen=True)
class AspectScore:
    """A row of `item_scorecards`, with quotes."""

    aspect: str
    terms: list[str]
    positive: int
    negative: int
    positive_share: float | None
    peer_share: float | None
    recent_share: float | None
    earlier_share: float | None
    recent_peer_share: float | None
    earlier_peer_share: float | None
    trend: str | None
    impact: float
    quotes: list[Quote]


@dataclass(frozen=True)
class GuestAdvice:
    """What the management can offer one guest, and what that guest would mind."""

    user_id: str
    known_user: bool
    model: str
    rating: float
    p_like: float
    offer: list[AspectAdvice]
    watch: list[AspectAdvice]


@dataclass(frozen=True)
class ManagerAdvice:
    item_id: str
    name: str | None
    standing: Standing
    strengths: list[AspectScore]
    fix_first: list[AspectScore]
    changes: list[AspectScore]
    guest: GuestAdvice | None
    notes: list[str]
