"""The text of an HTML page: a line for each block, without tags, scripts and styles."""

import io
import re
from pathlib import Path
from typing import Any

from gensim_eco.files.streams import name_of
from gensim_eco.files.text import codec_of, undecodable

MAX_PAGE_BYTES = 1 << 27  # a page is held whole
_DECLARED_ENCODING = re.compile(
    rb"<(?:meta\s[^>]*charset|\?xml\s[^>]*encoding)\s*=\s*[\"']?\s*([\w-]+)", re.IGNORECASE
)
_BYTES_BEFORE_DECLARATION = 1 << 14
# Browsers read all of these as cp1252, and so pages rely on that.
_MEANT_AS_CP1252 = ("iso-8859-1", "latin1", "latin-1", "us-ascii", "ascii")
_PAGE_END = re.compile(r"</(html|body)\s*>", re.IGNORECASE)  # the parser drops what follows one
_BETWEEN_LINKS = re.compile(r"(?<=</a>)(?=<a\b)", re.IGNORECASE)
# Marks within a word, as in <b>T</b>he, must not part it.
_INLINE_TAGS = ("a", "b", "em", "font", "i", "mark", "strong", "sub", "sup", "u", "wbr")
# Raised text that belongs to its word, with ^ where it starts: 1^st, 2^e, M^me and km^2.
_RAISED_IN_WORD = re.compile(r"(\d\^[^\W\d]+|\^[^\W\d]{2,}|(?<![^\W\d])[kcdm]?m\^[23])$")


def read_page(data: io.BufferedReader, path: Path, encoding: str | None) -> str:
    """The text of a page whose bytes are open."""
    import html_text
    from lxml import etree, html

    content = data.read(MAX_PAGE_BYTES)
    if len(content) == MAX_PAGE_BYTES:
        raise ValueError(f"{name_of(path)} has over {MAX_PAGE_BYTES:,} bytes. Split it into pages.")
    page = _decoded_page(content, path, encoding)
    page = _PAGE_END.sub("<br>", page)
    page = _BETWEEN_LINKS.sub(" ", page)

    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(page.encode("utf-8", "replace") or b" ", parser)
    fatal_errors = parser.error_log.filter_from_fatals()
    if fatal_errors:  # the parser drops all that follows one
        error = fatal_errors[0]
        raise ValueError(
            f"{name_of(path)}, line {error.line}: {error.message.strip()}. Save it as text."
        )
    if root is None:
        return ""

    for element in root.iter("sup", "a"):
        if _is_footnote_mark(element):
            element.text = " " + (element.text or "")
            element.tail = " " + (element.tail or "")
    etree.strip_tags(root, *_INLINE_TAGS)
    return html_text.extract_text(root)


def _decoded_page(content: bytes, path: Path, encoding: str | None) -> str:
    """The page as any text is decoded, or failing that in the encoding that it declares.

    The declaration comes last, since a page that was saved again as UTF-8 still has its old one.
    """
    codec = codec_of(content, encoding)
    try:
        return content.decode(codec)
    except UnicodeError:
        declared = _DECLARED_ENCODING.search(content, 0, _BYTES_BEFORE_DECLARATION)
    if declared is None or encoding:
        raise undecodable(path, codec)

    codec = declared[1].decode().lower()
    if codec in _MEANT_AS_CP1252:
        codec = "cp1252"
    try:
        return content.decode(codec)
    except (UnicodeError, LookupError):
        raise undecodable(path, codec) from None


def _is_footnote_mark(element: Any) -> bool:
    """Whether this raised text or link is no part of the word that it touches."""
    text = element.text_content().strip()
    if element.tag == "a":
        is_within_page = element.get("href", "").startswith("#")
        return is_within_page and not any(map(str.isalpha, text))
    previous = element.getprevious()
    before = element.getparent().text if previous is None else previous.tail
    last_letters = (before or "")[-4:]
    return not _RAISED_IN_WORD.search(f"{last_letters}^{text}")
