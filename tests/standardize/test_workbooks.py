"""Cells as Excel stores them, and workbooks that are damaged."""

import io
import re
from contextlib import suppress
from datetime import datetime
from zipfile import ZipFile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag.errors import UserError
from reviews_dag.standardize.syntax.xlsx import Workbook

SHEET = "xl/worksheets/sheet1.xml"


def saved(rows, number_format="General", **options):
    with xlsxwriter.Workbook(file := io.BytesIO(), options) as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": number_format})
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row, style)
    return file.getvalue()


def edited(content, part, edit):
    with ZipFile(io.BytesIO(content)) as old, ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == part else old.read(name))
    return file.getvalue()


def cells(content):
    return [row for _, row in Workbook(ZipFile(io.BytesIO(content))).rows(SHEET)]


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (2030, "00000", "02030"),
        (20301234, "00000\\-0000", "02030-1234"),
        (123456, "000", "123456"),
        (4.5, "00", "4.5"),
        (1393718400000, "0.00E+00", "1393718400000"),
        (datetime(2024, 1, 31), "m/d/yy", "2024-01-31"),
        (datetime(2024, 1, 31, 9, 30, 1), "dd.mm.yyyy hh:mm", "2024-01-31 09:30:01"),
        (1e12, "m/d/yy", "1000000000000"),
        (False, "General", "false"),
    ],
)
def test_a_cell_reads_as_its_format_means_it(value, number_format, text, from_1904):
    assert cells(saved([[value]], number_format, date_1904=from_1904)) == [[text]]


@pytest.mark.parametrize("inline", [False, True])
def test_text_is_unescaped_and_stays_in_its_column(inline):
    rows = [[f" <a> & é\r\n{n} ", "", "_x000D_"] for n in range(300)]
    assert cells(saved(rows, constant_memory=inline)) == rows


def test_text_in_several_fonts_is_joined_without_its_phonetic_reading():
    runs = b"<r><rPr><b/></rPr><t>Sea</t></r><r><t> Inn</t></r><rPh><t>see</t></rPh>"
    content = edited(saved([["x"]]), "xl/sharedStrings.xml", lambda x: x.replace(b"<t>x</t>", runs))
    assert cells(content) == [["Sea Inn"]]


HEADER = ["item_id", "rating", "text"]
REVIEWS = saved([HEADER, ["a", 4, "Good"], [], HEADER, ["b", 5]])


def test_a_repeated_header_and_a_stray_far_cell_are_no_records(read):
    stray = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    shard = read(edited(REVIEWS, SHEET, lambda xml: xml.replace(b"</sheetData>", stray)))
    assert [(r["item_id"], r["line"]) for r in shard.reviews] == [("a", 2), ("b", 5)]
    assert not shard.rejects


def test_cells_need_no_addresses(read):
    assert len(read(edited(REVIEWS, SHEET, lambda x: re.sub(rb' r="\w+"', b"", x))).reviews) == 2


@pytest.mark.parametrize(
    "edit",
    [
        lambda xml: xml[:-200],
        lambda xml: xml.replace(b"<worksheet", b'<!DOCTYPE w [<!ENTITY e "x">]><worksheet'),
    ],
    ids=["cut off", "entities"],
)
def test_a_damaged_sheet_is_refused(read, edit):
    with pytest.raises(UserError, match="damaged"):
        read(edited(REVIEWS, SHEET, edit))


@given(
    st.sampled_from([n for n in ZipFile(io.BytesIO(REVIEWS)).namelist() if n.startswith("xl/")]),
    st.floats(0, 1),
    st.integers(0, 9),
    st.text('<>/"-9Ze. ', max_size=3),
)
def test_any_damage_gives_a_clear_error_or_records(read, part, share, removed, inserted):
    def edit(xml):
        position = int(share * len(xml))
        return xml[:position] + inserted.encode() + xml[position + removed :]

    with suppress(UserError):
        read(edited(REVIEWS, part, edit))
