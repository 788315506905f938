"""The text of an HTML page."""

from typing import TextIO

MAX_PAGE_LENGTH = 1 << 27  # a page is held whole


def page_text(head: str, stream: TextIO, name: str) -> str:
    """A line for each block, without tags, scripts and styles. `head` was already read."""
    import html_text
    from lxml import etree, html

    if len(page := head + stream.read(MAX_PAGE_LENGTH)) >= MAX_PAGE_LENGTH:
        raise ValueError(f"{name} has over {MAX_PAGE_LENGTH:,} characters. Split it into pages.")
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(page.encode("utf-8", "replace") or b" ", parser)
    for error in parser.error_log.filter_from_fatals():  # the parser drops all that follows
        raise ValueError(f"{name}, line {error.line}: {error.message.strip()}. Save it as text.")
    if root is None:
        return ""
    # Marks within a word, as in <b>T</b>he, must not part it.
    etree.strip_tags(root, "a", "b", "em", "font", "i", "mark", "strong", "sub", "u", "wbr")
    return html_text.extract_text(root)
