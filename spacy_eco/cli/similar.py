"""`spacy-eco similar`."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..progress import printable
from . import options as shared
from .options import argument, option
from .terminal import json_line, note, print_columns, read_phrases

if TYPE_CHECKING:
    from gensim_eco.index import Match, SearchResult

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
    grow: bool = option(False, "Take the queries as seeds of one list of terms.", "--grow"),
    skip_echoes: bool | None = option(
        None,
        "Leave out answers that share a word or a stem with a query.",
        "--skip-echoes/--keep-echoes",
        shown="skip with --grow",
    ),
    allow_query: bool = option(False, "Let a query itself be an answer.", "--allow-query"),
    patterns: Path | None = option(
        None, "Write the queries and answers to this .jsonl file, for spaCy's EntityRuler."
    ),
    label: str | None = option(None, "The patterns' entity label.", shown="TERM"),
    lang: str | None = option(None, "The patterns' language.", shown="the model's"),
    as_json: bool = option(False, "Print a JSON object a query.", "--json"),
    encoding: str | None = shared.ENCODING,
    force: bool = shared.FORCE,
) -> None:
    """Find the words and phrases nearest to any phrase, seen or not.

    Without an index, the answers are the model's words. The exit status is 1 if no query has
    a vector.

    Example: spacy-eco similar en "rebel air strike" -n 5
    """
    from gensim_eco.files.rows import RowOptions

    from ..corpus.patterns import write_patterns
    from ..corpus.tokenizing import as_phrase
    from ..loading import load_index
    from ..outputs import check_output_file

    if patterns:
        check_output_file(patterns, force, ".jsonl")
    elif label or lang:
        raise ValueError("--label and --lang apply to --patterns, which was not given.")
    searched = load_index(model, index)
    queries = queries or list(filter(None, read_phrases(None, RowOptions(encoding=encoding))))
    if not queries:
        raise ValueError('There is no query. Give one, as in: spacy-eco similar en "air strike"')
    phrases = [as_phrase(searched.encoder, query) for query in queries]
    options: dict[str, Any] = {"include": include, "allow_query": allow_query}
    options["skip_echoes"] = grow if skip_echoes is None else skip_echoes
    if grow:
        results = [searched.grow(phrases, topn, **options)]
        _print_result({"seeds": queries}, results[0], as_json)
    else:
        results = searched.search(phrases, topn, **options)
        for number, (query, result) in enumerate(zip(queries, results, strict=True)):
            heading = "\n" * (number > 0) + f"# {printable(query)}\n" if len(queries) > 1 else ""
            _print_result({"query": query}, result, as_json, heading)
    if all(result.warning and not result.matches for result in results):
        raise typer.Exit(1)
    if patterns:
        found = {match.text: match.example for result in results for match in result.matches}
        lang = lang or searched.encoder.meta.get("lang") or "en"
        count = write_patterns(patterns, dict.fromkeys(queries) | found, label or "TERM", lang)
        note(f"Wrote patterns for {count:,} terms to {patterns}.")


def _print_result(
    asked: dict[str, Any], result: SearchResult, as_json: bool, heading: str = ""
) -> None:
    if result.warning:
        note(result.warning)
    if as_json:
        record = {**asked, "unknown_words": result.unknown_words, "warning": result.warning}
        print(json_line({**record, "matches": [_as_record(match) for match in result.matches]}))
    elif result.matches:
        print(heading, end="")
        _print_matches(result.matches)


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
