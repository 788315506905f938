"""`spacy-eco similar`: print the words and phrases nearest to a query."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..progress import printable
from . import options as shared
from .notes import note
from .options import argument, option
from .phrases import read_phrases
from .printing import json_line, print_columns

if TYPE_CHECKING:
    from gensim_eco.index import Match, SearchResult

_JSON_FIELDS = ("text", "similarity", "kind", "count", "example")
_WIDTH_OF_NUMBERS = 23  # of the cosine and the count, with the gaps between columns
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
        shown="skip with --grow, and for the model's terms",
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

    Without an index, the answers are the model's words and terms. The exit status is 1 if no
    query has a vector.

    Example: spacy-eco similar en "rebel air strike" -n 5
    """
    from gensim_eco.files.formats import PATTERN_SUFFIXES
    from gensim_eco.files.rows import RowOptions

    from ..corpus.patterns import write_patterns
    from ..corpus.queries import as_phrase
    from ..loading import load_index
    from ..outputs import check_output_file

    if patterns:
        check_output_file(patterns, force, *PATTERN_SUFFIXES)
    elif label or lang:
        raise ValueError("--label and --lang apply to --patterns, which was not given.")
    searched = load_index(model, index)
    if not queries:
        lines = read_phrases(None, RowOptions(encoding=encoding))
        queries = [line for line in lines if line]
    if not queries:
        raise ValueError('There is no query. Give one, as in: spacy-eco similar en "air strike"')
    phrases = [as_phrase(searched.encoder, query) for query in queries]

    if skip_echoes is None and grow:
        skip_echoes = True
    options: dict[str, Any] = {
        "include": include,
        "allow_query": allow_query,
        "skip_echoes": skip_echoes,
    }
    if grow:
        results = [searched.grow(phrases, topn, **options)]
        _print_result({"seeds": queries}, results[0], as_json)
    else:
        results = searched.search(phrases, topn, **options)
        for number, (query, result) in enumerate(zip(queries, results, strict=True)):
            heading = _heading(query, number) if len(queries) > 1 else ""
            _print_result({"query": query}, result, as_json, heading)
    if all(result.warning and not result.matches for result in results):
        raise typer.Exit(1)

    if patterns:
        examples: dict[str, str | None] = dict.fromkeys(queries)
        for result in results:
            examples.update({match.text: match.example for match in result.matches})
        lang = lang or searched.encoder.meta.get("lang") or "en"
        count = write_patterns(patterns, examples, label or "TERM", lang)
        note(f"Wrote patterns for {count:,} terms to {patterns}.")


def _heading(query: str, number: int) -> str:
    """What stands above one of several queries' answers."""
    heading = f"# {printable(query)}\n"
    return heading if number == 0 else f"\n{heading}"


def _print_result(
    asked: dict[str, Any], result: SearchResult, as_json: bool, heading: str = ""
) -> None:
    if result.warning:
        note(result.warning)
    if as_json:
        record = {
            **asked,
            "unknown_words": result.unknown_words,
            "warning": result.warning,
            "matches": [_as_record(match) for match in result.matches],
        }
        print(json_line(record))
    elif result.matches:
        print(heading, end="")
        _print_matches(result.matches)


def _as_record(match: Match) -> dict[str, object]:
    record = {name: getattr(match, name) for name in _JSON_FIELDS}
    return record | {"similarity": round(match.similarity, 6)}


def _print_matches(matches: list[Match]) -> None:
    terminal_width = shutil.get_terminal_size((100, 24)).columns
    phrase_width = max(len(match.text) for match in matches)
    room = max(terminal_width - _WIDTH_OF_NUMBERS - phrase_width, _SHORTEST_EXAMPLE)
    columns = {
        "cosine": [f"{match.similarity:.3f}" for match in matches],
        "phrase": [match.text for match in matches],
        "count": ["" if match.count is None else f"{match.count:,}" for match in matches],
        "example": [_excerpt(match, room) for match in matches],
    }
    # A list has no counts, and words have no examples.
    names = [name for name, cells in columns.items() if any(cells)]
    rows = zip(*(columns[name] for name in names), strict=True)
    numbers = [place for place, name in enumerate(names) if name in ("cosine", "count")]
    print_columns([names, *rows], right=numbers)


def _excerpt(match: Match, room: int) -> str:
    """As much of the example as fits, around the phrase."""
    example = match.example or ""
    phrase_start = max(example.lower().find(match.text.lower()), 0)
    middle = phrase_start + len(match.text) // 2
    last_start = len(example) - room
    start = max(min(middle - room // 2, last_start), 0)

    # A word that is cut at either end gives way to an ellipsis.
    text = example[start : start + room]
    if start > 0:
        text = "…" + text.split(" ", 1)[-1]
    if start < last_start:
        text = text.rsplit(" ", 1)[0] + "…"
    return text
