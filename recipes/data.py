"""Reading the files of the data folder, and splitting their text as the Wikipedia corpus is."""

from __future__ import annotations

import lzma
import re
from pathlib import Path

TOKEN = re.compile(r"\d+(?:[.,]\d+)+|\w+(?=n't\b)|n't\b|'s\b|\w+|\S")
LAST_LATIN = "\u024f"


def read_lines(path: Path) -> list[str]:
    """The lines of an xz file."""
    return lzma.decompress(path.read_bytes()).decode().rstrip("\n").split("\n")


def read_table(data: Path, name: str) -> list[dict[str, str]]:
    """The rows of `name`.tsv.xz in the data folder, each by the names of its columns."""
    header, *lines = read_lines(data / f"{name}.tsv.xz")
    columns = header.split("\t")
    return [dict(zip(columns, line.split("\t"), strict=True)) for line in lines]


def tokenized(text: str) -> str:
    """The text in lower case, with a space between any two tokens."""
    return " ".join(TOKEN.findall(text.lower().replace("’", "'")))


def bare(text: str) -> str:
    """A phrase's words alone, by which two ways of writing it are known to be the same."""
    return " ".join(re.findall(r"\w+", tokenized(text)))


def is_latin(text: str) -> bool:
    """Whether the text has no letter of another script."""
    return bool(text) and max(text.replace("’", "'")) <= LAST_LATIN
