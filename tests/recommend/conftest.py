import pytest

from reviews_dag.advice.fitting import fit_advisor
from reviews_dag.synthetic.market import SyntheticMarket
from reviews_dag.synthetic.tables import market_tables
from reviews_dag.train.frames import frames_database
from reviews_dag.train.reading import read_ratings


@pytest.fixture(scope="session")
def market():
    return SyntheticMarket(items=60, users=500, reviews=5000, small_talk=0)


@pytest.fixture(scope="session")
def tables(market):
    return market_tables(market)


@pytest.fixture(scope="session")
def advisor(tables):
    return fit_advisor(
        tables.reviews, tables.items, tables.item_attributes, tables.mentions, tables.vocabulary
    )


@pytest.fixture(scope="session")
def split(tables):
    """Training and test ratings of the generated market."""
    db = frames_database(tables.reviews, tables.items, tables.item_attributes, tables.mentions)
    train = read_ratings(db, "split_group % 5 > 0")
    return train, read_ratings(db, "split_group % 5 = 0", train.index)
