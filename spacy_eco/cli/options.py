"""The options that several commands share.

`--help` imports no library, so it spells out the defaults that are a library's, and a test keeps
them true.
"""

from typing import Any, Literal

import typer


def option(default: Any, help: str, *flags: str, shown: object = None, **limits: Any) -> Any:
    """An option. `shown` is the default that applies if one that defaults to None is left out."""
    if shown is not None:
        help += f"  [default: {shown}]"
    return typer.Option(default, *flags, help=help, show_default=shown is None, **limits)


def argument(help: str, default: Any = ...) -> Any:
    """A positional argument."""
    return typer.Argument(default, help=help)


CorpusFormat = Literal["text", "html", "wiki", "jsonl", "csv", "docbin"]
Include = Literal["both", "words", "terms", "phrases"]

# Models and corpora
MODEL = argument("A folder written by `train` or `siamese`, or a name such as en or xx.")
CORPUS = argument("A file, a folder or -: text, HTML, any table, .spacy or WikiExtractor output.")
TOKENIZED = option(False, "A line is a sentence, with spaces between tokens.", "--tokenized")
FORMAT = option(None, "The files' format.", shown="their names and first lines tell")
TEXT_FIELD = option(
    None,
    "The column that holds the text: its header, or a place such as 2nd.",
    "--text-field",
    "--on",
    shown="text",
)
ENCODING = option(None, "The text's encoding, such as cp1252.", shown="utf-8")

# Indexes
WORKERS = option(None, "How many cores to use.", shown="all that help", min=1)
PIPELINE = option(None, "Index this spaCy pipeline's noun chunks and entities, not n-grams. Slow.")
MAX_PHRASES = option(100_000, "Index at most this many phrases.", min=1)
MIN_PHRASE_COUNT = option(3, "Index only phrases that occur this often.", min=1)
APPROXIMATE = option(False, "Add a usearch graph, to search a large index fast.", "--approximate")
INDEX_FOLDER = option(None, "The index to search.", "--index", shown="MODEL/index")
INCLUDE = option("both", "What to search among.")

# Encoding and matching
COMPOSITION = option(
    None, "headed, weighted, anchored, edges, slots or mean.", shown="the model's own"
)
MODEL_OPTION = option(
    "en",
    "en for English, xx for nine languages, a folder written by `train` or `siamese`, or a "
    "sentence-transformers model, such as a multilingual one.",
)

# Tables
TABLES = "CSV, TSV, JSON, xlsx, Parquet or a plain list; - for stdin."
TABLE_OUTPUT = option(
    None, "A .csv, .tsv, .jsonl, .json, .xlsx or .parquet file.", "--output", "-o", shown="stdout"
)
ON = option(None, "The column of names: its header, or a place such as 2nd. A list needs none.")
ON_SEVERAL = option(
    None, "A column to compare: its header, or a place such as 2nd. Repeat it for several."
)
WITHIN = option(None, "Compare only rows that agree on this column. It may be repeated.")
LABELS = option(
    None, "An earlier output, changed or with a column `correct` of yes or no. It may be repeated."
)
EXPLAIN = option(False, "Add the reason, each column's score and the runner-up.", "--explain")
HEADER = option(True, "Whether a table has a header, if its column is given by place.")
SHEET = option(None, "The sheet of a workbook.", shown="the first with the column")
DELIMITER = option(None, "What separates the fields, such as ; or tab.", shown="the file tells")

FORCE = option(False, "Replace earlier output.", "--force", "-f")
