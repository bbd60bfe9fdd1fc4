import lightgbm
import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.optimize import approx_fprime

from reviews_dag.train.areas import read_areas
from reviews_dag.train.arrays import best_per_group
from reviews_dag.train.frames import frames_database, ratings_from_frames
from reviews_dag.train.product_kernel import strongest_products
from reviews_dag.train.recommender import load_recommender
from reviews_dag.train.trees import MAX_LEAVES, export_trees
from reviews_dag.train.visit_tuning import choices

scores = st.floats(-1e6, 1e6, width=32).filter(lambda score: score != 0)


@given(st.lists(st.tuples(st.integers(0, 5), scores)), st.integers(1, 4))
def test_best_per_group_equals_a_plain_sort(pairs, count):
    groups, values = np.array([g for g, _ in pairs], int), np.array([s for _, s in pairs])
    ordered = sorted(range(len(pairs)), key=lambda at: (groups[at], -values[at]))
    expected = [at for g in range(6) for at in [at for at in ordered if groups[at] == g][:count]]
    assert best_per_group(groups, values, count).tolist() == expected


@given(arrays(np.float32, (6, 5), elements=st.integers(0, 4)), st.integers(1, 7))
def test_strongest_products_keep_the_largest_cells_off_the_diagonal(cells, width):
    full = cells @ cells.T
    np.fill_diagonal(full, 0)
    kept = strongest_products(sparse.csr_array(cells), sparse.csr_array(cells.T), width).toarray()
    assert ((kept == full) | (kept == 0)).all()
    assert (kept.sum(axis=1) == np.sort(full)[:, -width:].sum(axis=1)).all()


def test_exported_trees_predict_as_lightgbm_does():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(4, 2000)).round(1).astype(np.float32)
    targets = inputs[0] * inputs[1] + (inputs[2] > 0) + random.normal(size=2000)
    parameters = {"num_leaves": MAX_LEAVES, "use_missing": False, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(parameters, lightgbm.Dataset(inputs.T, targets), 30)
    trees = export_trees([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]])
    on_thresholds = random.choice(trees.thresholds[abs(trees.thresholds) > 0.01], (4, 500))
    for cases in (inputs, on_thresholds):
        np.testing.assert_allclose(trees.score(cases), booster.predict(cases.T), atol=1e-5)


def test_a_saved_recommender_answers_as_before(advisor, tmp_path):
    fitted = advisor.recommender
    fitted.save(tmp_path)
    loaded, users = load_recommender(tmp_path), np.arange(40)
    assert loaded.index == fitted.index
    np.testing.assert_array_equal(next(loaded.top_lists(users)), next(fitted.top_lists(users)))


def test_attributes_keep_shared_values_apart_and_bin_numbers():
    items = [f"item{number:02}" for number in range(16)]
    values = {
        "genre": ["Drama", "drama", "Comedy", "War"] * 4,
        "year": [str(1990 + number) for number in range(16)],
        "plot": [f"a story of its own, number {number}" for number in range(16)],
    }
    attributes = pd.DataFrame(values | {"item_id": items}).melt("item_id", var_name="attribute")
    reviews = pd.DataFrame({"item_id": items, "rating": 4})
    catalogue = ratings_from_frames(reviews, attributes=attributes).catalogue
    assert catalogue.attributes.sum(axis=0).tolist() == [8, 4, 4] + [2] * 8
    np.testing.assert_allclose(catalogue.numbers[:, 0], [*np.linspace(-0.5, 0.5, 16), 0], atol=1e-6)


def test_an_area_is_a_city_with_its_suburbs():
    items = pd.DataFrame(
        [
            ("a", "Boston", 42.36, -71.06),
            ("b", "Cambridge", 42.37, -71.11),
            ("c", "boston", None, None),
            ("d", "Chicago", 41.88, -87.63),
            ("e", "Nome", None, None),
            ("f", "Nome", None, None),
            ("g", None, None, None),
        ],
        columns=["item_id", "city", "latitude", "longitude"],
    )
    areas = read_areas(frames_database(items.assign(rating=4), items))
    assert pd.factorize(areas)[0].tolist() == [0, 0, 0, 1, 2, 2, 3]
    assert areas[-1] == -1


def test_folds_predict_each_rating_once_and_keep_copies_together():
    reviews = pd.DataFrame({"item_id": range(300), "rating": 4, "split_group": [*range(100)] * 3})
    folds = list(ratings_from_frames(reviews).folds(seed=0, held_out=1000))
    assert sorted(np.concatenate([held.items for _, held in folds])) == [*range(300)]
    assert not any(set(seen.groups) & set(held.groups) for seen, held in folds)


def test_the_choice_loss_has_the_gradient_that_it_reports(split):
    task = choices(*split, seed=0)
    weights = np.random.default_rng(0).normal(0, 0.5, 1 + len(task.sources) + len(task.signs))
    numeric = approx_fprime(weights, lambda point: task.loss(point)[0], 1e-6)
    np.testing.assert_allclose(task.loss(weights)[1], numeric, rtol=1e-3, atol=1e-2)
