"""Samples of the published dumps: every record is read, and as the right kind."""

import pytest


@pytest.mark.parametrize(
    ("file", "format", "reviews", "rejects"),
    [
        ("amazon_2023/Subscription_Boxes.jsonl.gz", "Amazon reviews (2023)", 16_216, 0),
        ("amazon_us_tsv/sample_us.tsv", "Amazon US reviews", 49, 0),
        ("tripadvisor_apify/reviews.json.gz", "TripAdvisor Apify reviews", 855, 0),
        ("tripadvisor_hotel_json/72572.json.gz", "TripAdvisor LARA JSON", 233, 0),
        ("yelp_2013_csv/yelp.csv.zip", "Yelp reviews", 10_000, 0),
        ("yelp_2021_cut_off/yelp_academic_dataset_review.json.gz", "Yelp reviews", 3_610, 1),
    ],
)
def test_reviews(read, shared_data, file, format, reviews, rejects):
    shard = read((shared_data / "formats" / file).read_bytes())
    assert (shard.files[0].format, len(shard.reviews), len(shard.rejects)) == (
        format,
        reviews,
        rejects,
    )
    texts = "".join(review["text"] or "" for review in shard.reviews)
    assert not any(debris in texts for debris in ("<br", "&#34;", "&quot;", "[[VIDEOID"))


def test_a_yelp_business_reads_alike_from_json_and_csv(read, shared_data):
    folder = shared_data / "formats" / "yelp_2018"
    from_json, from_csv = (
        read((folder / f"yelp_academic_dataset_business.{ending}").read_bytes())
        for ending in ("json", "csv")
    )
    assert len(from_csv.attributes) == 7
    assert from_csv.attributes.items() <= from_json.attributes.items()
