from dataclasses import replace

import numpy as np
import pytest
import torch

from reviews_dag.aspects.categories import ASPECT_CATEGORIES
from reviews_dag.aspects.neural.scores import Scores
from reviews_dag.aspects.neural.tagging import tag_texts
from reviews_dag.aspects.neural.words import split_words
from reviews_dag.aspects.training.labels import Label, LabelledSentence, Layer, find_pair
from reviews_dag.aspects.training.scoring import score_extraction
from reviews_dag.aspects.training.targets import Targets

CATEGORIES = ASPECT_CATEGORIES["restaurants"]


def labelled(text, sentiment, *quads):
    labels = tuple(Label(*find_pair(text, term, opinion), *rest) for term, opinion, *rest in quads)
    return LabelledSentence(text, "restaurants", labels, ~Layer.NOTHING, sentiment)


SENTENCES = [
    labelled(
        "Hot, very fresh naan bread curry but rude staff",
        "positive",
        ("naan bread", "Hot", "food quality", "positive"),
        ("naan bread", "very fresh", "food quality", "positive"),
        ("curry", "", "food quality", "neutral"),
        ("staff", "rude", "service", "negative"),
    ),
    labelled("Far too dear", "negative", ("", "too dear", "price", "negative")),
    labelled("We sat down", "neutral"),
]


class Oracle:
    """Scores that say exactly what the training targets say."""

    def score(self, words, domain):
        targets = Targets(SENTENCES, words, CATEGORIES)

        def chosen(choices, count):
            return np.float32(40) * (choices[..., None] == np.arange(count))

        def bits(masks):
            return (np.maximum(masks, 0)[:, None] >> np.arange(8) & 1).astype(np.float32)

        ones = np.ones((len(words.ids), 1), np.float32)
        return Scores(
            CATEGORIES,
            term=chosen(np.maximum(targets.term, 0), 3),
            opinion=chosen(np.maximum(targets.opinion, 0), 3),
            polarity=chosen(np.maximum(targets.polarity, targets.plain_polarity), 3),
            as_target=np.hstack([80 * bits(targets.paired_bits), -40 * ones]),
            as_opinion=np.hstack([bits(targets.own_bit), ones]),
            category=chosen(targets.category, len(CATEGORIES)),
            sentiment=chosen(targets.sentiment, 3),
            discussed=np.float32(80) * targets.discussed - 40,
            category_polarity=chosen(targets.category_polarity, 3).reshape(len(SENTENCES), -1),
        )


@pytest.fixture(scope="module")
def perfect():
    return tag_texts([sentence.text for sentence in SENTENCES], "restaurants", Oracle())


def test_decoding_the_targets_gives_the_labels_back(perfect):
    found = perfect.mentions.select(["term", "opinion", "category", "polarity"]).to_pylist()
    assert [tuple(row.values()) for row in found] == [
        ("naan bread", "Hot", "food quality", "positive"),
        ("naan bread", "very fresh", "food quality", "positive"),
        ("curry", None, "food quality", "neutral"),
        ("staff", "rude", "service", "negative"),
        (None, "too dear", "price", "negative"),
    ]
    assert set(score_extraction(perfect, SENTENCES).values()) == {100}


def test_scores_equal_those_worked_by_hand(perfect):
    other = labelled(
        SENTENCES[0].text,
        "negative",
        ("bread", "Hot", "food quality", "positive"),
        ("curry", "", "food quality", "positive"),
        ("staff", "rude", "ambience", "negative"),
    )
    assert score_extraction(perfect, [other, *SENTENCES[1:]]) == pytest.approx(
        {
            "terms": 100 * 2 / 3,
            "terms_with_polarity": 100 / 3,
            "triplets": 100 * 2 / 5,
            "categories": 100 * 2 / 3,
            "sentiment": 100 * (2 / 3 + 1) / 2,
        }
    )


def test_only_what_was_labelled_is_penalized():
    sentence = SENTENCES[0]
    scores = Oracle().score(split_words([s.text for s in SENTENCES]), "restaurants")
    words = split_words([sentence.text])
    tensors = {
        name: torch.tensor(value[None, : len(words.ids)] if len(value) > 3 else value[:1]).float()
        for name, value in vars(scores).items()
        if name != "categories"
    }

    def loss(labelled):
        targets = Targets([labelled], words, CATEGORIES)
        return targets.loss(Scores(CATEGORIES, **tensors), np.array([0])).item()

    assert loss(sentence) == pytest.approx(0, abs=1e-6)
    bare = replace(sentence, labels=(), layers=Layer.NOTHING, sentiment=None)
    assert loss(bare) == 0
    for layer in (Layer.TERMS, Layer.OPINIONS, Layer.CATEGORIES):
        assert loss(replace(bare, layers=layer)) > 40
