import csv
import json
import tomllib
from collections import Counter

from reviews_dag.synthetic.demo import write_demo
from reviews_dag.synthetic.dumps import (
    Flaws,
    write_amazon,
    write_new_reviews,
    write_tripadvisor,
    write_yelp,
)
from reviews_dag.synthetic.market import SyntheticMarket


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_the_truth_counts_what_the_yelp_dump_holds(tmp_path):
    truth = write_yelp(tmp_path, SyntheticMarket(reviews=400), Flaws(repeated=0.05, invalid=0.01))
    reviews = records(truth.path)
    copies = Counter(review["review_id"] for review in reviews if review["stars"] <= 5)
    assert (truth.reviews, truth.repeated, truth.invalid) == (400, 20, 4)
    assert (len(copies), copies.total(), len(reviews)) == (400, 420, 424)
    businesses = records(tmp_path / "yelp_academic_dataset_business.json")
    assert sum(business["review_count"] for business in businesses) == 400
    assert {r["business_id"] for r in reviews} <= {b["business_id"] for b in businesses}


def test_gold_links_use_the_ids_in_both_portals_dumps(tmp_path):
    market = SyntheticMarket()
    write_yelp(tmp_path, market)
    truth = write_tripadvisor(tmp_path, market, reviews=50)
    assert len(json.loads(truth.path.read_text(encoding="utf-8"))) == 50
    on_yelp = {b["business_id"] for b in records(tmp_path / "yelp_academic_dataset_business.json")}
    with (tmp_path / "restaurants.csv").open(encoding="utf-8") as file:
        pages = " ".join(row["Trip_advisor Url"] for row in csv.DictReader(file))
    assert len(market.places.gold) == 14
    for link in market.places.gold.to_pylist():
        assert link["left_id"] in on_yelp
        assert f"-d{link['right_id']}-" in pages


def test_new_reviews_are_later_ones_of_listed_products(tmp_path):
    market = SyntheticMarket(domain="laptops")
    old = records(write_amazon(tmp_path, market).path)
    new = records(write_new_reviews(tmp_path, market, 30).path)
    assert len(new) == 30
    assert min(r["unixReviewTime"] for r in new) > max(r["unixReviewTime"] for r in old)
    assert {r["asin"] for r in new} <= {p["asin"] for p in records(tmp_path / "meta_Laptops.json")}


def test_the_demo_is_the_same_bytes_each_time_and_marked_synthetic(tmp_path):
    def contents(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder): path.read_bytes() for path in files}

    config = write_demo(tmp_path / "first")
    write_demo(tmp_path / "second")
    assert contents(tmp_path / "first") == contents(tmp_path / "second")
    markets = tomllib.loads(config.read_text())["markets"]
    assert len(markets) == 2
    assert all(m["synthetic"] and (config.parent / m["path"]).is_dir() for m in markets.values())
