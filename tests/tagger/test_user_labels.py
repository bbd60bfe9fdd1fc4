import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.aspects.training.formats import read_triplets
from reviews_dag.aspects.training.labels import Label, LabelledSentence, Layer, cut_into
from reviews_dag.aspects.training.user_labels import read_labels
from reviews_dag.errors import UserError

TEXT = "The fish soup was cold"
LABEL = Label((4, 13), (18, 22), None, "negative")


@pytest.fixture
def read(tmp_path):
    def read(content, name="labels.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(tmp_path / name, "restaurants")

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"text,term,opinion,polarity\n{TEXT},fish soup,cold,negative\n"),
        (
            "a.csv",
            f"\ufeffSentence;Aspect Term;Opinion;Sentiment\r\n\r\n{TEXT};Fish  Soup;COLD; NEG\r\n",
        ),
        ("a.csv", f"Our labels\n\ntext,term,opinion,polarity\n{TEXT},fish soup,cold,-1\n,,,\n"),
        ("a.txt", f"text\tterm\topinion\tpolarity\n{TEXT}\tfish soup\tcold\t-\n"),
        ("a.txt", f"\ufeff\n{TEXT}####[([1, 2], [4], 'NEG')]\r\n"),
    ],
)
def test_the_same_labels_however_they_were_saved(read, name, content):
    expected = LabelledSentence(TEXT, "restaurants", (LABEL,), Layer.TERMS | Layer.OPINIONS)
    assert read(content, name) == [expected]


def test_semeval_xml_of_both_years(read):
    of_2014 = f"""<sentences><sentence><text>{TEXT}</text><aspectTerms>
        <aspectTerm term="fish soup" polarity="conflict" from="4" to="13"/>
        </aspectTerms></sentence></sentences>"""
    assert read(of_2014, "a.xml")[0].labels == (Label((4, 13)),)
    of_2016 = f"""<Reviews><Review><sentences><sentence><text>{TEXT}</text><Opinions>
        <Opinion target="NULL" category="FOOD#PRICES" polarity="positive" from="0" to="0"/>
        </Opinions></sentence></sentences></Review></Reviews>"""
    assert read(of_2016, "a.xml")[0].labels == (Label(None, None, "price", "positive"),)


def test_a_bare_text_has_no_mention_and_a_bare_category_is_implicit(read):
    bare, implicit = read("text,term,category,polarity\nWe sat,,,\nSo dear,,Price,neg\n")
    assert (bare.labels, bare.layers) == ((), Layer.CATEGORIES)
    assert implicit.labels == (Label(None, None, "price", "negative"),)


@pytest.mark.parametrize(
    "rows",
    [
        "text,term\n{0},tea\n{0},tea\n",
        "text,term,opinion\n{0},tea,hot\n{0},tea,cold\n",
        "text,term,start\n{0},tea,4\n{0},tea,33\n",
    ],
)
def test_a_repeated_term_is_placed_by_order_opinion_or_offset(read, rows):
    (sentence,) = read(rows.format("Hot tea with steak and then cold tea"))
    assert [label.term for label in sentence.labels] == [(4, 7), (33, 36)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,stars\nFine,5\n", "needs the columns text and term"),
        ("a.csv", "text,term\nFine tea,tea\nFine steak,tea\n", "line 3: 'tea' does not occur"),
        ("a.csv", "text,term,polarity\nFine tea,tea,great\n", "'great' is no polarity"),
        ("a.csv", "text,term,category\nFine tea,tea,drinks\n", "no category of restaurants"),
        ("a.csv", "text,term\nFine tea,tea\n,tea\n", "line 3: the text is missing"),
        ("a.csv", "text,term,polarity\nBad tea,tea,0\nFine tea,tea,1\n", "0 could mean"),
        ("a.txt", "Fine tea####[([7], [0], 'POS')]\n", "line 1 is not of the form"),
        ("a.xml", "<sentences><sentence>", "not valid XML"),
        ("a.xml", '<?xml version="1.0" encoding="ansi"?><a/>', "not valid XML"),
        ("a.xml", "<html></html>", "has no <sentence>"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "not valid XML"),
        (
            "a.xml",
            '<s><sentence><text>Fine</text><aspectTerm term="tea"/></sentence></s>',
            "'tea' does not occur",
        ),
    ],
)
def test_bad_labels_name_their_fault(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(content, name)


@given(st.lists(st.text("abé😀,", min_size=1), min_size=1), st.data())
def test_triplet_tokens_become_character_spans(tokens, data):
    first = data.draw(st.integers(0, len(tokens) - 1))
    last = data.draw(st.integers(first, len(tokens) - 1))
    line = f"{' '.join(tokens)}####[({list(range(first, last + 1))}, [-1], 'POS')]"
    (sentence,) = read_triplets([line], "products")
    assert sentence.text[slice(*sentence.labels[0].term)] == " ".join(tokens[first : last + 1])


def test_cutting_a_passage_moves_spans_and_drops_what_cannot_be_placed():
    labels = (Label((13, 16), (9, 12), "price", "negative"), Label(category="service"))
    passage = LabelledSentence("We went. Bad tea.", "hotels", labels, ~Layer.NOTHING, "negative")
    first, second = cut_into(passage, [(0, 8), (9, 17)])
    assert (first.labels, first.sentiment, Layer.CATEGORIES in first.layers) == ((), None, False)
    assert second.labels == (Label((4, 7), (0, 3), "price", "negative"),)
