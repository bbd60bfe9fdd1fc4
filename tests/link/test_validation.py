from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from reviews_dag.errors import UserError
from reviews_dag.link.labels import Label, read_labels, save_labels, saved_labels
from reviews_dag.link.validation import draw_sample, estimate_quality, with_descriptions


@pytest.fixture(scope="module")
def population():
    """Candidates with calibrated scores, and which of them match."""
    random = np.random.default_rng(0)
    scores = random.beta(0.25, 0.25, 1200)
    ids = pa.array(map(str, range(1200)))
    sides = {
        "left_portal": ["l"] * 1200,
        "left_id": ids,
        "right_portal": ["r"] * 1200,
        "right_id": ids,
    }
    return pa.table({**sides, "score": scores, "linked": scores > 0.5}), random.random(
        1200
    ) < scores


def label_all(sample, truth):
    return [
        Label(("l", n), ("r", n), bool(truth[int(n)]), True) for n in sample["left_id"].to_pylist()
    ]


def test_samples_are_stratified_and_skip_labelled_pairs(population):
    candidates, truth = population
    sample = draw_sample(candidates, 60, seed=0)
    assert list(Counter(sample["stratum"].to_pylist()).values()) == [10] * 6
    second = draw_sample(candidates, 60, seed=0, labelled=label_all(sample, truth))
    assert set(second["left_id"].to_pylist()).isdisjoint(sample["left_id"].to_pylist())


def test_intervals_cover_the_truth(population):
    candidates, truth = population
    linked = candidates["linked"].to_numpy()
    true = {"precision": truth[linked].mean(), "recall": linked[truth].mean()}
    samples = (draw_sample(candidates, 180, seed) for seed in range(20))
    runs = [estimate_quality(candidates, label_all(sample, truth)).estimates for sample in samples]
    for name, value in true.items():
        assert sum(run[name].low <= value <= run[name].high for run in runs) >= 18
        assert max(run[name].high - run[name].low for run in runs) < 0.2
        assert np.mean([run[name].value for run in runs]) == pytest.approx(value, abs=0.015)


def test_labelling_everything_gives_the_exact_figure(population):
    candidates, truth = population
    precision = estimate_quality(candidates, label_all(candidates, truth)).estimates["precision"]
    exact = truth[candidates["linked"].to_numpy()].mean()
    assert [precision.low, precision.value, precision.high] == pytest.approx([exact] * 3)


def test_corrections_outside_a_sample_give_no_estimate(population):
    labels = [Label(("l", str(n)), ("r", str(n)), False) for n in range(50)]
    assert estimate_quality(population[0], labels).estimates == {}


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("\ufeffMy labels\nLeft ID;Right ID;Label\n'-a;007;Yes\n;;\nb;8;0\nc;9;\n")
    assert read_labels(path, ("l", "r")) == [
        Label(("l", "-a"), ("r", "007"), True),
        Label(("l", "b"), ("r", "8"), False),
    ]


@pytest.mark.parametrize(
    ("rows", "message"), [("a,b,perhaps", "'perhaps'"), ("a,b,1\na,b,0", "both as a match")]
)
def test_unclear_labels_are_refused(tmp_path, rows, message):
    (tmp_path / "labels.csv").write_text(f"left_id,right_id,label\n{rows}\n")
    with pytest.raises(UserError, match=message):
        read_labels(tmp_path / "labels.csv", ("l", "r"))


def test_later_labels_win_and_earlier_files_stay(tmp_path):
    first = save_labels([Label(("l", "=a"), ("r", "b"), True, True)], tmp_path)
    save_labels([later := Label(("r", "b"), ("l", "=a"), False)], tmp_path)
    assert saved_labels(tmp_path) == [later]
    assert "'=a" in first.read_text()


def test_a_sample_may_name_an_item_that_has_gone(population):
    sample = with_descriptions(draw_sample(population[0][:1], 1, 0), {("l", "0"): "Blue Heron"})
    assert (sample["left_item"][0].as_py(), sample["right_item"][0].as_py()) == ("Blue Heron", None)
