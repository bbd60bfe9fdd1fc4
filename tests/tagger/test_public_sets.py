"""Tests on the public label sets."""

import gzip
import html
import json
import re

import pytest

from reviews_dag.aspects.neural.extractor import SHIPPED_WEIGHTS, NeuralExtractor
from reviews_dag.aspects.training.corpus import admitted
from reviews_dag.aspects.training.model_labels import judged_sets
from reviews_dag.aspects.training.pool import pool_labels
from reviews_dag.aspects.training.scoring import score

SHIPPED = json.loads((SHIPPED_WEIGHTS / "model.json").read_text())


@pytest.fixture(scope="module")
def pool(shared_data):
    return pool_labels(shared_data / "labels", SHIPPED["recipe"]["development_percent"])


@pytest.fixture(scope="module")
def test_texts(shared_data):
    """The text of every test file, found and read without the readers under test."""
    texts = []
    for path in (shared_data / "labels").rglob("*.*"):
        if re.search("test|tst|spot-", path.name, re.IGNORECASE):
            content = (gzip.open if path.suffix == ".gz" else open)(path, "rb").read().decode()
            if ".xml" in path.name:
                texts += map(html.unescape, re.findall("<text>(.*?)</text>", content, re.DOTALL))
            elif "spot" in path.name:
                texts += re.findall(r"^[-+0]\t(.*)", content, re.MULTILINE)
            else:
                lines = re.findall(r"^(.*?)(?:\t|####)", content, re.MULTILINE)
                split = re.compile(r"(?<= [.!?]) (?![.!?])" if "dmaste" in path.parts else "\n")
                texts += [sentence for line in lines for sentence in split.split(line)]
    return texts


def letters_and_digits(text):
    return "".join(c for c in text.lower() if c.isascii() and c.isalnum())


def test_no_test_sentence_was_trained_on(pool, test_texts):
    assert pool.digest == SHIPPED["labelled_sentences_digest"]
    trained = {letters_and_digits(s.text) for sentences in pool.train.values() for s in sentences}
    assert len(trained) > 40_000
    assert len(test_texts) > 15_000
    assert trained.isdisjoint(map(letters_and_digits, test_texts))


def test_no_test_sentence_gets_into_the_text_for_distilling(pool, test_texts):
    offered = [("hotels", text) for text in [*test_texts, "A sentence that is in no set."]]
    assert list(admitted(pool, offered)) == offered[-1:]


def test_no_test_sentence_is_among_the_model_judged_ones(test_texts):
    assert judged_sets(("restaurants", text) for text in test_texts) == {}
    (judged,) = judged_sets([("restaurants", "AN ABSOLUTE JOKE")])["model_judged_restaurants"]
    assert judged.sentiment == "negative"


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("semeval14_restaurants", {"terms": 85, "terms_with_polarity": 72.6, "categories": 88.6}),
        ("semeval14_laptops", {"terms": 80, "terms_with_polarity": 62}),
        ("aste_14res", {"triplets": 68}),
        ("aste_14lap", {"triplets": 56}),
        ("spot_yelp", {"sentiment": 70}),
        # Short of the goal of 66: this guards what the shipped model reaches.
        ("spot_imdb", {"sentiment": 61.5}),
        ("oats_hotels", {"terms_with_polarity": 60}),
        ("oats_food", {"sentiment": 62}),
    ],
)
def test_the_shipped_model_keeps_its_quality(pool, name, floors):
    scores = score(NeuralExtractor(), pool.test[name])
    assert {
        measure: scores[measure] for measure in floors if scores[measure] < floors[measure]
    } == {}
