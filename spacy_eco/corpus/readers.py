"""Passages of text from plain, WikiExtractor, JSON Lines, CSV and DocBin files."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

from gensim_eco.io.rows import RowOptions
from gensim_eco.io.text import open_text
from gensim_eco.io.text_rows import RowReader

from .lines import PIECE_LENGTH, read_pieces, split_text, unwrapped

_FORMAT_OF_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".spacy": "docbin",
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$")
_JSON_START = re.compile(r'[\s\[]*\{\s*"[^"]*"\s*:')  # an array too, to be told the cure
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

    def __post_init__(self) -> None:
        if self.format not in (None, "text", "wiki", *_FORMAT_OF_SUFFIX.values()):
            raise ValueError(f"`format` is {self.format!r}. Use text, wiki, jsonl, csv or docbin.")


def read_passages(path: Path, options: TextOptions) -> Iterator[Passage]:
    """The file's text in passages of bounded size. No sentence continues past one."""
    if (options.format or _format_by_name(path)) == "docbin":
        yield from _docbin_passages(path)
        return
    with open_text(path, options.encoding) as stream:
        blank_lines, head = _first_line(stream)
        format = _format(path, head, options)
        if format in ("jsonl", "csv"):
            field, kind = options.text_field or "text", "delimited" if format == "csv" else format
            rows = RowReader(stream, path, kind, RowOptions(field), "\n" * blank_lines + head)
            for text in rows.column(RowOptions(field)):
                lines = (piece for line in text.splitlines() for piece in split_text(line))
                yield from lines if options.tokenized else unwrapped(lines)
        elif format == "wiki":
            for piece in read_pieces(stream, head):
                yield _WIKI_TAG.sub(" ", html.unescape(piece))
        else:
            pieces = read_pieces(stream, head)
            yield from pieces if options.tokenized else unwrapped(pieces)


def is_plain_text(path: Path, options: TextOptions) -> bool:
    """Whether this is a file of plain lines, which can be read more than once."""
    if not path.is_file() or (options.format or _format_by_name(path) or "text") != "text":
        return False
    with open_text(path, options.encoding) as stream:
        return _format(path, _first_line(stream)[1], options) == "text"


def _first_line(stream: TextIO) -> tuple[int, str]:
    """The number of blank lines at the top, and the start of the line after them."""
    blank_lines = 0
    while (head := stream.readline(PIECE_LENGTH)).isspace():
        blank_lines += head.endswith("\n")
    return blank_lines, head


def _format_by_name(path: Path) -> str | None:
    return _FORMAT_OF_SUFFIX.get(Path(_COMPRESSED.sub("", path.name.lower())).suffix)


def _format(path: Path, head: str, options: TextOptions) -> str:
    if named := options.format or _format_by_name(path):
        return named
    if _WIKI_START.match(head):
        return "wiki"
    if _JSON_START.match(head) and (len(head) == PIECE_LENGTH or _is_json(head)):
        return "jsonl"
    # Whoever names a field has records, though a folder of them may also hold a README.
    field = (options.text_field or "").casefold()
    if field and field in re.split(r'\s*["\t,;|\n]\s*', head.casefold()):
        return "csv"
    return "text"


def _is_json(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _docbin_passages(path: Path) -> Iterator[SplitText]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        docs = DocBin().from_disk(path)
    except (ValueError, KeyError, TypeError):
        raise ValueError(
            f"{path} is not a spaCy DocBin, or is damaged. Save it with `DocBin.to_disk`."
        ) from None
    for doc in docs.get_docs(Vocab()):
        has_sentences = doc.has_annotation("SENT_START")
        for span in doc.sents if has_sentences else [doc[:]]:
            for start in range(0, len(span), _TOKENS_IN_PIECE):
                piece = span[start : start + _TOKENS_IN_PIECE]
                spaces = [bool(token.whitespace_) for token in piece]
                yield SplitText([token.text for token in piece], spaces, has_sentences)
