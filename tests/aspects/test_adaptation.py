import random

import numpy as np
import pytest

from reviews_dag.aspects.adaptation.labels import is_held_out, read_sentence_labels, worth_labelling
from reviews_dag.aspects.adaptation.milps import Sentence, SentenceModel, StarredReview, fit_milps
from reviews_dag.aspects.adaptation.scoring import classes_of, sentence_metrics
from reviews_dag.aspects.named_extractors import named_extractor
from reviews_dag.aspects.training import finetune
from reviews_dag.errors import UserError

# Slang that no lexicon knows, so whatever a model makes of it, it has learnt here.
SLANG = {1: "slaps", 0: "exists", -1: "flops"}


def sentence(polarity, number):
    return f"Dish number {number} on the card {SLANG[polarity]}."


def starred(count):
    draw = random.Random(0)
    for _ in range(count):
        polarities = draw.choices(list(SLANG), k=draw.randint(1, 4))
        texts = [sentence(polarity, draw.randrange(40)) for polarity in polarities]
        yield texts, 3 + 2 * float(np.mean(polarities))


def fit(**arguments):
    reviews = [StarredReview([Sentence(t) for t in texts], stars) for texts, stars in starred(200)]
    return fit_milps(reviews, **arguments)


PROBES = [Sentence(sentence(polarity, 99)) for polarity in SLANG]


def test_mil_recovers_sentence_polarity_from_stars_alone(tmp_path):
    model = fit()
    assert classes_of(model.scores(PROBES)) == list(SLANG)
    model.save(tmp_path)
    assert np.array_equal(SentenceModel.load(tmp_path).scores(PROBES), model.scores(PROBES))


def test_with_no_weight_on_stars_only_the_labels_count():
    opposite = [(Sentence(sentence(p, number)), -p) for p in SLANG for number in range(5)]
    scores = fit(labelled=opposite, star_weight=0).scores(PROBES)
    assert classes_of(scores) == [-polarity for polarity in SLANG]
    assert np.array_equal(scores, fit(labelled=opposite, star_weight=0).scores(PROBES))


def test_sentence_metrics():
    metrics = sentence_metrics([1, 1, 1, -1], [1, 1, -1, -1], [1, 1, -1, -1])
    assert metrics["macro_f1"] == pytest.approx((0.8 + 2 / 3) / 2)
    assert metrics["weighted_f1"] == pytest.approx((3 * 0.8 + 2 / 3) / 4)
    assert (metrics["accuracy"], metrics["rmse"]) == (0.75, 1.0)


def adapt(run_stage, edits, labels):
    (edits / "sentence_labels").mkdir()
    rows = "".join(f"{text},{label}\n" for text, label in labels.items())
    (edits / "sentence_labels" / "mine.csv").write_text("sentence,sentiment\n" + rows)
    reviews = [{"text": " ".join(texts), "rating": stars} for texts, stars in starred(200)]
    reviews += [{"text": "It zonks. It zonks. It zonks.", "split": "test", "rating": 5}]
    return run_stage(reviews, "sentences")


def test_an_adapted_model_that_wins_is_used_and_marked(run_stage, edits):
    stage = adapt(run_stage, edits, {sentence(p, n): p for p in SLANG for n in range(30)})
    assert stage.rows("""
        SELECT DISTINCT sentiment, learned_from_stars, extractor_score, score = adapted_score
        FROM sentences JOIN reviews USING (review_id) WHERE text[start + 1:"end"] LIKE '%flops.'
    """) == [("negative", True, 0, True)]
    model = SentenceModel.load(stage.builds["score_sentences"].source("sentence_model"))
    assert "zonks" not in model.features


def test_an_adapted_model_that_does_not_win_is_not_used(run_stage, edits):
    labels = {sentence(p, n): 0 for p in SLANG for n in range(30) if is_held_out(sentence(p, n))}
    stage = adapt(run_stage, edits, labels)
    assert stage.rows("SELECT DISTINCT sentiment, score, learned_from_stars FROM sentences") == [
        ("neutral", 0, False)
    ]
    assert stage.rows("SELECT max(adapted_score) > 0.5 FROM sentences") == [(True,)]
    assert "so the extractor gives" in stage.builds["adapt_sentiment"].notes[0]


def test_label_files_as_people_fill_them(tmp_path):
    file = tmp_path / "labels.csv"
    file.write_text("Sentiment;Sentence\n Positive ;'=good\n-1;bad\n;later\n;\n", "utf-8-sig")
    assert read_sentence_labels([file]) == {"=good": 1, "bad": -1, "later": None}
    for content, message in [
        ("text,label\nbad,awful\n", "labels 'bad' as 'awful'"),
        ("text,label\nbad,neg\nbad,pos\n", "second, different label"),
        ("text,stars\nbad,1\n", "no column 'sentiment'"),
    ]:
        file.write_text(content)
        with pytest.raises(UserError, match=message):
            read_sentence_labels([file])


def test_sentences_that_contradict_their_stars_are_offered_first(run_stage):
    contrary = next(
        text for n in range(9) if not is_held_out(text := f"Oh great, {n} more hours in line.")
    )
    reviews = [{"text": f"Wonderful, perfect dinner number {n}.", "rating": 5} for n in range(30)]
    reviews += [{"text": contrary, "rating": 1}]
    reviews += [
        {"text": "Oh great, a test review that is held back.", "rating": 1, "split": "test"}
    ]
    db = run_stage(reviews, "sentences").db
    assert worth_labelling(db, 1) == [contrary]
    offered = worth_labelling(db, 6, already={contrary})
    # Two drawn at random to judge by, and one of the thirty near repeats.
    assert sorted(map(is_held_out, offered)) == [False, True, True]
    assert all("dinner" in text for text in offered)


def test_a_finetuned_model_is_used_only_if_it_was_kept(run_stage, edits, monkeypatch):
    def train(labels, encoder, folder, seed):
        assert ([sentence.text for sentence in labels], encoder) == (["Great soup."], "org/bert")
        return finetune.Verdict(12, {"terms": 50.0}, {"terms": 75.0})

    monkeypatch.setattr(finetune, "finetune", train)
    (edits / "aspect_labels").mkdir()
    (edits / "aspect_labels" / "mine.csv").write_text("text,term\nGreat soup.,soup\n")
    (edits / "encoder.txt").write_text("org/bert\n")
    stage = run_stage(["Great soup."], "finetuning_metrics", extractor="neural")
    assert stage.rows("SELECT model, metric, value, sample_size FROM finetuning_metrics") == [
        ("shipped", "terms_f1", 0.75, 12),
        ("finetuned", "terms_f1", 0.5, 12),
    ]
    build = stage.builds["finetune_extractor"]
    assert "is not kept" in build.notes[0]
    folder = build.destination / "finetuned_extractor"
    assert named_extractor("neural", folder).adapted is None
    (folder / "model.json").touch()
    assert named_extractor("neural", folder).adapted == folder
