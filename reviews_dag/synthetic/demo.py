"""The demo's two markets: small enough for a minute's run, large enough for every study."""

from pathlib import Path

from reviews_dag.synthetic.dumps import write_amazon, write_tripadvisor, write_yelp
from reviews_dag.synthetic.market import SyntheticMarket

RESTAURANTS = SyntheticMarket(items=70, users=600, reviews=5000, seed=1, small_talk=0.3)
LAPTOPS = SyntheticMarket(
    items=32, users=350, reviews=2200, domain="laptops", seed=2, small_talk=0.3
)
_TRIPADVISOR_REVIEWS = 500

_CONFIG = """\
# Generated data: it shows what the pipeline does, and says nothing about real places or products.
# The smaller samples keep the run short; real markets need neither option.

[markets.demo_restaurants]
path = "restaurants"
synthetic = true
aspects.propagation_words = 5000
studies.rule_sentences = 1000

[markets.demo_laptops]
path = "laptops"
synthetic = true
aspects.propagation_words = 5000
studies.rule_sentences = 1000
"""


def write_demo(folder: Path) -> Path:
    """Writes the demo's dumps, the same bytes each time, and returns their `reviews.toml`."""
    write_yelp(folder / "restaurants" / "yelp", RESTAURANTS)
    write_tripadvisor(folder / "restaurants" / "tripadvisor", RESTAURANTS, _TRIPADVISOR_REVIEWS)
    write_amazon(folder / "laptops" / "amazon", LAPTOPS)
    config = folder / "reviews.toml"
    config.write_text(_CONFIG, encoding="utf-8")
    return config
