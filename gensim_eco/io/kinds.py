"""Telling a file that is not text by its first bytes, and saying what to do with it."""

import re
from typing import NamedTuple


class Kind(NamedTuple):
    """What a file is, and how to get text from it."""

    what: str
    cure: str


XLSX = Kind("an Excel workbook", "Save the column that you need as plain text")
PARQUET = Kind("a Parquet file", XLSX.cure)
BINARY = Kind("binary data", "Give the text that it was made from")
_LOCK = Kind("the lock file of an open Word or Excel document", "Give the document itself")
_ZIP = rb"PK\x03\x04"
# A pattern sees the first bytes and then the name. None matches the start of any ordinary text.
_SIGNS = {
    rb"%PDF-\d": Kind("a PDF", "Extract its text first, as with pdftotext"),
    rb"\{\\rtf\d": Kind("an RTF document", "Save it as plain text"),
    rb"PAR1[\x00-\x08\x15-\x19]": PARQUET,
    _ZIP + rb".*(xl/(work|_rels|theme|styles|shared)|\.xls[xm]$)": XLSX,
    _ZIP + rb".*(\[Content_Types\]|word/|mimetypeapplication/|\.(docx|pptx|od[tsp]|epub)$)": Kind(
        "a Word or other office document", "Save it as plain text, or a spreadsheet as xlsx"
    ),
    rb"\xd0\xcf\x11\xe0": Kind(
        "an old Word or Excel file, or one with a password",
        "Save it as plain text, or a spreadsheet as xlsx without a password",
    ),
    _ZIP + rb"|7z\xbc\xaf|Rar!\x1a|.{257}ustar[ ]*\x00": Kind("an archive", "Unpack it first"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{,16}\x00|II\*\x00|MM\x00\*|RIFF.{4}WEBP": Kind(
        "an image", "Get any text in it with an OCR program"
    ),
}


def kind_of(head: bytes, name: str) -> Kind | None:
    """The kind of a file that starts so, if it is a well-known one that is not text."""
    if name.startswith("~$"):
        return _LOCK
    seen = head + name.lower().encode("ascii", "ignore")
    return next((kind for sign, kind in _SIGNS.items() if re.match(sign, seen, re.DOTALL)), None)
