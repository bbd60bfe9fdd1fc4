import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from reviews_dag.aspects.cornac import export_cornac
from reviews_dag.aspects.rating_check import correlations

EVERYTHING = "item_aspects sentences aspect_rating_metrics"


def test_offsets_point_into_the_review(run_stage):
    stage = run_stage(["😀😀 Café first. The crêpes were great!Rude staff."], "mentions sentences")
    assert stage.rows("""
        SELECT text[start + 1:"end"], text[opinion_start + 1:opinion_end],
            text[sentence_start + 1:sentence_end]
        FROM mentions JOIN reviews USING (review_id) ORDER BY start
    """) == [("crêpes", "great", "The crêpes were great!"), ("staff", "Rude", "Rude staff.")]
    assert stage.rows("SELECT sentiment, learned_from_stars FROM sentences ORDER BY start") == [
        ("neutral", False),
        ("positive", False),
        ("negative", False),
    ]


def test_other_languages_are_marked_and_counted(run_stage):
    stage = run_stage(["Great pizza.", "La pizza es muy buena pero el servicio es horrible.", None])
    assert stage.rows("SELECT language FROM review_languages ORDER BY 1") == [("en",), ("es",)]
    assert stage.rows("SELECT DISTINCT review_id FROM mentions") == [("r0",)]
    assert "1 of 2 reviews with text (es 1)" in stage.builds["extract_mentions"].notes[0]


def test_a_market_without_text_gets_empty_tables_and_a_reason(run_stage):
    stage = run_stage([None, None], EVERYTHING, adapt_sentiment=True)
    assert stage.rows("FROM mentions") == stage.rows("FROM sentences") == []
    assert "No review has text" in stage.builds["extract_mentions"].notes[0]


def test_an_implicit_aspect_goes_by_its_category(run_stage):
    assert run_stage(["So overpriced."]).rows("SELECT term, aspect FROM mentions") == [
        (None, "prices")
    ]


def test_linked_portals_count_towards_an_items_profile(run_stage):
    reviews = ["Great soup.", {"text": "Bad soup. More soup.", "portal": "q"}]
    reviews += [{"text": "Great soup.", "item_id": "other"}]
    assert run_stage(reviews, "item_aspects").rows("FROM item_aspects ORDER BY ALL") == [
        ("p", "i", "soup", 3, 1, 1),
        ("p", "other", "soup", 1, 1, 0),
        ("q", "i", "soup", 3, 1, 1),
    ]


def test_sentiment_is_compared_with_the_aspect_that_guests_rated(run_stage):
    random = np.random.default_rng(0)
    reviews, ratings = [], []
    for hotel, (location, desk) in enumerate(random.random((25, 2))):
        for _ in range(20):
            liked = {"location": random.random() < location, "check_in": random.random() < desk}
            words = ["great" if like else "terrible" for like in liked.values()]
            ratings += [
                {
                    "portal": "p",
                    "review_id": f"r{len(reviews)}",
                    "aspect": name,
                    "rating": 1 + 4.0 * like,
                }
                for name, like in liked.items()
            ]
            text = "The location is {}. The reception was {}. Nice waiter.".format(*words)
            reviews.append(
                {"item_id": str(hotel), "text": text, "rating": float(random.integers(1, 6))}
            )
            ratings[-1]["rating"] += random.random() / 2
            ratings[-2]["rating"] += random.random() / 2
    inputs = {"aspect_ratings": pa.Table.from_pylist(ratings)}
    stage = run_stage(reviews, "aspect_rating_metrics", "hotels", inputs)
    values = dict(stage.rows("SELECT (model, metric), value FROM aspect_rating_metrics"))
    for aspect in ("location", "check_in"):
        assert values["extracted_sentiment", f"correlation_{aspect}"] > 0.95
        assert abs(values["overall_rating", f"correlation_{aspect}"]) < 0.5


def test_correlations_agree_with_scipy():
    overall, noise, more = np.random.default_rng(0).normal(size=(3, 60))
    own, text = overall + noise, overall + noise + more
    plain, _, partial = correlations("rooms", own, text, overall)
    expected = stats.pearsonr(own, text)
    assert plain[2:5] == pytest.approx(
        (expected.statistic, *expected.confidence_interval()), abs=1e-4
    )
    residuals = [y - np.polyval(np.polyfit(overall, y, 1), overall) for y in (own, text)]
    assert partial.value == pytest.approx(stats.pearsonr(*residuals).statistic, abs=1e-5)


def test_cornac_files_survive_separators_in_ids(run_stage, tmp_path):
    reviews = [
        {"user_id": "a, b", "text": "Great soup, and the staff was not friendly. We had tea."},
        {"user_id": 'c"', "text": "We sat down.", "rating": 2.5},
        {"user_id": None, "text": "Great soup."},
    ]
    export_cornac(run_stage(reviews).db, tmp_path)
    assert (tmp_path / "rating.txt").read_text() == 'a%2C%20b,i,4.0\nc",i,2.5\n'
    sentiment = (tmp_path / "sentiment.txt").read_text()
    assert sentiment == "a%2C%20b,i,soup:great:1,service:not friendly:-1\n"
