import html
import json
from datetime import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.standardize.cleaning import ratings
from reviews_dag.standardize.cleaning.dates import AmbiguousDateError, DateReader
from reviews_dag.standardize.cleaning.text import clean_text, clean_texts
from reviews_dag.standardize.literals import parse_literal

MARKUP = ["<br />", "<", ">", "&amp;", "&", ";", "[[VIDEOID:1]]", "\r", "\0", " ", "\xa0", "é", "a"]


@pytest.mark.parametrize(
    ("scraped", "written"),
    [
        ("One<br />two<BR>three\r\nfour", "One\ntwo\nthree\nfour"),
        ("&#34;Caf&eacute;&#34; &amp; &#x2764;&nbsp;&#55357;&#56832;", '"Café" & ❤ 😀'),
        ('<a class="x" href="/y?a=1&b=2">this</a> <b>one</b>', "this one"),
        ("[[VIDEOID:4cb5]] See [[ASIN:B00TF8ZF94 the kit]].", "See the kit."),
        ("Quiet stay   showReview(128, 'full');  ", "Quiet stay"),
        (r'a \\"real\\" one', 'a "real" one'),
        ("use &lt;b&gt; and &amp;lt;", "use <b> and &lt;"),
    ],
)
def test_markup_and_debris_go(scraped, written):
    assert clean_text(scraped) == written


@pytest.mark.parametrize(
    "text",
    ["null", "None", "I <3 it <sigh>", "a <b and c> d", "R&D; AT&T &copy cats", "“Crème” [sic]"],
)
def test_what_authors_write_stays(text):
    assert clean_texts(pa.array([text])).to_pylist() == [text]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0[(\\")))
def test_escaping_is_undone_exactly(text):
    assert clean_text(html.escape(text)) == text.strip()


@given(
    st.lists(st.none() | st.text() | st.lists(st.sampled_from(MARKUP)).map("".join)),
    st.integers(0, 2),
)
def test_a_column_is_cleaned_like_each_of_its_texts(texts, skipped):
    expected = [(text and clean_text(text)) or None for text in texts[skipped:]]
    assert clean_texts(pa.array(texts, pa.string())[skipped:]).to_pylist() == expected


@pytest.mark.parametrize(
    "text",
    [
        "2014-03-25 14:30:00",
        "2014-03-25T14:30Z",
        "2014-03-25T16:30:00.000+02:00",
        "2014/03/25 14:30",
        "25/03/2014 14:30",
        "3/25/14 2:30 PM",
        "25.03.2014, 14:30:00",
        "25-Mar-2014 14:30",
        "March 25th, 2014 at 2:30pm",
        "Tue, 25 Mar 2014 14:30:00 GMT",
        "Tue Mar 25 10:30:00 EDT 2014",
        "1395757800",
        "1395757800.0",
        "1395757800000",
        "1395757800000000000",
        "20140325143000",
        "41723.6041666667",
    ],
)
def test_dates_in_any_usual_spelling(text):
    assert DateReader().read(pa.array([text]))[0].to_pylist() == [datetime(2014, 3, 25, 14, 30)]


def test_the_order_of_day_and_month_comes_from_the_file_or_the_user():
    def first(texts, order=None):
        return DateReader(order).read(pa.array(texts))[0][0].as_py()

    assert first(["01/02/2024", "13/02/2024"]) == datetime(2024, 2, 1)
    assert first(["01/02/2024", "02/13/2024"]) == datetime(2024, 1, 2)
    assert first(["01/02/2024"], "day_first") == datetime(2024, 2, 1)
    assert first(["2024-01-02", "13/02/2024"]) == datetime(2024, 1, 2)
    with pytest.raises(AmbiguousDateError, match="01/02/2024"):
        first(["03/03/2024", "01/02/2024"])


def test_what_is_no_date_is_flagged_and_a_blank_is_not():
    times, flagged = DateReader().read(pa.array(["3 weeks ago", "March 5", "2014-13-45", "", None]))
    assert times.null_count == 5
    assert flagged.to_pylist() == [True, True, True, False, False]


@given(st.lists(st.text("0123456789-/.: T+eZMarpm²٣", max_size=25), max_size=4))
def test_any_text_is_a_plausible_date_or_none(texts):
    times, _ = DateReader("day_first").read(pa.array(texts, pa.string()))
    assert all(1900 <= time.year <= 2200 for time in times.to_pylist() if time)


@pytest.mark.parametrize(
    ("text", "scale", "expected"),
    [
        ("4,5", (1, 5), 4.5),
        ("4.0 out of 5 stars", (1, 5), 4),
        ("★★★☆☆", (1, 5), 3),
        ("0.5", (0.5, 5), 0.5),
        ("7", (1, 10), 3.5),
        ("0", (0, 100), 0.5),
        ("0", (1, 5), ratings.OFF_SCALE),
        ("4/10", (1, 5), ratings.OFF_SCALE),
        (" ", (1, 5), ratings.MISSING),
        ("good", (1, 5), ratings.UNREADABLE),
    ],
)
def test_ratings(text, scale, expected):
    assert ratings.stars(text, ratings.Scale(*scale)) == expected


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(-1e9, 1e9)
    | st.text()
    | st.text("'\"\\u,:{}(True"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(VALUES)
def test_python_literals_and_json_parse_to_what_they_spell(value):
    for spelled in (repr, ascii, json.dumps):
        assert parse_literal(spelled([value])) == [value]


def test_a_literal_is_never_run():
    with pytest.raises(ValueError, match="Expecting"):
        parse_literal("{'a': __import__('os').getpid()}")
