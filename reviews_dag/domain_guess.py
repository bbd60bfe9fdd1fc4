"""Guesses which domain some reviews, and descriptions of their items, are from."""

import re
from collections import Counter
from collections.abc import Iterable

from reviews_dag.domains import Domain

GENERAL_DOMAIN: Domain = "products"

_WORDS: dict[Domain, str] = {
    "restaurants": "restaurant food menu waiter waitress server dinner lunch brunch dish meal "
    "appetizer entree dessert chef cuisine delicious pizza burger sushi taco sandwich cafe grill "
    "bistro bakery diner steak seafood takeout italian mexican chinese japanese thai "
    "hostess bartender waitstaff ambiance ambience eatery buffet portion fries salad oyster "
    "lobster shrimp calamari sashimi dumpling burrito lasagna risotto cocktail margarita",
    "hotels": "hotel motel hostel resort inn room suite lobby stay stayed bed bathroom "
    "reception concierge housekeeping lodging receptionist amenities accommodation",
    "beauty": "salon spa massage facial manicure pedicure nail haircut hair stylist barber waxing "
    "beauty makeup lash eyebrow skin skincare shampoo lotion moisturizer "
    "mascara lipstick eyeliner eyeshadow concealer cleanser serum sunscreen perfume acne",
    "movies": "movie film actor actress acting director plot cinema screenplay sequel cast comedy "
    "drama thriller documentary horror romance dvd "
    "storyline scene script dialogue cinematography soundtrack episode",
    "laptops": "laptop notebook macbook chromebook ultrabook thinkpad touchpad trackpad ssd ram "
    "processor cpu netbook mac motherboard graphics os osx",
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
_CLEAR_SHARE = 0.25


def guess_domain(reviews: Iterable[str], items: Iterable[str] = ()) -> Domain | None:
    """The domain that the texts speak of, or None if none stands out.

    Laptops and cosmetics are bought too, so a domain that a quarter of the texts speak of beats
    "products". Where few speak of any, as with loose sentences, most such reviews must agree.

    >>> guess_domain(["The waiter forgot our oysters."])
    'restaurants'
    """
    review_votes, item_votes = list(map(_vote, reviews)), list(map(_vote, items))
    samples = [votes for votes in (review_votes, item_votes) if votes]
    shares: dict[Domain, float] = {
        domain: sum(votes.count(domain) / len(votes) for votes in samples) / (len(samples) or 1)
        for domain in _WORDS
        if domain != GENERAL_DOMAIN
    }
    best = max(shares, key=shares.__getitem__)
    if shares[best] >= _CLEAR_SHARE:
        return best
    cast = Counter(filter(None, review_votes))
    return next((domain for domain, count in cast.items() if count > cast.total() / 2), None)


def _vote(text: str) -> Domain | None:
    hits = Counter(_DOMAIN_OF[word] for word in _WORD.findall(text.lower()) if word in _DOMAIN_OF)
    return max(_WORDS, key=hits.__getitem__) if hits else None
