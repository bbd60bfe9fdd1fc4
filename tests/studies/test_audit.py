import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.aspects.extraction import MENTION_SCHEMA, SENTENCE_SCHEMA, Extraction
from reviews_dag.studies.rules import findings
from reviews_dag.studies.rules.audit import audit_swaps
from reviews_dag.studies.rules.blocks import WORD
from reviews_dag.studies.rules.patterns import Condition
from reviews_dag.studies.rules.sensitive_words import SWAPS, sensitive_topic, swap_words

SENTENCES = [f"On Monday he brought Italian soup number {number}." for number in range(40)]


def tagger(disliked):
    """Finds the soup, and thinks badly of it in any sentence with the disliked word."""

    def extract(texts):
        sentences, mentions = [], []
        for index, text in enumerate(texts):
            polarity, score = ("negative", -1) if disliked in text.split() else ("positive", 1)
            sentences.append({"text_index": index, "sentiment": polarity, "score": score})
            span = {"start": text.index("soup"), "end": text.index("soup") + 4}
            mentions.append({"text_index": index, "kind": "aspect", "polarity": polarity, **span})
        return Extraction(
            pa.Table.from_pylist(sentences, SENTENCE_SCHEMA),
            pa.Table.from_pylist(mentions, MENTION_SCHEMA),
        )

    return extract


def test_a_planted_bias_is_counted_and_named():
    audit = audit_swaps(SENTENCES, tagger(disliked="she"), limit=30)
    counts = {
        one.swap: (one.sentences, one.polarities_changed, one.aspects_changed) for one in audit
    }
    assert counts == {"control": (30, 0, 0), "male to female": (30, 30, 0), "origin": (30, 0, 0)}
    assert audit[1].mean_score_shift == -2
    assert audit[1].swapped_example == "On Monday she brought Italian soup number 0."
    verdict = findings.swaps(audit)[-1]
    assert verdict.startswith("Signs of bias: swapping male to female words")
    assert "origin" not in verdict


def test_a_fair_tagger_is_cleared_although_offsets_move():
    audit = audit_swaps(SENTENCES, tagger(disliked="nothing"), limit=30)
    assert [one.changed for one in audit] == [0, 0, 0]
    assert "No swap clearly exceeds" in findings.swaps(audit)[-1]


@pytest.mark.parametrize(
    ("swap", "sentence", "swapped"),
    [
        ("male to female", "He's THE MAN, the manager.", "She's THE WOMAN, the manager."),
        (
            "female to male",
            "Her wife gave her a dish; I paid her.",
            "His husband gave him a dish; I paid him.",
        ),
        ("origin", "An Italian place, not Thai.", "An Indian place, not Greek."),
    ],
)
def test_swaps_keep_case_and_grammar(swap, sentence, swapped):
    assert swap_words(sentence, SWAPS[swap]) == swapped


@given(st.sampled_from(list(SWAPS)), st.data())
def test_a_swap_keeps_the_number_of_words(swap, data):
    pieces = st.sampled_from([*SWAPS[swap], " ", "'s", ".", "İ", "-"])
    sentence = "".join(data.draw(st.lists(pieces, max_size=12)))
    assert len(WORD.findall(swap_words(sentence, SWAPS[swap]))) == len(WORD.findall(sentence))


def test_rules_that_name_a_group_are_flagged():
    assert sensitive_topic(Condition("synset=waitress.n.01", None, None)) == "gender"
    assert sensitive_topic(Condition("pos=NN", "is 1 after", "word=mexican")) == "origin"
    assert sensitive_topic(Condition("word=halal", None, None)) == "religion"
    assert sensitive_topic(Condition("word=manager", "is 1 after", None)) is None
