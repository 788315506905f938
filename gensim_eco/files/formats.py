"""Deciding a file's format, by its suffix or else by how it starts.

This module opens nothing. Its callers pass in the name, and what they have seen of the content.
"""

import json
import logging
import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ..paths import PathLike
from .columns import counted_place

logger = logging.getLogger(__name__)

_SUFFIXES_OF_FORMAT = {
    # Text
    "text": ".txt",
    "prose": ".md .rst",
    "csv": ".csv",
    "tsv": ".tsv",
    "json": ".json",
    "jsonl": ".jsonl .ndjson",
    "html": ".html .htm .xhtml",
    "page part": ".css .js .svg",
    # Not text, but we have a reader
    "xlsx": ".xlsx .xlsm",
    "parquet": ".parquet .parq .pq",
    "docbin": ".spacy",
    # Not read
    "pdf": ".pdf",
    "rtf": ".rtf",
    "office": ".docx .docm .dotx .pptx .ppsx .xlsb .odt .ods .odp .pages .numbers .epub",
    "old office": ".doc .xls .ppt .msg",
    "image": ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .heic .avif .ico .psd",
    "archive": ".zip .tar .tgz .7z .rar .jar .whl",
    "npy": ".npy",
    "binary": (
        ".mp3 .m4a .wav .flac .ogg .mp4 .mov .avi .mkv .webm .ttf .otf .woff .woff2 .eot "
        ".exe .dll .so .dylib .pyc .class .lnk .bin .db .sqlite .npz .pkl .pickle .pt .h5 "
        ".safetensors .feather .arrow .orc .avro"
    ),
}
_FORMAT_OF_SUFFIX = {
    suffix: format
    for format, suffixes in _SUFFIXES_OF_FORMAT.items()
    for suffix in suffixes.split()
}
_COMPRESSION_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$")

DELIMITED_FORMATS = ("csv", "tsv")
JSON_FORMATS = ("json", "jsonl")
BINARY_TABLE_FORMATS = ("xlsx", "parquet")

# What the commands write.
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".xlsx", ".parquet")
VECTOR_SUFFIXES = (".npy", ".jsonl", ".ndjson")
PATTERN_SUFFIXES = (".jsonl",)  # spaCy's EntityRuler opens no other
PLOT_SUFFIXES = (".png", ".svg")

