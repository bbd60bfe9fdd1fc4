"""Advice on aspects, against the generator's planted qualities and a market made by hand."""

import numpy as np
import pandas as pd
import pytest

from reviews_dag.advice.fitting import fit_advisor
from reviews_dag.advice.wording import advice_text
from reviews_dag.errors import UserError


@pytest.fixture(scope="module", params=["default", "sulm"])
def advice(request, advisor, tables):
    """Rows of item, polarity and advice from some users' lists."""
    return [
        (item.item_id, polarity, one)
        for user in tables.user_ids.to_pylist()[:12]
        for item in advisor.recommend(user, anywhere=True, model=request.param).items
        for polarity, some in (("positive", item.try_aspects), ("negative", item.avoid_aspects))
        for one in some
    ]


def test_advice_names_what_the_user_controls_and_the_item_has(advice, market, tables):
    aspects, items = market.phrasebook.aspects, tables.items["item_id"].to_pylist()
    qualities = {"positive": [], "negative": []}
    for item_id, polarity, one in advice:
        cell = items.index(item_id), [aspect.name for aspect in aspects].index(one.aspect)
        assert aspects[cell[1]].user_controls and market.tastes.item_offers[cell]
        assert (one.impact > 0) == (one.p_positive > 0.5) == (polarity == "positive")
        qualities[polarity].append(market.tastes.item_quality[cell])
    assert len(qualities["positive"]) > 100
    assert np.mean(qualities["positive"]) > 1
    assert np.mean(qualities["negative"]) < 0.3


def test_every_piece_of_advice_quotes_that_items_reviews(advice, tables):
    reviews = tables.reviews.to_pandas().set_index("review_id")
    said = tables.mentions.select(["review_id", "aspect", "polarity"]).to_pandas()
    said = set(said.itertuples(index=False, name=None))
    for item_id, polarity, one in advice:
        assert one.quotes
        for quote in one.quotes:
            assert reviews.item_id[quote.review_id] == item_id
            assert quote.term in quote.text and quote.text in reviews.text[quote.review_id]
            assert (quote.review_id, one.aspect, polarity) in said


@pytest.fixture(scope="module")
def street():
    """Seven alike restaurants with 40 monthly reviews each. At the first, the soup is always
    praised, the view never, and the service turns bad for the last year."""
    reviews, mentions = [], []
    for item in range(7):
        for month in range(40):
            pleased = dict.fromkeys(("soup", "service", "view"), month % 5 > 0)
            if item == 0:
                pleased = {"soup": True, "service": month < 27, "view": False}
            text, review = "Ünïcode \x1b first. ", f"{item}/{month}"
            for aspect, good in pleased.items():
                start = len(text)
                text += f"The {aspect} was\x1b {'fine' if good else 'poor'}."
                polarity = "positive" if good else "negative"
                mentions.append((review, aspect, aspect, polarity, start, len(text)))
            date = pd.Timestamp("2020-01-15") + pd.DateOffset(months=month)
            stars = 5 if pleased["service"] else 2
            reviews.append((review, f"u{month}", f"r{item}", stars, date, text))
    review_columns = ["review_id", "user_id", "item_id", "rating", "reviewed_at", "text"]
    spans = ["sentence_start", "sentence_end"]
    names = ["Chez l’Ami", "Twin", "Twin", *[None] * 5]
    return fit_advisor(
        pd.DataFrame(reviews, columns=review_columns),
        pd.DataFrame({"item_id": [f"r{n}" for n in range(8)], "name": names, "city": "Lyon"}),
        mentions=pd.DataFrame(
            mentions, columns=["review_id", "aspect", "term", "polarity", *spans]
        ),
        vocabulary=pd.DataFrame(
            {
                "aspect": ["soup", "service", "view"],
                "user_controls": [True, False, False],
                "management_controls": [True, True, False],
            }
        ),
    )


def test_a_manager_learns_strengths_fixes_standing_and_changes(street):
    answer = street.advise("chez l'ami", user="u1")
    (soup,), (service,) = answer.strengths, answer.fix_first
    assert (soup.aspect, soup.positive_share, soup.peer_share) == ("soup", 1, 0.8)
    assert (service.aspect, service.negative, service.trend) == ("service", 13, "declining")
    assert service.quotes[0].text == "The service was\x1b poor."
    assert answer.changes == [service]
    standing = answer.standing
    assert (standing.peer_group, standing.peers, standing.peer_rank) == (
        "all items around Lyon",
        6,
        7,
    )
    assert (standing.earlier_rating, standing.recent_rating, standing.trend) == (5, 2, "declining")
    assert standing.peer_rating == pytest.approx(4.4)
    assert answer.guest.offer[0].aspect == "soup"
    assert "view" not in [advice.aspect for advice in answer.guest.watch]
    assert "\x1b" not in advice_text(answer)


def test_an_item_without_reviews_is_still_set_beside_its_peers(street):
    answer = street.advise("r7", user="stranger")
    assert (answer.standing.reviews, answer.standing.peers) == (0, 7)
    assert answer.guest.rating == pytest.approx(4.35, abs=0.3)
    assert "No reviews yet" in advice_text(answer)


@pytest.mark.parametrize(("item", "message"), [("twin", "such as r1, r2"), ("r9", "no item")])
def test_an_unclear_item_is_refused(street, item, message):
    with pytest.raises(UserError, match=message):
        street.advise(item)
