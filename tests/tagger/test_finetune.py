from itertools import product

import pytest

from reviews_dag.aspects.neural.extractor import NeuralExtractor
from reviews_dag.aspects.training.finetune import finetune
from reviews_dag.aspects.training.labels import Label, LabelledSentence, Layer, occurrences
from reviews_dag.errors import UserError


def labels_of(term):
    """Sixty texts in which only that word is a term."""
    texts = (
        f"the pizza was {verdict} again {when} {number}"
        for verdict, when, number in product(("good", "bad"), ("today", "soon", "later"), range(10))
    )
    return [
        LabelledSentence(text, "restaurants", (Label(*occurrences(text, term)),), Layer.TERMS)
        for text in texts
    ]


def test_a_winner_is_kept_and_leaves_the_rest_to_the_shipped_model(tiny_encoder, tmp_path):
    verdict = finetune(labels_of("again"), str(tiny_encoder), tmp_path / "model", steps=120)
    assert (verdict.held_out, verdict.adapted, verdict.shipped) == (
        12,
        {"terms": 100},
        {"terms": 0},
    )

    adapted, shipped = NeuralExtractor(adapted=tmp_path / "model"), NeuralExtractor()
    texts = ["the pizza was bad again today 3", "!? " * 400]
    found = adapted.extract(texts, "restaurants")
    assert found.mentions["term"][0].as_py() == "again"
    assert found.sentences == shipped.extract(texts, "restaurants").sentences
    assert adapted.fingerprint != shipped.fingerprint


def test_a_model_that_does_not_win_is_not_written(tiny_encoder, tmp_path):
    verdict = finetune(labels_of("pizza"), str(tiny_encoder), tmp_path / "model", steps=1)
    assert not verdict.adopted
    assert not (tmp_path / "model").exists()


def test_copies_do_not_count_as_more_labels(tiny_encoder, tmp_path):
    with pytest.raises(UserError, match=r"at least 50 different .* there are 10"):
        finetune(labels_of("pizza")[:10] * 9, str(tiny_encoder), tmp_path)


def test_a_folder_that_is_no_encoder_is_refused(tmp_path):
    with pytest.raises(UserError, match="cannot load the encoder"):
        finetune(labels_of("pizza"), str(tmp_path), tmp_path / "model")