# How a workbook or a Parquet file starts. Both marks hold control codes, as no text does.
_TABLE_OF_MARK = {b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet"}
# How one may start that has a password or is damaged, which its reader then reports.
_MARKS_OF_UNREADABLE_TABLES = (b"\xd0\xcf\x11\xe0", b"PAR1", b"PARE", b"\0\0\0\0")
_LIBRARY_OF_FORMAT = {"xlsx": "openpyxl", "parquet": "pyarrow"}


class NotText(NamedTuple):
    """What to tell a user about a file that is not text.

    `may_be_text` marks suffixes that text files have too: many an "Excel export" is a TSV file
    called .xls. Such a file is read if the user names it, but not if it lies in a folder.
    """

    what: str
    cure: str
    may_be_text: bool = False


_SAVE_COLUMN = "Save the column that you need as plain text"
_SAVE_DOCUMENT = "Save it as plain text, or a spreadsheet as xlsx without a password"
_BINARY = NotText("binary data", "Give the text that it was made from", may_be_text=True)
_NOT_TEXT = {
    "xlsx": NotText("an Excel workbook", _SAVE_COLUMN),
    "parquet": NotText("a Parquet file", _SAVE_COLUMN),
    "docbin": NotText("a spaCy DocBin", "Save its sentences as plain text"),
    "pdf": NotText("a PDF", "Extract its text first, as with pdftotext"),
    "rtf": NotText("an RTF document", "Save it as plain text"),
    "office": NotText("a Word or other office document", _SAVE_DOCUMENT),
    "old office": NotText("a Word or other office document", _SAVE_DOCUMENT, may_be_text=True),
    "image": NotText("an image", "Get any text in it with an OCR program"),
    "archive": NotText("an archive", "Unpack it first"),
    "npy": _BINARY,
    "binary": _BINARY,
    "lock": NotText("the lock file of an open Word or Excel document", "Give the document itself"),
}

# How JSON starts, for each thing that a caller may expect of a text of rows.
_JSON_ROWS_START = {
    # Anything: an object, a list of texts or lists, or a bracket on a line of its own.
    None: re.compile(r'\s*(\{\s*["}]|\[\s*["\[{]|[\[{] *\n)'),
    # A plain list, whose names may start with a bracket: a whole key or string must follow it.
    "list": re.compile(r'[\s\[]*\{\s*"[^"]*"\s*:|\s*\[\s*"[^"]*"\s*[,\]]'),
}
_OBJECT_START = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_ARRAY_START = re.compile(r'\s*\[\s*(\{\s*("[^"]*"\s*:|$)|$)')
_HTML_START = re.compile(r"\s*(<(\?xml|!--)[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
# The two forms of WikiExtractor's output.
_WIKI_START = re.compile(r"\s*<doc [^>]*\bid=")
_WIKI_JSON_START = re.compile(r'\s*\{"id": "\d+", ("revid": |"url": "[^"]*\?curid=)')


class FirstLine(NamedTuple):
    """A text's first line that is not blank. A long one `is_cut`."""

    text: str
    is_cut: bool


def named_format(path: PathLike) -> str | None:
    """The format that the file's name gives, not counting a suffix of compression."""
    name = Path(path).name.lower()
    if name.startswith("~$"):
        return "lock"
    suffix = Path(_COMPRESSION_SUFFIX.sub("", name)).suffix
    return _FORMAT_OF_SUFFIX.get(suffix)


def not_text(path: PathLike, start: bytes | None = None) -> NotText | None:
    """What the file is, if its name says that it is not text.

    Given its `start`, a text that is only called .xlsx or .parquet counts as text.
    """
    if start is not None and is_binary_table(path) and not binary_table_format(path, start):
        return None
    return _NOT_TEXT.get(named_format(path) or "")


def is_binary_table(path: PathLike) -> bool:
    """Whether the name is that of a workbook or a Parquet file."""
    return named_format(path) in BINARY_TABLE_FORMATS


def binary_table_format(path: PathLike, start: bytes) -> str | None:
    """Either "xlsx" or "parquet", or None if the file is neither.

    The start decides: a table in a pipe has no name, and some programs call a CSV file .xlsx.
    """
    other = not_text(path)
    if other and not other.may_be_text and not is_binary_table(path):
        return None  # such as a Word document, which starts as a workbook does
    for mark, format in _TABLE_OF_MARK.items():
        if start.startswith(mark):
            return format
    if is_binary_table(path) and (not start or start.startswith(_MARKS_OF_UNREADABLE_TABLES)):
        return named_format(path)
    return None


def expected_rows(path: PathLike) -> str:
    """What to expect of a user's table that is text: "delimited", "jsonl" or a plain "list"."""
    format = named_format(path)
    if format in DELIMITED_FORMATS:
        return "delimited"
    if format in JSON_FORMATS:
        return "jsonl"
    return "list"


def holds_json(expected: str | None, first_lines: list[str]) -> bool:
    """Whether a text of rows is JSON, given what the caller expected of it."""
    if expected == "jsonl":
        return True
    if expected not in _JSON_ROWS_START:
        return False
    return bool(_JSON_ROWS_START[expected].match("".join(first_lines[:3])))


def named_corpus_format(path: PathLike) -> str | None:
    """The format of a corpus file, if its name leaves no doubt."""
    format = named_format(path)
    if format in DELIMITED_FORMATS:
        return "csv"
    if format in JSON_FORMATS:
        return "jsonl"
    if format in ("html", "docbin"):
        return format
    return None


def corpus_format(
    path: PathLike, line: FirstLine, given: str | None, field: str | None, delimiter: str | None
) -> str:
    """One of "text", "html", "csv", "jsonl", "wiki" and "wiki jsonl" for a corpus file of text.

    `given`, `field` and `delimiter` are the user's options.
    """
    if given == "wiki" and _OBJECT_START.match(line.text):
        return "wiki jsonl"
    if given:
        return given
    format = named_corpus_format(path) or _unnamed_corpus_format(path, line, field, delimiter)
    if format == "jsonl" and _WIKI_JSON_START.match(line.text):
        return "wiki jsonl"
    return format


def check_installed(format: str | None) -> None:
    """Refuse a format whose library is missing."""
    if format not in _LIBRARY_OF_FORMAT:
        return
    try:
        import_module(_LIBRARY_OF_FORMAT[format])
    except ImportError:
        raise ImportError(f"A .{format} file needs: pip install 'spacy-eco[tables]'.") from None


def _unnamed_corpus_format(
    path: PathLike, line: FirstLine, field: str | None, delimiter: str | None
) -> str:
    """The format of a corpus file whose suffix does not settle it."""
    named = named_format(path)
    is_stdin = str(path) == "-"
    lowered = line.text.casefold()

    if _WIKI_START.match(line.text):
        return "wiki"
    # A .txt file may well start by quoting a tag, but hardly with a doctype.
    if _HTML_START.match(line.text) and (named != "text" or "<!doctype" in lowered):
        return "html"
    if _OBJECT_START.match(line.text) and (line.is_cut or _is_json(line.text)):
        return "jsonl"
    # A line with a bracket alone is no sure sign in a file, whose suffix could have told.
    if _ARRAY_START.match(line.text) and ('"' in line.text or is_stdin or field):
        return "jsonl"
    if named == "prose":
        return "text"

    if delimiter or counted_place(field) is not None:
        return "csv"
    # Whoever names a field has records, though a folder of them may also hold a README.
    if field and field.casefold() in re.split(r'\s*["\t,;|\n]\s*', lowered):
        return "csv"
    # Prose has a space after its commas.
    if is_stdin and "text" in re.split(r'["\t,;|\n]', lowered) and ", " not in lowered:
        logger.warning(
            "stdin is read as a table with the column 'text'. `format` can say otherwise."
        )
        return "csv"
    return "text"


def _is_json(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
