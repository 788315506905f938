"""Opening an Excel workbook with openpyxl, so that it gives what the file stores.

Left alone, openpyxl changes or drops a few things as it reads. Every use of its private names that
prevents this is here. It needs the extra `tables`.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from lxml import etree
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.xml.constants import SHARED_STRINGS

from .rows import Merge

_STRICT_NAMESPACE = "http://purl.oclc.org/ooxml/"


class Workbook:
    """A workbook whose sheets are read row by row.

    A date comes as the number that is stored for it. A formula comes as its text, or with
    `results` as the value that was stored for it.

    Attributes:
        sheets: openpyxl's, by title.
        epoch: the day from which dates count.
        has_stale_results: whether the results are placeholders, as XlsxWriter's zeros are.
    """

    def __init__(self, file: BinaryIO, source: str, results: bool = False) -> None:
        with reading(source), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and other parts that are not read
            reader = _Reader(file, read_only=True, data_only=results, keep_links=False)
            reader.read()
            main_part = reader.archive.read(reader.parser.workbook_part_name)
            root = etree.fromstring(main_part, etree.XMLParser(resolve_entities=False))
        if _STRICT_NAMESPACE in root.tag:
            raise ValueError(
                f"{source} is a Strict Open XML Spreadsheet, which can't be read. Save it as an "
                "ordinary Excel Workbook."
            )

        book = reader.wb
        # openpyxl would round a date, and turn a number that is out of range into an error.
        book._date_formats = set()
        self.epoch = book.epoch
        self.sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write too small a size, which cuts rows off
        settings = root.find("{*}calcPr")
        self.has_stale_results = settings is not None and settings.get("fullCalcOnLoad") == "1"


def merges_of(sheet: Any) -> list[Merge]:
    """The cells that are merged over several rows, which a read-only sheet does not list."""
    merges = []
    with sheet._get_source() as xml:
        for element in _elements(xml, "{*}row", "{*}mergeCell"):
            if element.tag.endswith("mergeCell"):
                first_column, first_line, _, last_line = range_boundaries(element.get("ref"))
                if last_line > first_line:
                    merges.append(Merge(first_column - 1, first_line, last_line))
    return merges


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Report whatever openpyxl raises: errors of the zip, of the XML, or for a missing part."""
    try:
        yield
    except Exception as error:
        raise ValueError(
            f"{source} is not a whole workbook ({error}). Save it again as xlsx, without a "
            "password."
        ) from error


class _Reader(ExcelReader):
    """Keeps the escapes in shared strings, of which openpyxl would undo one kind by half."""

    def read_strings(self) -> None:
        part = self.package.find(SHARED_STRINGS)
        if part is not None:
            with self.archive.open(part.PartName[1:]) as xml:
                self.shared_strings = [Text.from_tree(s).content for s in _elements(xml, "{*}si")]


def _elements(xml: BinaryIO, *tags: str) -> Iterator[Any]:
    """The elements with these tags, of which only one is in memory at a time."""
    for _, element in etree.iterparse(xml, tag=tags, resolve_entities=False):
        yield element
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]
