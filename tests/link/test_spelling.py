import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.link import spelling
from reviews_dag.link.records import prepare_records
from reviews_dag.link.roles import Role


@pytest.mark.parametrize(
    ("clean", "spellings", "expected"),
    [
        (spelling.plain_streets, ["910 Seventh Avenue", "910 7th Av."], "910 7th av"),
        (spelling.plain_names, ["Hunting Party, The (2007)", "THE Hunting Party"], "hunting party"),
        (
            spelling.plain_names,
            ["Joe’s Café & Bar™", "Joe&#39;s Cafe &amp; Bar, Inc."],
            "joes cafe bar",
        ),
        (spelling.plain_names, ["Saw II", "Saw 2"], "saw 2"),
        (spelling.plain_names, ["联华超市"], "联 华 超 市"),
        (
            spelling.phone_keys,
            ["+1 212-555-0142", "212/555-0142 ext. 12", "2125550142.0"],
            "5550142",
        ),
        (spelling.phone_keys, ["555-0142; 555-0199", "5550142 / 5550199"], "5550142 5550199"),
        (spelling.phone_keys, [None, "none", "12346", "000-000-0000"], ""),
        (spelling.postal_keys, ["02134-7391", "2134.0", "02134"], "2134"),
    ],
)
def test_spellings_of_one_value_agree(clean, spellings, expected):
    assert set(clean(pa.array(spellings, pa.string())).tolist()) == {expected}


def test_quantities_and_years():
    amounts = pa.array(["1 hr. 13 min.", "73 min", "$1,299.50", "4,5", "none"])
    np.testing.assert_equal(spelling.as_quantities(amounts), [73, 73, 1299.5, 4.5, np.nan])
    longitudes = pa.array(["-74.5", "−74.5", "(74.5)", "74.5-", "-74,5", "-７４.５"])
    assert set(spelling.as_numbers(longitudes)) == {-74.5}
    dates = pa.array(["8 September 1960 (USA)", "1960-09-08", "19600908", "9/8/1960", "n/a"])
    np.testing.assert_equal(spelling.years_of_dates(dates), [1960] * 4 + [np.nan])


@given(st.lists(st.none() | st.text(max_size=30), max_size=6))
def test_plain_words_are_single_spaced_and_independent_of_other_rows(texts):
    plain = spelling.plain_words(pa.array(texts, pa.string())).tolist()
    assert plain == [spelling.plain_words(pa.array([t], pa.string()))[0].as_py() for t in texts]
    assert all(text == " ".join(text.split()) for text in plain)


def test_roles_come_from_headers(table):
    header = "ID|Product Title|street_address|ZIP|Tel|lat|lng|modelno|Release Date|row_id"
    assert prepare_records(table(header, "1|a|b|c|d|1|2|e|f|g")).roles == {
        "Product Title": Role.NAME,
        "street_address": Role.ADDRESS,
        "ZIP": Role.POSTAL_CODE,
        "Tel": Role.PHONE,
        "lat": Role.LATITUDE,
        "lng": Role.LONGITUDE,
        "modelno": Role.CODE,
        "Release Date": Role.YEAR,
        "row_id": Role.IGNORED,
    }


def test_roles_come_from_values(table):
    rows = [
        f"Diner {n}x|{n} Elm St|(212) 555-01{n}|{1900 + 2 * n}|${n}.99|{n}|thai"
        for n in range(10, 40)
    ]
    roles = prepare_records(table("a|b|c|d|e|f|g", *rows)).roles
    expected = ["name", "address", "phone", "year", "number", "ignored", "text"]
    assert [roles[header] for header in "abcdefg"] == expected
