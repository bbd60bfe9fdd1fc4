import pyarrow as pa
import pytest

from reviews_dag.aspects.baseline import VocabularyExtractor
from reviews_dag.aspects.options import AspectsOptions
from reviews_dag.config import Market
from reviews_dag.language_tools.locations import find_parser, find_wordnet
from reviews_dag.studies.options import StudiesOptions
from reviews_dag.studies.steps import RULES
from reviews_dag.synthetic.market import SyntheticMarket
from reviews_dag.synthetic.tables import market_tables

MARKET = Market(
    name="test",
    aspects=AspectsOptions(extractor="vocabulary"),
    studies=StudiesOptions(rule_sentences=600, audit_sentences=30),
)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    reviews = market_tables(SyntheticMarket(reviews=600)).reviews
    # Characters of several bytes would show any confusion of offsets.
    texts = [f"Café ☕ {number}. {text}" for number, text in enumerate(reviews["text"].to_pylist())]
    reviews = reviews.drop_columns("text").append_column("text", pa.array(texts))
    extraction = VocabularyExtractor().extract(texts, "restaurants")

    def with_ids(table):
        for name in ("portal", "review_id"):
            table = table.append_column(name, reviews[name].take(table["text_index"]))
        return table

    return {
        "profile": pa.table({"domain": ["restaurants"]}),
        "finetuned_extractor": tmp_path_factory.mktemp("none"),
        "propagated_terms": pa.table(
            {"term": ["soup"], "role": ["target"], "reviews": [1], "score": [0]}
        ),
        "reviews": reviews,
        "sentences": with_ids(extraction.sentences),
        "mentions": with_ids(extraction.mentions),
    }


def fidelities(build):
    return dict(
        build.db.sql("SELECT model, value FROM rules_metrics WHERE metric = 'fidelity'").fetchall()
    )


def test_all_set_ups_are_mined_for_both_targets(run_step, inputs, unavailable):
    if not (find_parser() and find_wordnet()):
        unavailable("The parser or WordNet is missing; run `reviews-dag setup`.")
    build = run_step(RULES, inputs, MARKET)
    assert len(fidelities(build)) == 16
    assert fidelities(build)["rules_aspect_l2_blocks_default"] > 0.7
    assert "600 sentences" in build.findings[1]
    assert not any("setup" in note for note in build.notes)


def test_without_language_tools_the_word_set_ups_run(run_step, inputs, monkeypatch):
    monkeypatch.setattr("reviews_dag.studies.rules.step.find_parser", lambda: None)
    build = run_step(RULES, inputs, MARKET)
    assert len(fidelities(build)) == 8
    assert fidelities(build)["rules_aspect_l1_words_default"] > 0.7
    assert "`reviews-dag setup`" in build.notes[0]
    rules = build.db.sql("SELECT condition, example FROM tagger_rules WHERE setup = 'L1 words'")
    for condition, example in rules.fetchall():
        assert condition.replace("word=", "") in example.lower()
    audited = dict(build.db.sql("SELECT swap, sentences FROM bias_audit").fetchall())
    assert audited["male to female"] == 30


def test_without_text_it_says_so(run_step, inputs):
    build = run_step(RULES, inputs | {"sentences": inputs["sentences"][:0]}, MARKET)
    assert not build.findings
    assert "This market has 0." in build.notes[0]
