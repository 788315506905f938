"""A corpus as passages of text: from plain text, HTML, WikiExtractor's output, tables and DocBins.

`gensim_eco.files.formats` decides each file's format, and this module reads it accordingly.
"""

import html
import io
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple, TextIO

from gensim_eco.files import formats
from gensim_eco.files.folders import readable_files
from gensim_eco.files.opening import open_rows, rows_in
from gensim_eco.files.rows import RowOptions
from gensim_eco.files.streams import is_regular_file, name_of, open_bytes
from gensim_eco.files.text import among, codec_of, decoded
from gensim_eco.files.text_column import column_texts

from .lines import PIECE_LENGTH, read_pieces, split_text, unwrapped
from .web_pages import read_page

logger = logging.getLogger(__name__)

_FORMATS = ("text", "html", "wiki", "jsonl", "csv", "docbin")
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
    """How to read a corpus and split it. The fields are options of `train_model`."""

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
        if self.format not in (None, *_FORMATS):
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

    def can_read(file: Path) -> bool:
        if formats.is_binary_table(file):
            # A column that the user named must be in every table, so its lack is an error later.
            return bool(options.text_field) or _has_texts(file, options.rows)
        return _is_docbin(file, options)

    files = readable_files(source, can_read)
    if not any(formats.named_format(file) == "html" for file in files):
        return files
    kept = [file for file in files if formats.named_format(file) != "page part"]
    if len(kept) < len(files):
        message = "Skipped %d scripts, styles and drawings beside the pages."
        logger.warning(message, len(files) - len(kept))
    return kept


def read_corpus(files: list[Path], options: TextOptions) -> Iterator[Passage]:
    """The passages of each file in turn."""
    with among(len(files)):
        for file in files:
            yield from read_passages(file, options)


def read_passages(path: Path, options: TextOptions) -> Iterator[Passage]:
    """The file's text in passages of bounded size. No sentence continues past one."""
    with open_bytes(path) as data:
        format = _format_of(data, path, options)
        if format == "docbin":
            yield from _docbin_passages(data.read(), name_of(path))
        elif format == "html":
            yield from _passages_of([read_page(data, path, options.encoding)], options)
        elif format == "wiki":
            with decoded(data, path, options.encoding) as stream:
                yield from map(_without_wiki_marks, _pieces_of(stream))
        elif format == "text":
            if not is_regular_file(path):  # a file was looked at before any work
                check_has_no_field(path, options)
            with decoded(data, path, options.encoding) as stream:
                pieces = _pieces_of(stream)
                yield from pieces if options.tokenized else unwrapped(pieces)
        else:
            yield from _table_passages(data, path, format, options)


def is_plain_text(path: Path, options: TextOptions) -> bool:
    """Whether this is a file of plain lines, which can be read more than once."""
    if not is_regular_file(path):
        return False
    with open_bytes(path) as data:
        return _format_of(data, path, options) == "text"


def check_has_no_field(source: Path, options: TextOptions) -> None:
    """Refuse a field that was named for plain text."""
    if options.text_field and not options.format:
        raise ValueError(
            f"{name_of(source)} looks like plain text, which has no field {options.text_field!r}. "
            "Leave `text_field` out, or set `format` to csv or jsonl."
        )


def _format_of(data: io.BufferedReader, path: Path, options: TextOptions) -> str:
    """The file's format. Looking at its start reads nothing away."""
    if _is_docbin(path, options):
        return "docbin"
    start = data.peek()
    return formats.binary_table_format(path, start) or formats.corpus_format(
        path,
        _first_line(start, options.encoding),
        options.format,
        options.text_field,
        options.delimiter,
    )


def _is_docbin(path: Path, options: TextOptions) -> bool:
    return (options.format or formats.named_corpus_format(path)) == "docbin"


def _first_line(start: bytes, encoding: str | None) -> formats.FirstLine:
    # A bad byte is reported when the file is read, with its line.
    stream = io.TextIOWrapper(io.BytesIO(start), codec_of(start, encoding), errors="replace")
    line = stream.readline(PIECE_LENGTH)
    while line.isspace():
        line = stream.readline(PIECE_LENGTH)
    return formats.FirstLine(line, is_cut=len(line) == PIECE_LENGTH)


def _has_texts(table: Path, options: RowOptions) -> bool:
    """Whether the table has the column, with anything in it. The log says why if it can't tell."""
    try:
        with open_rows(table, options) as rows:
            return next(column_texts(rows, options), None) is not None
    except (ValueError, ImportError) as error:
        logger.warning("%s", error)
        return False


def _table_passages(
    data: io.BufferedReader, path: Path, format: str, options: TextOptions
) -> Iterator[str]:
    expected = "delimited" if format == "csv" else "jsonl"
    with rows_in(data, path, options.rows, expected) as rows:
        texts = column_texts(rows, options.rows)
        if format == "wiki jsonl":
            texts = map(_without_wiki_marks, texts)
        yield from _passages_of(texts, options)


def _pieces_of(stream: TextIO) -> Iterator[str]:
    """The lines from the first that is not blank, a long one in pieces."""
    return dropwhile(str.isspace, read_pieces(stream))


def _passages_of(texts: Iterable[str], options: TextOptions) -> Iterator[str]:
    """Each text's lines, a long one in pieces."""
    for text in texts:
        pieces = (piece for line in text.splitlines() for piece in split_text(line))
        yield from pieces if options.tokenized else unwrapped(pieces)


def _without_wiki_marks(text: str) -> str:
    return _WIKI_TAG.sub(" ", html.unescape(text))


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
        spans = doc.sents if has_sentences else [doc[:]]
        for span in spans:
            for start in range(0, len(span), _TOKENS_IN_PIECE):
                piece = span[start : start + _TOKENS_IN_PIECE]
                words = [token.text for token in piece]
                spaces = [bool(token.whitespace_) for token in piece]
                yield SplitText(words, spaces, has_sentences)
