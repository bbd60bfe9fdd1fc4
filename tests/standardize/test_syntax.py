"""Files as people save them, and files that are damaged."""

import csv
import io
import json
from contextlib import suppress
from datetime import datetime
from unittest.mock import patch

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.errors import UserError
from reviews_dag.standardize.syntax import blocks, json_documents

NAMES = ["user_id", "item_id", "rating", "date", "text"]
ROWS = [[f"u{n}", f"00{n}", 4.5, "2024-01-31", f'Crème, "{n}"\nnull'] for n in range(10)]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
EXPECTED = [(user, item, 4.5, datetime(2024, 1, 31), text) for user, item, _, _, text in ROWS]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet("Data")
    for row in [
        ["Reviews"],
        [],
        NAMES,
        *([u, int(i), r, datetime(2024, 1, 31), t] for u, i, r, _, t in ROWS),
    ]:
        sheet.append(row)
    for (cell,) in sheet["B4:B13"]:
        cell.number_format = "000"
    book.save(file)
    return file.getvalue()


def parquet():
    table, file = pa.Table.from_pylist(RECORDS), io.BytesIO()
    times = pa.array([datetime(2024, 1, 31)] * 10, pa.timestamp("ns", "Asia/Tokyo"))
    pq.write_table(table.set_column(3, "date", times), file)
    return file.getvalue()


def kept(shard):
    columns = ("user_id", "item_id", "rating", "reviewed_at", "text")
    return [tuple(review[column] for column in columns) for review in shard.reviews]


