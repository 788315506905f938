"""The open lexicons of the data folder, as the names of things."""

from __future__ import annotations

import lzma
from pathlib import Path

LAST_LATIN = "\u024f"


def xz_lines(path: Path) -> list[str]:
    return lzma.decompress(path.read_bytes()).decode().splitlines()


def synsets(data: Path) -> list[tuple[list[str], str]]:
    """WordNet's sets of synonyms, each with its definition."""
    rows = (line.split("\t") for line in xz_lines(data / "lexicons/wordnet-synsets.tsv.xz")[1:])
    return [(members.split("|"), definition) for _, _, members, definition, _ in rows]


def organisations(data: Path) -> list[list[str]]:
    """Each organisation's name in ROR, and then its aliases that are not marked as foreign."""
    names: dict[str, list[str]] = {}
    for line in xz_lines(data / "lexicons/ror-aliases.tsv.xz")[1:]:
        key, name, other, kind, lang = line.split("\t")
        own = [name, other] if kind == "alias" and lang in ("", "en") else [name]
        names.setdefault(key, []).extend(name for name in own if max(name) <= LAST_LATIN)
    return [list(dict.fromkeys(own)) for own in names.values() if own]
