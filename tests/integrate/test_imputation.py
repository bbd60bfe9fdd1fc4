import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from reviews_dag.integrate.imputation import impute_attributes
from reviews_dag.integrate.neighbours import similar_items


def items_of(count):
    return pa.table({"portal": ["a"] * count, "item_id": [str(n) for n in range(count)]})


def filled(imputation, attribute):
    rows = imputation.values.to_pandas().query("attribute == @attribute")
    return pd.Series(rows.value.to_numpy(), rows.item_id.astype(int).to_numpy()).sort_index()


@pytest.fixture(scope="module")
def gappy(restaurants, cells):
    frame = restaurants.copy()
    for offset, name in enumerate(["alcohol", "seats", "wifi"]):
        frame.loc[offset::6, name] = None
    return cells(a=frame)


def test_mean_and_mode(cells):
    frame = {
        "size": [*map(str, range(0, 60, 2)), None],
        "wifi": ["no"] * 10 + ["free"] * 20 + [None],
    }
    imputation = impute_attributes(cells(a=frame), items_of(31), method="mean_mode")
    assert filled(imputation, "size").to_dict() == {30: "29"}
    assert filled(imputation, "wifi").to_dict() == {30: "free"}


@pytest.mark.parametrize("method", ["regression", "hot_deck", "auto"])
def test_planted_values_are_restored(gappy, restaurants, method):
    imputation = impute_attributes(gappy, items_of(600), method=method)
    alcohol, seats = filled(imputation, "alcohol"), filled(imputation, "seats").astype(int)
    assert list(alcohol.index) == list(range(0, 600, 6))
    assert (alcohol == restaurants.alcohol[alcohol.index]).mean() > 0.95
    assert (seats - restaurants.seats[seats.index].astype(int)).abs().mean() < 6


def test_the_choice_is_per_attribute_and_ignores_row_order(gappy):
    imputation = impute_attributes(gappy, items_of(600))
    errors = imputation.errors.to_pandas().set_index(["attribute", "method"])
    chosen = dict(errors[errors.chosen].index)
    assert chosen["wifi"] == "mean_mode" != chosen["alcohol"]
    assert errors.error["alcohol", chosen["alcohol"]] < 0.2 < errors.error["alcohol", "mean_mode"]
    assert errors.error["alcohol", "knn_imputer"] < errors.error["alcohol", "mean_mode"]
    assert errors.error["wifi"].min() > 0.05  # noise cannot be restored, unless masking leaks
    assert impute_attributes(gappy[::-1], items_of(600)[::-1]) == imputation


def test_per_user_averages_the_means_of_an_items_raters(cells):
    rated = {"ann": [0, 2, 30], "bob": [20, 30], "eve": [29]}
    pairs = [(user, str(item)) for user, items in rated.items() for item in items]
    ratings = pa.Table.from_pandas(
        pd.DataFrame(pairs, columns=["user_id", "item_id"]).assign(portal="a")
    )
    attributes = cells(a={"size": [f"{n}.0" for n in range(30)]})
    imputation = impute_attributes(attributes, items_of(32), method="per_user", ratings=ratings)
    assert filled(imputation, "size").to_dict() == {30: "10.5", 31: "14.5"}


def test_identity_and_switched_off_attributes_are_left_alone(cells):
    values = ["1", "2"] * 20 + [None]
    frame = dict.fromkeys(["phone", "imdbId", "Postal Code", "year", "size", "wifi"], values)
    frame |= dict.fromkeys(["releaseYear", "BrandName", "tmdbID"], values)
    frame["parking.street"] = ["True", "False"] * 20 + [None]
    imputation = impute_attributes(cells(a=frame), items_of(41), by_attribute={"Size": "none"})
    assert imputation.values["attribute"].to_pylist() == ["parking.street", "wifi"]


def test_a_dentist_gets_no_takeaway(cells):
    frame = {
        "category": ["food"] * 60 + ["dentist"] * 140,
        "takeaway": ["yes", "no"] * 25 + [None] * 150,
    }
    imputation = impute_attributes(cells(a=frame), items_of(200), method="mean_mode")
    assert list(filled(imputation, "takeaway").index) == list(range(50, 60))


def test_hot_deck_copies_a_whole_set(cells):
    frame = {
        "studio": ["x", "y"] * 20 + ["y"],
        "genre": [["war"], ["kids", "comedy"]] * 20 + [None],
    }
    imputation = impute_attributes(cells(a=frame), items_of(41), method="hot_deck")
    assert sorted(filled(imputation, "genre")) == ["comedy", "kids"]


def test_neighbours_are_found_across_partitions():
    kinds = np.random.default_rng(0).integers(40, size=5000)
    features = sparse.csr_array((np.ones(5000, np.float32), (np.arange(5000), kinds)))
    neighbours = similar_items(features, seed=0)
    assert (kinds[neighbours[:, 0]] == kinds).mean() > 0.99
    assert (neighbours != np.arange(5000)[:, None]).all()
    assert (np.diff(np.sort(neighbours), axis=1) > 0).all()
