"""Passages of text from plain text, HTML, WikiExtractor's output, tables and DocBins."""

import html
import json
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

from gensim_eco.files.columns import counted_place
from gensim_eco.files.formats import BINARY_FORMATS, binary_rows, open_rows, suffix_of
from gensim_eco.files.kinds import Kind
from gensim_eco.files.rows import RowOptions
from gensim_eco.files.text import (
    STDIN,
    among,
    decoded,
    kind_in,
    name_of,
    open_bytes,
    readable_files,
)
from gensim_eco.files.text_rows import RowReader

from .lines import PIECE_LENGTH, read_pieces, split_text, unwrapped
from .web_pages import page_text

logger = logging.getLogger(__name__)

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    ".spacy": "docbin",
}
_JSON_START = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_ARRAY_START = re.compile(r'\s*\[\s*(\{\s*("[^"]*"\s*:|$)|$)')
_HTML_START = re.compile(r"\s*(<(\?xml|!--)[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
_WIKI_JSON = re.compile(r'\s*\{"id": "\d+", ("revid": |"url": "[^"]*\?curid=)')  # WikiExtractor's
_PROSE_SUFFIXES = (".md", ".rst")
_PAGE_PARTS = (".css", ".js", ".svg")
_WIKI_START = re.compile(r"\s*<doc [^>]*\bid=")
# Only the tags that WikiExtractor leaves behind: other angle brackets are text.
_WIKI_TAG = re.compile(
    r"<doc .*>|</?(?:doc|br|d[dlt]|[ou]l|li|poem|ref|span|div|a|templatestyles|\w*include\w*)"
    r"(?: [^<>]*)?/?>"
)
_TOKENS_IN_PIECE = 2_000


class SplitText(NamedTuple):
    """Text that comes already split. It is one sentence, or the source marks none."""

    words: list[str]
    spaces: list[bool]
    is_sentence: bool


Passage = str | SplitText


@dataclass(frozen=True)
class TextOptions:
    """How to read a corpus and split it."""

    lang: str = "en"
    tokenized: bool = False
    lower: bool = True
    format: str | None = None
    text_field: str | None = None
    encoding: str | None = None
    plain_lower: bool = False  # Python's `lower`, whatever the language
    delimiter: str | None = None
    sheet: str | None = None
    header: bool = True

    def __post_init__(self) -> None:
        if self.format not in (None, "text", "wiki", *_FORMAT_OF_SUFFIX.values()):
            raise ValueError(
                f"`format` is {self.format!r}. Use text, html, wiki, jsonl, csv or docbin."
            )

    @property
    def rows(self) -> RowOptions:
        """How to read a table."""
        return RowOptions(
            self.text_field or "text", self.header, self.sheet, self.delimiter, self.encoding
        )


def corpus_files(source: Path, options: TextOptions) -> list[Path]:
    """The files to read. In a folder, a workbook without the column is skipped as a PDF is."""

    def can_read(file: Path, kind: Kind) -> bool:
        if kind not in BINARY_FORMATS:
            return (options.format or _FORMAT_OF_SUFFIX.get(suffix_of(file))) == "docbin"
        if options.text_field:
            return True
        try:
            with open_rows(file, options.rows) as rows:
                return next(rows.column(options.rows), None) is not None
        except (ValueError, ImportError) as error:
            logger.warning("%s", error)
            return False

    files = readable_files(source, options.encoding, can_read)
    has_pages = any(_FORMAT_OF_SUFFIX.get(suffix_of(file)) == "html" for file in files)
    if has_pages and (parts := {file for file in files if suffix_of(file) in _PAGE_PARTS}):
        logger.warning("Skipped %d scripts, styles and drawings beside the pages.", len(parts))
        return [file for file in files if file not in parts]
    return files


def read_corpus(files: list[Path], options: TextOptions) -> Iterator[Passage]:
    """The passages of each file in turn."""
    with among(len(files)):
        for file in files:
            yield from read_passages(file, options)


def read_passages(path: Path, options: TextOptions) -> Iterator[Passage]:
    """The file's text in passages of bounded size. No sentence continues past one."""
    with open_bytes(path) as data:
        if (options.format or _FORMAT_OF_SUFFIX.get(suffix_of(path))) == "docbin":
            yield from _docbin_passages(data.read(), name_of(path))
        elif kind_in(data, path) in BINARY_FORMATS:
            with binary_rows(data, path, options.rows) as rows:
                yield from _cut(rows.column(options.rows), options)
        else:
            with decoded(data, path, options.encoding) as stream:
                yield from _text_passages(stream, path, options)


def is_plain_text(path: Path, options: TextOptions) -> bool:
    """Whether this is a file of plain lines, which can be read more than once."""
    named = options.format or _FORMAT_OF_SUFFIX.get(suffix_of(path), "text")
    if path == STDIN or not path.is_file() or named != "text":
        return False
    with open_bytes(path) as data:
        if kind_in(data, path) in BINARY_FORMATS:
            return False
        with decoded(data, path, options.encoding) as stream:
            return _format(path, _first_line(stream)[1], options) == "text"


def check_has_no_field(source: Path, options: TextOptions) -> None:
    """Refuse a field that was named for plain text."""
    if options.text_field and not options.format:
        raise ValueError(
            f"{name_of(source)} looks like plain text, which has no field {options.text_field!r}. "
            "Leave `text_field` out, or set `format` to csv or jsonl."
        )


def _text_passages(stream: TextIO, path: Path, options: TextOptions) -> Iterator[str]:
    blank_lines, head = _first_line(stream)
    format = _format(path, head, options)
    is_wiki = format == "wiki" or (not options.format and _WIKI_JSON.match(head))
    if format in ("jsonl", "csv") or (format == "wiki" and _JSON_START.match(head)):
        kind, top = "delimited" if format == "csv" else "jsonl", "\n" * blank_lines + head
        texts = RowReader(stream, name_of(path), kind, options.rows, top).column(options.rows)
        yield from _cut(map(_without_wiki_marks, texts) if is_wiki else texts, options)
    elif format == "html":
        yield from _cut([page_text(head, stream, name_of(path))], options)
    elif format == "wiki":
        yield from map(_without_wiki_marks, read_pieces(stream, head))
    else:
        if path == STDIN or not path.is_file():  # a file was looked at before any work
            check_has_no_field(path, options)
        pieces = read_pieces(stream, head)
        yield from pieces if options.tokenized else unwrapped(pieces)


def _cut(texts: Iterable[str], options: TextOptions) -> Iterator[str]:
    for text in texts:
        lines = (piece for line in text.splitlines() for piece in split_text(line))
        yield from lines if options.tokenized else unwrapped(lines)


def _without_wiki_marks(text: str) -> str:
    text = html.unescape(text)
    return _WIKI_TAG.sub(" ", text) if "<" in text else text


def _first_line(stream: TextIO) -> tuple[int, str]:
    """The number of blank lines at the top, and the start of the line after them."""
    blank_lines = 0
    while (head := stream.readline(PIECE_LENGTH)).isspace():
        blank_lines += head.endswith("\n")
    return blank_lines, head


def _format(path: Path, head: str, options: TextOptions) -> str:
    if named := options.format or _FORMAT_OF_SUFFIX.get(suffix_of(path)):
        return named
    if _WIKI_START.match(head):
        return "wiki"
    if _HTML_START.match(head) and (suffix_of(path) != ".txt" or "<!doctype" in head.lower()):
        return "html"
    is_object = _JSON_START.match(head) and (len(head) == PIECE_LENGTH or _is_json(head))
    # A line with a bracket alone is no sure sign in a file, whose suffix could have told.
    is_array = _ARRAY_START.match(head) and ('"' in head or path == STDIN or options.text_field)
    if is_object or is_array:
        return "jsonl"
    if suffix_of(path) in _PROSE_SUFFIXES:
        return "text"
    if options.delimiter or counted_place(options.text_field) is not None:
        return "csv"
    # Whoever names a field has records, though a folder of them may also hold a README.
    if (options.text_field or "\n").casefold() in re.split(r'\s*["\t,;|\n]\s*', head.casefold()):
        return "csv"
    # Prose has a space after its commas.
    if path == STDIN and "text" in re.split(r'["\t,;|\n]', head.lower()) and ", " not in head:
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


def _docbin_passages(data: bytes, name: str) -> Iterator[SplitText]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        docs = DocBin().from_bytes(data)
    except (ValueError, KeyError, TypeError):
        raise ValueError(
            f"{name} is not a spaCy DocBin, or is damaged. Save it with `DocBin.to_disk`."
        ) from None
    for doc in docs.get_docs(Vocab()):
        has_sentences = doc.has_annotation("SENT_START")
        for span in doc.sents if has_sentences else [doc[:]]:
            for start in range(0, len(span), _TOKENS_IN_PIECE):
                piece = span[start : start + _TOKENS_IN_PIECE]
                spaces = [bool(token.whitespace_) for token in piece]
                yield SplitText([token.text for token in piece], spaces, has_sentences)
