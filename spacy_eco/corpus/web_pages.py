"""The text of an HTML page."""

import re
from typing import TextIO

MAX_PAGE_LENGTH = 1 << 27  # a page is held whole
_PAGE_END = re.compile(r"</(html|body)\s*>", re.IGNORECASE)  # the parser drops what follows one
_BETWEEN_LINKS = re.compile(r"(?<=</a>)(?=<a\b)", re.IGNORECASE)


def page_text(head: str, stream: TextIO, name: str) -> str:
    """A line for each block, without tags, scripts and styles. `head` was already read."""
    import html_text
    from lxml import etree, html

    if len(page := head + stream.read(MAX_PAGE_LENGTH)) >= MAX_PAGE_LENGTH:
        raise ValueError(f"{name} has over {MAX_PAGE_LENGTH:,} characters. Split it into pages.")
    page = _BETWEEN_LINKS.sub(" ", _PAGE_END.sub("<br>", page))
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(page.encode("utf-8", "replace") or b" ", parser)
    for error in parser.error_log.filter_from_fatals():  # the parser drops all that follows
        raise ValueError(f"{name}, line {error.line}: {error.message.strip()}. Save it as text.")
    if root is None:
        return ""
    # Marks within a word, as in <b>T</b>he, must not part it.
    etree.strip_tags(root, "a", "b", "em", "font", "i", "mark", "strong", "sub", "sup", "u", "wbr")
    return html_text.extract_text(root)
