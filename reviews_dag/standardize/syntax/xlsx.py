"""The cells of an xlsx file as text, streamed from its XML.

openpyxl is several times as slow. calamine gives no number formats, without which a postal code
shown as 02030 reads as 2030.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, time
from functools import lru_cache, partial
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser
from zipfile import ZipFile

from defusedxml.ElementTree import iterparse
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from reviews_dag.standardize.fields import as_text

# Larger blocks hold enough elements at once to keep the garbage collector busy.
_BLOCK_BYTES = 2**12
_ZERO_PADDED = re.compile(r"0{2,}(\\?[- ]0+)*")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F)_")


class Workbook:
    """`sheets` gives the path in the archive of each sheet, by its title."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        links = list(self._children("xl/_rels/workbook.xml.rels", "*"))
        self._strings = [
            _text(string)
            for path in _targets(links, "sharedStrings").values()
            for string in self._children(path, "*")
        ]
        book = self._whole("xl/workbook.xml")
        paths = _targets(links, "worksheet")
        self.sheets = {
            sheet.attrib["name"]: paths[value]
            for sheet in book.iterfind("{*}sheets/*")
            for name, value in sheet.items()
            if name.endswith("}id") and value in paths
        }
        from_1904 = any(each.get("date1904") in ("1", "true") for each in book)
        self._spellers = {
            str(style): _speller(code, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
            for path in _targets(links, "styles").values()
            for style, code in enumerate(_number_formats(self._whole(path)))
        }

    def rows(self, path: str) -> Iterator[tuple[int, list[str]]]:
        """The rows that the sheet stores, each with its number."""
        number = 0
        for row in self._children(path, "*/{*}sheetData"):
            number = int(float(row.get("r", number + 1)))
            value_tag = row.tag.removesuffix("row") + "v"
            cells: list[str] = []
            for cell in row:
                if letters := cell.get("r", "").rstrip("0123456789"):
                    cells += [""] * (column_index_from_string(letters) - 1 - len(cells))
                cells.append(self._cell_text(cell, cell.findtext(value_tag)))
            yield number, cells

    def _cell_text(self, cell: Element, value: str | None) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_text, cell))
        if not value:
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "n":
            return self._spellers.get(cell.get("s", "0"), _number)(value)
        return str(value == "1").lower() if kind == "b" else _unescaped(value)

    def _whole(self, path: str) -> Element:
        root = Element("root")
        root.extend(list(self._children(path, "*")))
        return root

    def _children(self, path: str, parent: str) -> Iterator[Element]:
        """The children of one element of a part, each dropped from memory once it is read."""
        with self._archive.open(path) as part:
            # The safe parser is slow, so it reads only the start, where entities are declared.
            next(iterparse(part, ("start",), forbid_dtd=True))
            part.seek(0)
            builder = TreeBuilder()
            document, parser = builder.start("document", {}), XMLParser(target=builder)
            while block := part.read(_BLOCK_BYTES):
                parser.feed(block)
                if (found := document.find(parent)) is not None:
                    yield from found[:-1]  # The last one may be unfinished.
                    del found[:-1]
            parser.close()
            yield from document.findall(f"{parent}/*")


def _targets(links: list[Element], kind: str) -> dict[str, str]:
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join("/xl", link.attrib["Target"]))[1:]
        for link in links
        if link.attrib["Type"].endswith(f"/{kind}")
    }


def _number_formats(styles: Element) -> list[str]:
    codes = BUILTIN_FORMATS | {
        int(each.attrib["numFmtId"]): each.attrib["formatCode"]
        for each in styles.iterfind("{*}numFmts/*")
    }
    return [codes.get(int(each.get("numFmtId", 0)), "") for each in styles.iterfind("{*}cellXfs/*")]


def _text(string: Element) -> str:
    """A string is one text, or runs with a font each. Phonetic readings are no part of it."""
    pieces = [
        (part.text or "") if part.tag.endswith("}t") else _text(part)
        for part in string
        if not part.tag.endswith("}rPh")
    ]
    return _unescaped("".join(pieces))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text


def _speller(code: str, epoch: datetime) -> Callable[[str], str]:
    if is_date_format(code):
        return partial(_date, epoch)
    return partial(_padded, code.replace("\\", "")) if _ZERO_PADDED.fullmatch(code) else _number


def _number(value: str) -> str:
    return value if value.isdigit() else as_text(float(value)) or ""


def _padded(code: str, value: str) -> str:
    digits = _number(value)
    if not digits.isdigit() or len(digits) > code.count("0"):
        return digits
    return code.replace("0", "{}").format(*digits.zfill(code.count("0")))


@lru_cache(maxsize=2**12)
def _date(epoch: datetime, value: str) -> str:
    with suppress(OverflowError, ValueError):
        moment = from_excel(float(value), epoch)
        return str(
            moment.date() if type(moment) is datetime and moment.time() == time() else moment
        )
    return _number(value)
