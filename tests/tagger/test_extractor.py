import pickle
import subprocess
import sys

import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.aspects.categories import ASPECT_CATEGORIES, CONTEXT_CATEGORIES
from reviews_dag.aspects.extraction import MENTION_SCHEMA, SENTENCE_SCHEMA
from reviews_dag.aspects.neural import tagging
from reviews_dag.aspects.neural.extractor import SHIPPED_WEIGHTS, NeuralExtractor
from reviews_dag.domains import DOMAINS
from reviews_dag.errors import UserError

PHRASES = [
    "The crème brûlée was divine",
    "rude staff",
    "my wife hated the battery life",
    "😀👩‍👩‍👧",
    "way overpriced",
    *(" ", ". ", "!\n", ", but ", "¶", "\u0301"),
]
texts = st.lists(st.sampled_from(PHRASES) | st.text(max_size=5), max_size=12).map("".join)


def mentions(text, domain, *columns, kind="aspect"):
    found = NeuralExtractor().extract([text], domain).mentions.filter(pc.field("kind") == kind)
    return [tuple(row[column] for column in columns) for row in found.to_pylist()]


@pytest.mark.parametrize(
    ("domain", "text", "expected"),
    [
        (
            "restaurants",
            "The lobster ravioli was delicious but our waiter was rude.",
            [("lobster ravioli", "food quality", "positive"), ("waiter", "service", "negative")],
        ),
        (
            "hotels",
            "The location is perfect but the bed was uncomfortable.",
            [("location", "location", "positive"), ("bed", "rooms", "negative")],
        ),
        (
            "laptops",
            "The screen is gorgeous but the battery life is poor.",
            [("screen", "screen/design", "positive"), ("battery life", "battery", "negative")],
        ),
        (
            "movies",
            "The soundtrack is wonderful but the plot is predictable.",
            [("soundtrack", "music", "positive"), ("plot", "story", "negative")],
        ),
        (
            "beauty",
            "The scent is lovely but the packaging is flimsy.",
            [("scent", "scent", "positive"), ("packaging", "packaging", "negative")],
        ),
        (
            "products",
            "The price is great but the instructions are confusing.",
            [("price", "price", "positive"), ("instructions", "usability", "negative")],
        ),
    ],
)
def test_two_aspects_of_a_sentence_get_their_own_polarity(domain, text, expected):
    found = mentions(text, domain, "term", "category", "polarity")
    assert [mention for mention in found if mention[0]] == expected


def test_each_opinion_on_a_term_gets_a_row():
    found = mentions("The bread was warm and fresh.", "restaurants", "term", "opinion")
    assert found == [("bread", "warm"), ("bread", "fresh")]


def test_an_implicit_aspect_has_no_span():
    found = mentions("Way too expensive.", "restaurants", "start", "term", "category", "polarity")
    assert found == [(None, None, "price", "negative")]


def test_contexts_take_the_longest_term_and_are_not_parts_of_dishes():
    text = "A wonderful place for Mother's Day. The summer rolls were soggy."
    found = mentions(text, "restaurants", "term", "category", "polarity", kind="context")
    assert found == [("Mother's Day", "time", "positive")]


@pytest.mark.parametrize("filler", ["We sat down at noon. ", "and then we sat down "])
def test_the_end_of_a_long_review_is_read(filler):
    text = filler * 600 + ". The tiramisu was awful."
    start = text.index("tiramisu")
    assert (start, "negative") in mentions(text, "restaurants", "start", "polarity")


@given(st.lists(texts, max_size=4), st.sampled_from(DOMAINS))
def test_offsets_are_exact_and_categories_are_the_domains(batch, domain):
    found = NeuralExtractor().extract(batch, domain)
    assert (found.sentences.schema, found.mentions.schema) == (SENTENCE_SCHEMA, MENTION_SCHEMA)
    for row in found.mentions.to_pylist():
        for words, prefix in ((row["term"], ""), (row["opinion"], "opinion_")):
            start, end = row[f"{prefix}start"], row[f"{prefix}end"]
            assert words == (None if start is None else batch[row["text_index"]][start:end])
        categories = ASPECT_CATEGORIES if row["kind"] == "aspect" else CONTEXT_CATEGORIES
        assert row["category"] in categories[domain]


@given(st.lists(texts, min_size=2, max_size=8))
def test_a_text_gives_the_same_bits_alone_and_in_a_batch(batch):
    together = NeuralExtractor().extract(batch * 5, "restaurants")
    for index, text in enumerate(batch):
        for alone, among in zip(
            NeuralExtractor().extract([text], "restaurants"), together, strict=True
        ):
            own = among.filter(pc.field("text_index") == index)
            assert own.drop_columns("text_index") == alone.drop_columns("text_index")


def test_a_review_may_straddle_two_passes(monkeypatch):
    batch = ["Great pizza. Slow service. Too loud for my kids.", "", "Cheap beer. Never again."]
    whole = NeuralExtractor().extract(batch, "restaurants")
    monkeypatch.setattr(tagging, "_SENTENCES_AT_ONCE", 2)
    assert NeuralExtractor().extract(batch, "restaurants") == whole


def test_it_travels_to_workers_without_its_model():
    extractor = NeuralExtractor()
    extractor.extract(["Nice room."], "hotels")
    assert len(pickle.dumps(extractor)) < 1000


def test_the_shipped_model_is_small_and_needs_no_torch():
    assert sum(file.stat().st_size for file in SHIPPED_WEIGHTS.iterdir()) < 25_000_000
    program = (
        "import sys; from reviews_dag.aspects.neural.extractor import NeuralExtractor;"
        "NeuralExtractor().extract(['Nice room.'], 'hotels');"
        "print(sorted({'torch', 'transformers'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(UserError, match="holds no model"):
        NeuralExtractor(adapted=tmp_path).extract(["Nice room."], "hotels")


def test_a_term_does_not_end_in_linking_words():
    text = "Even better though was the roast pork with a side of yellow rice and red beans."
    terms = NeuralExtractor().extract([text], "restaurants").mentions["term"].to_pylist()
    assert terms[0].startswith("roast pork")
    assert not terms[0].endswith((" with", " a"))
