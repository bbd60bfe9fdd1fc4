"""Infers a market's domain from the words in a sample of its reviews and items."""

import re
from collections import Counter
from collections.abc import Iterable

from reviews_dag.domains import Domain

_WORDS: dict[Domain, str] = {
    "restaurants": "restaurant food menu waiter waitress server dinner lunch brunch dish meal "
    "appetizer entree dessert chef cuisine delicious pizza burger sushi taco sandwich cafe grill "
    "bistro bakery diner steak seafood takeout italian mexican chinese japanese thai",
    "hotels": "hotel motel hostel resort inn room suite lobby stay stayed bed bathroom "
    "reception concierge housekeeping lodging",
    "beauty": "salon spa massage facial manicure pedicure nail haircut hair stylist barber waxing "
    "beauty makeup lash eyebrow skin skincare shampoo lotion moisturizer",
    "movies": "movie film actor actress acting director plot cinema screenplay sequel cast comedy "
    "drama thriller documentary horror romance dvd",
    "laptops": "laptop notebook macbook chromebook ultrabook thinkpad touchpad trackpad ssd ram "
    "processor cpu",
    "products": "product item purchase purchased bought buy amazon shipping shipped seller "
    "package brand warranty gift",
}
_DOMAIN_OF = {
    form: domain
    for domain, words in _WORDS.items()
    for word in words.split()
    for form in (word, f"{word}s", f"{word}es")
}
_WORD = re.compile("[a-z]+")
_LEAST_SHARE = 0.25


def infer_domain(reviews: Iterable[str], items: Iterable[str]) -> Domain | None:
    """The domain that most reviews and item descriptions speak of, if a quarter of them do.

    Laptops and cosmetics are bought too, so "products" wins only where no other domain is clear.
    """
    samples = [votes for votes in (list(map(_vote, texts)) for texts in (reviews, items)) if votes]
    shares: dict[Domain, float] = {
        domain: sum(votes.count(domain) / len(votes) for votes in samples) / (len(samples) or 1)
        for domain in _WORDS
        if domain != "products"
    }
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= _LEAST_SHARE else None


def _vote(text: str) -> Domain | None:
    hits = Counter(_DOMAIN_OF[word] for word in _WORD.findall(text.lower()) if word in _DOMAIN_OF)
    return max(_WORDS, key=hits.__getitem__) if hits else None