CSV = delimited([NAMES, *ROWS])
SAVED = {
    "csv": CSV,
    "bom and semicolons": "\ufeffsep=;\n"
    + delimited([NAMES, *ROWS], delimiter=";").replace("4.5", "4,5"),
    "tabs": delimited([NAMES, *ROWS], delimiter="\t", lineterminator="\n"),
    "old mac": delimited([NAMES, *ROWS], quoting=csv.QUOTE_ALL, lineterminator="\r").replace(
        "\n", "\r"
    ),
    "title and blank rows": "Export,,,,\n\n"
    + delimited([[n.upper() for n in NAMES], [""] * 5, *ROWS, []]),
    "joined end to end": delimited([NAMES, *ROWS[:5], NAMES, *ROWS[5:]]),
    "index column": delimited([["", *NAMES], *([n, *row] for n, row in enumerate(ROWS))]),
    "json lines": RECORDS,
    "json array": json.dumps(RECORDS),
    "wrapped json": {"count": 10, "results": RECORDS},
    "concatenated json": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "python literals": "\n".join(map(repr, RECORDS)),
    "xlsx": workbook(),
    "parquet": parquet(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_reviews(read, content):
    shard = read(content)
    assert kept(shard) == EXPECTED
    assert not shard.rejects


def test_blank_rows_of_a_parquet_file_are_skipped(read):
    pq.write_table(
        pa.Table.from_pylist([*RECORDS[:9], {}, {}, {}, RECORDS[9]]), file := io.BytesIO()
    )
    shard = read(file.getvalue())
    assert (kept(shard), shard.reviews[-1]["line"], shard.rejects) == (EXPECTED, 13, [])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_as_the_cause_and_can_be_declared(read, encoding):
    with pytest.raises(UserError, match="encoding"):
        read(CSV.encode(encoding))
    assert kept(read(CSV.encode(encoding), encoding=encoding)) == EXPECTED


LINES = [json.dumps(record) for record in RECORDS]
PRETTY = json.dumps(RECORDS, indent=1)
DAMAGED = {
    "json line cut off": ("\n".join(LINES)[:-20], 9, 10, "cut off"),
    "json line garbled": ("\n".join([LINES[0], '{"user_id": ??}', *LINES[2:]]), 1, 2, "malformed"),
    "first line garbled": ("\n".join([LINES[0][20:], *LINES[1:]]), 0, 1, "malformed"),
    "array cut off": (PRETTY[:-20], 9, 65, "cut off"),
    "array garbled": (PRETTY.replace('"u1"', "u1"), 1, 9, "malformed"),
    "wrapper cut off": ('{"reviews": ' + PRETTY[:-20], 9, 65, "cut off"),
    "csv cut off in a text": (CSV[:-6], 9, 20, "cut off"),
    "csv field missing": (CSV.replace("u1,001,", "u1,"), 1, 4, "wrong number of fields"),
    "csv quote lost": (CSV.replace('null"\r\nu2', "null\r\nu2"), 1, 4, "quote"),
    "csv byte": (CSV.encode().replace(b"u1,", b"\xff1,"), 1, 4, "UTF-8"),
    "no item": (CSV.replace("u1,001,", "u1,,"), 1, 4, "item id missing"),
    "no date": (CSV.replace("001,4.5,2024-01-31", "001,4.5,soon"), 1, 4, "date not understood"),
    "zero stars": (CSV.replace("001,4.5", "001,0"), 1, 4, "off its scale"),
    "no stars": (CSV.replace("001,4.5", "001,"), 1, 4, "rating missing"),
}


@pytest.mark.parametrize(("content", "lost", "line", "cause"), DAMAGED.values(), ids=DAMAGED)
def test_a_bad_record_is_rejected_with_its_line_and_the_rest_loads(
    read, content, lost, line, cause
):
    shard = read(content)
    assert kept(shard) == EXPECTED[:lost] + EXPECTED[lost + 1 :]
    (reject,) = shard.rejects
    assert (reject["file"], reject["line"]) == ("dump", line)
    assert cause in reject["reason"]
    assert "Cr" in reject["raw"] or "??" in reject["raw"]


def test_a_damaged_document_keeps_its_hotel(read):
    reviews = [{"Ratings": {"Overall": "4"}, "ReviewID": f"r{n}"} for n in range(6)]
    text = json.dumps({"Reviews": reviews, "HotelInfo": {"HotelID": "9"}})
    for broken in ('"r2"', '"r5"'):
        shard = read(text.replace(broken, "?"))
        assert [review["item_id"] for review in shard.reviews] == ["9"] * 5
        assert len(shard.rejects) == 1


def test_over_a_fifth_malformed_fails_and_a_fifth_does_not(read):
    assert len(read("\n".join([*LINES[:8], "{", "{"])).reviews) == 8
    with pytest.raises(UserError, match=r"3 of 10 .* Expected reviews table, but line 8"):
        read("\n".join([*LINES[:7], "{", "{", "{"]))


def test_another_scale_is_never_guessed(read):
    content = "item_id,rating\na,4\nb,8\nc,10\n"
    with pytest.raises(UserError, match=r"10, 8.*rating_scale"):
        read(content)
    assert [r["rating"] for r in read(content, rating_scale=(1, 10)).reviews] == [2, 4, 5]


def test_an_ambiguous_date_names_its_line_and_the_option(read):
    with pytest.raises(UserError, match=r"line 3: the date 01/02/2024.*date_order"):
        read("item_id,rating,date\na,4,\nb,4,01/02/2024\n")


def test_a_stray_quote_in_a_tab_separated_file_is_text(read):
    shard = read('item_id\trating\ttext\na\t4\t"Best" ever\nb\t4\t"Never closed\nc\t4\t5" wide\n')
    assert [r["text"] for r in shard.reviews] == ['"Best" ever', '"Never closed', '5" wide']


TEXTS = st.lists(
    st.text('ab é,;"\n\t{}]', max_size=12).map(lambda t: f"x{t}x"), min_size=1, max_size=12
)


@given(TEXTS, st.sampled_from(",;\t"), st.integers(40, 120))
def test_delimited_files_read_alike_wherever_blocks_end(read, texts, separator, block_bytes):
    rows = [["item_id", "text", "rating"], *([n, text, 4] for n, text in enumerate(texts))]
    with patch.object(blocks, "BLOCK_BYTES", block_bytes):
        shard = read(delimited(rows, delimiter=separator))
    lines = [2 + n + "".join(texts[:n]).count("\n") for n in range(len(texts))]
    assert [(r["text"], r["line"]) for r in shard.reviews] == list(zip(texts, lines, strict=True))


@given(TEXTS, st.sampled_from([None, 1]), st.integers(5, 120))
def test_json_arrays_read_alike_wherever_blocks_end(read, texts, indent, block_bytes):
    records = [{"item_id": 1, "rating": 4.0, "text": text, "ok": True} for text in texts]
    with patch.object(json_documents, "BLOCK_BYTES", block_bytes):
        shard = read(json.dumps(records, indent=indent, ensure_ascii=False))
    assert [review["text"] for review in shard.reviews] == texts


LARA = "<Author>Al\n<Content>Good\n<Date>Mar 2, 2014\n<Rating>4\t3\n\n" * 10
YELP = "".join(json.dumps(r | {"business_id": "b", "stars": 4}) + "\n" for r in RECORDS)


@pytest.mark.parametrize("sample", [CSV, PRETTY, YELP, LARA], ids=["csv", "array", "lines", "lara"])
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=3)), max_size=3))
def test_any_damage_gives_a_clear_error_or_a_full_account(read, sample, edits):
    content = sample.encode()
    for share, removed, inserted in edits:
        position = int(share * len(content))
        content = content[:position] + inserted + content[position + removed :]
    with suppress(UserError):
        shard = read(content)
        listed = sum(item["is_listed"] for item in shard.items)
        assert shard.files[0].records == len(shard.reviews) + listed + len(shard.rejects)
