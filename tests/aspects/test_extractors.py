import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.aspects.baseline import VocabularyExtractor
from reviews_dag.aspects.categories import ASPECT_CATEGORIES, CONTEXT_CATEGORIES
from reviews_dag.aspects.extraction import MENTION_SCHEMA, SENTENCE_SCHEMA
from reviews_dag.aspects.propagation.extractor import PropagationExtractor
from reviews_dag.aspects.propagation.learning import Propagated, propagate
from reviews_dag.aspects.propagation.links import parse_links
from reviews_dag.domains import DOMAINS

WORDS = "great not bad too slow but food was crêpes 😀 İ wife overpriced , . room mofongo & n't"
texts = st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join), max_size=4)


def found(extractor, text, *columns):
    mentions = extractor.extract([text], "restaurants").mentions.to_pylist()
    return [tuple(mention[c] for c in columns or ("term", "polarity")) for mention in mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great food and the service was slow.", [("food", "positive"), ("service", "negative")]),
        ("The truffle fries weren't very good.", [("truffle fries", "negative")]),
        ("We had soup but the view is lovely.", [("soup", "neutral"), ("view", "positive")]),
        ("The curry was too sweet.", [("curry", "negative")]),
        ("Not only good pasta.", [("pasta", "positive")]),
        ("The mofongo was really great.", [("mofongo", "positive")]),
        ("We had a great time.", []),
    ],
)
def test_baseline_pairs_terms_with_opinions(text, expected):
    assert found(VocabularyExtractor(), text) == expected


def test_baseline_finds_contexts_and_implicit_aspects():
    assert found(
        VocabularyExtractor(), "My wife found it overpriced.", "kind", "term", "category"
    ) == [
        ("context", "wife", "social"),
        ("aspect", None, "price"),
    ]


def check_contract(extractor, batch, domain):
    sentences, mentions = extractor.extract(batch, domain)
    assert (sentences.schema, mentions.schema) == (SENTENCE_SCHEMA, MENTION_SCHEMA)
    categories = {"aspect": ASPECT_CATEGORIES[domain], "context": CONTEXT_CATEGORIES[domain]}
    for m in mentions.to_pylist():
        text = batch[m["text_index"]]
        assert m["term"] is None or text[m["start"] : m["end"]] == m["term"]
        assert m["opinion"] is None or text[m["opinion_start"] : m["opinion_end"]] == m["opinion"]
        assert m["category"] in categories[m["kind"]]
    alone = [m for text in batch for m in extractor.extract([text], domain).mentions["term"]]
    assert alone == list(mentions["term"])


@given(texts, st.sampled_from(DOMAINS))
def test_baseline_keeps_the_extractor_contract(batch, domain):
    check_contract(VocabularyExtractor(), batch, domain)


def test_propagation_keeps_the_extractor_contract(parser):
    extractor = PropagationExtractor(Propagated({}, {}))
    check_contract(
        extractor, ["Café 😀. The crêpes were great for my wife.", "", "Bad room"], "hotels"
    )


def learn(*sentences, times=2):
    reviews = [[links] for links in parse_links(sentences)] * times
    return propagate(reviews, {"great": 1.0})


def test_propagation_follows_all_four_links_from_one_seed(parser):
    learnt = learn(
        "The screen is great.",
        "I looked at the screen and the keyboard.",
        "The screen is great and vivid.",
        "The speakers are vivid but tinny.",
        "It has a great case, and the case is solid.",
        "The weather was cloudy.",
    )
    assert set(learnt.targets) == {"screen", "keyboard", "speakers", "case"}
    assert {word: score > 0 for word, score in learnt.opinions.items()} == {
        "vivid": True,
        "tinny": False,
        "solid": True,
    }


def test_one_review_starts_no_chain(parser):
    assert learn("The screen is great and vivid.", times=1) == Propagated({}, {})


def test_propagation_extracts_with_what_it_learnt(parser):
    extractor = PropagationExtractor(Propagated({"patio": 2}, {"zesty": 0.5}))
    text = "We sat on the patio. The fish tacos and the salsa were not zesty."
    assert found(extractor, text, "term", "polarity", "opinion") == [
        ("patio", "neutral", None),
        ("fish tacos", "negative", "zesty"),
        ("salsa", "negative", "zesty"),
    ]


def test_propagation_runs_as_a_markets_extractor(parser, run_stage):
    reviews = ["The broth was great and zingy."] * 2 + ["The noodles were zingy."]
    reviews += [{"text": "The tea was great and smoky.", "split": "test"}] * 2
    stage = run_stage(reviews, extractor="double_propagation", propagation_words=1000)
    assert stage.rows("SELECT term FROM propagated_terms ORDER BY term") == [("broth",), ("zingy",)]
    assert stage.rows("SELECT aspect, polarity FROM mentions WHERE review_id = 'r2'") == [
        ("noodles", "positive")
    ]
