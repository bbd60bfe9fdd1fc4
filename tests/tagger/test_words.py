import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.aspects.neural.words import LEAD, split_words

sentences = st.lists(st.text() | st.text("ab'’st .!¶é\u0301😀\u200d\n"), min_size=1, max_size=6)


def words_of(words, row):
    return range(words.bounds[row] + 1, words.bounds[row + 1])


@given(sentences)
def test_offsets_point_at_the_words_and_no_character_is_lost(texts):
    words = split_words(texts)
    for row, text in enumerate(texts):
        assert words.distinct[words.ids[words.leads[row]]] == LEAD
        named = [words.distinct[words.ids[n]] for n in words_of(words, row)]
        assert named == [text[words.starts[n] : words.ends[n]] for n in words_of(words, row)]
        assert "".join(named) == "".join(text.split())


@given(sentences, st.integers(1, 30))
def test_batches_hold_each_sentence_whole_and_once(texts, size):
    words = split_words(texts)
    rows = [row for batch in words.equal_length_batches(size) for row in batch.tolist()]
    assert sorted(rows) == [
        list(range(a, b)) for a, b in zip(words.leads, words.bounds[1:], strict=True)
    ]


def test_contractions_accents_and_repeated_marks():
    words = split_words(["Didn't like the cafe\u0301!!!"])
    assert list(np.take(words.distinct, words.ids[1:])) == [
        "Didn",
        "'t",
        "like",
        "the",
        "cafe\u0301",
        "!!!",
    ]
