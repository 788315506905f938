"""The options and defaults that several commands share."""

from __future__ import annotations

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

VECTOR_SIZE = 300
MAX_PHRASES = 100_000
MIN_PHRASE_COUNT = 3


class CorpusFormat(str, Enum):
    text = "text"
    wiki = "wiki"
    jsonl = "jsonl"
    csv = "csv"
    docbin = "docbin"


Corpus = Annotated[
    Path,
    typer.Argument(
        help="A file or a folder: plain text, JSON Lines, CSV, .spacy or WikiExtractor output. "
        "Text may be compressed with gzip, bzip2 or xz."
    ),
]
Tokenized = Annotated[
    bool, typer.Option("--tokenized", help="A line is a sentence, with spaces between tokens.")
]
Format = Annotated[
    CorpusFormat | None,
    typer.Option(help="The files' format, where their names and first lines don't tell."),
]
TextField = Annotated[
    str | None,
    typer.Option(help="The JSON field or CSV column that holds the text.  [default: text]"),
]
Encoding = Annotated[
    str | None, typer.Option(help="The text's encoding, such as cp1252.  [default: utf-8]")
]
Workers = Annotated[
    int | None, typer.Option(min=1, help="How many cores to use.  [default: all that help]")
]
Pipeline = Annotated[
    str | None,
    typer.Option(
        help="Index the noun chunks and entities that this spaCy pipeline finds, such as "
        "en_core_web_sm, instead of n-grams. Much slower."
    ),
]
MaxPhrases = Annotated[int, typer.Option(min=1, help="Index at most this many phrases.")]
MinPhraseCount = Annotated[
    int, typer.Option(min=1, help="Index only phrases that occur this often.")
]
Approximate = Annotated[
    bool,
    typer.Option("--approximate", help="Add a usearch graph, for fast search of a large index."),
]
