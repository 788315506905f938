"""`spacy-eco similar`."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ..progress import printable
from . import options as shared
from .options import argument, option
from .terminal import json_line, note, print_columns, read_phrases

if TYPE_CHECKING:
    from gensim_eco.index import Match

_JSON_FIELDS = ("text", "similarity", "kind", "count", "example")
_OTHER_COLUMNS = 23
_SHORTEST_EXAMPLE = 40


def similar(
    model: str = shared.MODEL,
    queries: list[str] | None = argument(
        "Phrases, each in quotes.  [default: stdin's lines]", None
    ),
    topn: int = option(10, "Answers a query.", "--topn", "-n", min=1),
    include: shared.Include = shared.INCLUDE,
    index: Path | None = shared.INDEX_FOLDER,
    as_json: bool = option(False, "Print a JSON object a query.", "--json"),
    encoding: str | None = shared.ENCODING,
) -> None:
    """Find the words and phrases nearest to any phrase, seen or not.

    Without an index, the answers are the model's words. The exit status is 1 if no query has
    a vector.

    Example: spacy-eco similar en "rebel air strike" -n 5
    """
    from ..corpus.tokenizing import as_phrase
    from ..loading import load_index

    searched = load_index(model, index)
    queries = queries or list(filter(None, read_phrases(None, encoding)))
    if not queries:
        raise ValueError('There is no query. Give one, as in: spacy-eco similar en "air strike"')
    phrases = [as_phrase(searched.encoder, query) for query in queries]
    results = searched.search(phrases, topn, include=include)
    for number, (query, result) in enumerate(zip(queries, results, strict=True)):
        if result.warning:
            note(result.warning)
        if as_json:
            record = {"query": query, "unknown_words": result.unknown_words}
            matches = [_as_record(match) for match in result.matches]
            print(json_line({**record, "warning": result.warning, "matches": matches}))
        elif result.matches:
            if len(queries) > 1:
                print("\n" * (number > 0) + f"# {printable(query)}")
            _print_matches(result.matches)
    if all(result.warning and not result.matches for result in results):
        raise typer.Exit(1)


def _as_record(match: Match) -> dict[str, object]:
    record = {name: getattr(match, name) for name in _JSON_FIELDS}
    return record | {"similarity": round(match.similarity, 6)}


def _print_matches(matches: list[Match]) -> None:
    room = shutil.get_terminal_size((100, 24)).columns - _OTHER_COLUMNS
    room = max(room - max(len(match.text) for match in matches), _SHORTEST_EXAMPLE)
    rows = [["cosine", "phrase", "count", "example"]]
    for match in matches:
        count = "" if match.count is None else f"{match.count:,}"
        rows.append([f"{match.similarity:.3f}", match.text, count, _excerpt(match, room)])
    used = [column for column in range(4) if any(row[column] for row in rows[1:])]
    right = [place for place, column in enumerate(used) if column in (0, 2)]
    print_columns(([row[column] for column in used] for row in rows), right)


def _excerpt(match: Match, room: int) -> str:
    """As much of the example as fits, around the phrase."""
    example = match.example or ""
    middle = max(example.lower().find(match.text.lower()), 0) + len(match.text) // 2
    start = max(min(middle - room // 2, len(example) - room), 0)
    text = example[start : start + room]
    if start:
        text = "…" + text.split(" ", 1)[-1]
    return text.rsplit(" ", 1)[0] + "…" if start + room < len(example) else text
