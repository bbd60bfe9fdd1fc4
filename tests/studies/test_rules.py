import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.language_tools.locations import find_parser, find_wordnet
from reviews_dag.language_tools.parser import load_parser
from reviews_dag.studies.rules.blocks import parse, split_words
from reviews_dag.studies.rules.patterns import MIN_SUPPORT, Condition, Patterns
from reviews_dag.studies.rules.phrasing import in_words
from reviews_dag.studies.rules.reconstruct import reconstruct, tokens_in_spans
from reviews_dag.studies.rules.selection import f1_score, select_as_published

WORDS = ["soup", "place", "take", "very", "cold", "the", "we", "and", "hot", "it"]


def random_sentences(count, seed=0, words=WORDS):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(words, 7)) for _ in range(count)]


def planted_marks(blocks):
    """`soup`, whatever follows `very`, and `place` unless it follows `take`."""
    word = blocks.tokens["word"].to_numpy()
    before = np.where(np.arange(len(word)) % 7, np.roll(word, 1), "")
    return (word == "soup") | (before == "very") | ((word == "place") & (before != "take"))


def test_planted_rules_are_recovered_with_their_exception():
    blocks = split_words(random_sentences(2000))
    found = {
        (one.setup, one.selection): one
        for one in reconstruct(blocks, {"aspect": planted_marks(blocks)}, seed=0)
    }
    default, published = found["L2 words", "default"], found["L2 words", "published"]
    assert {(str(rule.condition), rule.marks) for rule in default.rules} == {
        ("[word=soup]", True),
        ("[any] is 1 after [word=very]", True),
        ("[word=place]", True),
        ("[word=place] is 1 after [word=take]", False),
    }
    assert (default.fidelity, default.argument_values) == (1, 5)
    assert len(published.rules) > 2 * len(default.rules)
    assert 0.7 < found["L1 words", "default"].fidelity < 0.9
    assert {setup for setup, _ in found} == {"L1 words", "L2 words"}


def test_the_test_sentences_shape_no_rule():
    blocks = split_words(random_sentences(600))
    marked = planted_marks(blocks)
    tested = np.random.default_rng(0).permutation(600)[blocks.tokens["sentence"]] >= 480
    runs = [list(reconstruct(blocks, {"aspect": marks}, 0)) for marks in (marked, marked ^ tested)]
    for honest, spoilt in zip(*runs, strict=True):
        assert honest.rules == spoilt.rules
        assert spoilt.fidelity < 0.3 < honest.fidelity


def test_published_selection_equals_a_literal_reading_of_the_paper():
    blocks = split_words(random_sentences(400))
    marked = planted_marks(blocks) ^ (np.random.default_rng(1).random(2800) < 0.1)
    training, validation = np.arange(2800) < 2100, np.arange(2800) >= 2100
    candidates = Patterns(blocks, ["word"]).frequent(marked, relational=True)

    meets = candidates.tokens.toarray()
    hits, support = (meets & marked & training).sum(axis=1), (meets & training).sum(axis=1)
    generated = [rule for rule in range(len(meets)) if hits[rule] >= 5]
    generated.sort(key=lambda r: (-hits[r] / support[r], -support[r], candidates.keys[r]))
    covered, expected = np.zeros(2800, dtype=bool), []
    for rule in generated:
        wider = covered | meets[rule]
        if f1_score(wider[2100:], marked[2100:]) > f1_score(covered[2100:], marked[2100:]):
            covered = wider
            expected.append(candidates.keys[rule])
    chosen = select_as_published(candidates, marked, training, validation)
    assert chosen.matches.keys.tolist() == expected


@given(st.integers(0, 1000))
def test_conditions_match_the_tokens_that_their_text_describes(seed):
    blocks = split_words(random_sentences(8, seed, WORDS[:2]))
    word = [f"word={word}" for word in blocks.tokens["word"].to_pylist()]
    patterns = Patterns(blocks, ["word"])
    matches = patterns.frequent(np.ones(56, dtype=bool), relational=True)
    assert len(matches) > 2
    for row, key in enumerate(matches.keys):
        tag, relation, other_tag = patterns.condition(key)
        _, distance, side = (relation or "is 0 before").split()
        offset = int(distance) * (1 if side == "before" else -1)
        expected = [
            token
            for token in range(56)
            if 0 <= token % 7 + offset < 7
            and tag in (None, word[token])
            and other_tag in (None, word[token + offset])
        ]
        assert matches.of(row).tolist() == expected
        assert len(expected) >= MIN_SUPPORT


@given(st.lists(st.text("ab é😀.", max_size=12), min_size=1, max_size=4), st.data())
def test_a_token_is_marked_exactly_if_a_span_overlaps_it(sentences, data):
    tokens = split_words(sentences).tokens
    span = st.tuples(st.integers(0, len(sentences)), st.integers(0, 12), st.integers(1, 6))
    spans = [(at, start, start + size) for at, start, size in data.draw(st.lists(span, max_size=4))]
    expected = [
        any(
            row["sentence"] == at and row["start"] < end and row["end"] > start
            for at, start, end in spans
        )
        for row in tokens.to_pylist()
    ]
    assert (
        tokens_in_spans(tokens, *np.array(spans, dtype=int).reshape(-1, 3).T).tolist() == expected
    )


def test_all_six_building_blocks(unavailable):
    if not (find_parser() and find_wordnet()):
        unavailable("The parser or WordNet is missing; run `reviews-dag setup`.")
    from reviews_dag.language_tools.wordnet import load_wordnet

    sentences = [
        "The waiter was nice,  and he smiled at us.",
        "The soup and the bread were cold.",
        "The fish was cooked by the owner.",
    ]
    blocks = parse(sentences * 5, load_parser(), load_wordnet())
    word = blocks.tokens["word"].to_pylist()
    assert blocks.tokens.select(["pos", "synset"])[1:2].to_pylist() == [
        {"pos": "NN", "synset": "waiter.n.01"}
    ]
    assert {
        ("waiter", "dep:nsubj", "was"),
        ("waiter", "role:theme", "nice"),
        ("bread", "role:theme", "cold"),
        ("he", "role:agent", "smiled"),
        ("fish", "role:patient", "cooked"),
        ("owner", "role:agent", "cooked"),
        ("he", "coref:mention", "waiter"),
    } <= {
        (word[row["token"]], row["label"], word[row["other"]])
        for row in blocks.relations.to_pylist()
    }

    patterns = Patterns(blocks, ["pos", "synset"])
    keys = patterns.frequent(np.array(word) == "waiter", relational=True).keys
    assert {
        "[pos=NN] is role:theme of [synset=nice.a.01]",
        "[any] has coref:mention [pos=PRP]",
        "[synset=waiter.n.01] is 2 before [pos=JJ]",
    } <= {str(patterns.condition(key)) for key in keys}


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (("pos=NNS", "is 1 after", "word=the"), "a plural noun right after “the”"),
        (("pos=NN", "has dep:amod", None), "a singular noun with any word as describing adjective"),
        (
            (None, "is role:theme of", "synset=ice_cream.n.01"),
            "any word as theme of a word meaning “ice cream”",
        ),
        (("word=it", "is coref:mention of", "pos=FW"), "“it” that refers to a word tagged FW"),
    ],
)
def test_conditions_read_as_plain_words(condition, words):
    assert in_words(Condition(*condition)) == words
