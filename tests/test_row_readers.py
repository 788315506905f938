"""A file that one command reads, the others read too."""

import csv
import json

import pytest

from gensim_eco.evaluation.readers import read_dataset
from spacy_eco import read_pairs
from spacy_eco.corpus.readers import TextOptions, read_passages

ROWS = [("red tape", "bureaucracy", True), ("café", "bad guy", False), ("per cent", "share", True)]
HEADER = ("text", "paraphrase", "label")


def delimited(separator, rows=ROWS, cell="{}"):
    cells = ([int(c) if isinstance(c, bool) else c for c in row] for row in rows)
    return "".join(separator.join(map(cell.format, row)) + "\n" for row in cells)


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


NAMED = [HEADER, *ROWS]
WITH_A_HEADER = {
    **{f"separated by {mark!r}": delimited(mark, NAMED) for mark in ["|||", *"\t|;,"]},
    **{f"quoted, with {mark!r}": delimited(mark, NAMED, '"{}"') for mark in "\t|;,"},
    "a declared separator": "sep=;\n" + delimited(";", NAMED),
    "a title": "Our pairs, 2020\n\n" + delimited(";", NAMED),
    "row numbers": delimited(",", [(n - 1 if n else "", *row) for n, row in enumerate(NAMED)]),
    "objects": json_lines(dict(zip(HEADER, row, strict=True)) for row in ROWS),
    "tokens": json_lines({"text": a.split(), "b": b.split(), "label": s} for a, b, s in ROWS),
    "joined files": json_lines({"text": a, "b": b, "label": s} for a, b, s in ROWS).replace(
        "\n", "\n\ufeff"
    ),
    "lists": json_lines(NAMED),
}
WITHOUT = {
    **{f"bare, with {mark!r}": delimited(mark) for mark in ["|||", *"\t|;,"]},
    "bare lists": json_lines(ROWS),
    "comments": "# Word 1\tWord 2\tSame\n" + delimited("\t"),
    "the label first": delimited("\t", [(s, a, b) for a, b, s in ROWS]),
    "numbered": delimited("\t", [(n, *row) for n, row in enumerate(ROWS, 1)]),
    "pandas' header": "0,1,2\n" + delimited(","),
    "decimal commas": delimited(";").replace("\n", ",0\n"),
}


@pytest.mark.parametrize("form", WITH_A_HEADER | WITHOUT)
def test_evaluation_and_training_read_the_same_pairs(tmp_path, form):
    (path := tmp_path / "pairs").write_text((WITH_A_HEADER | WITHOUT)[form], "utf-8")
    assert read_dataset(path).rows == list(read_pairs(path)) == ROWS


@pytest.mark.parametrize("form", WITH_A_HEADER)
def test_a_corpus_reads_their_text_column(tmp_path, form):
    text = WITH_A_HEADER[form]
    (path := tmp_path / ("a.jsonl" if text[0] in "[{" else "a.csv")).write_text(text, "utf-8")
    assert list(read_passages(path, TextOptions())) == [row[0] for row in ROWS]


def test_single_words_between_spaces(tmp_path):
    rows = [("car", "auto", True), ("gem", "lad", False), ("boy", "lad", True)]
    (path := tmp_path / "pairs").write_text(delimited(" ", rows))
    assert read_dataset(path).rows == list(read_pairs(path)) == rows


def test_the_csv_modules_limit_is_left_alone(tmp_path):
    before = csv.field_size_limit()
    (path := tmp_path / "pairs.csv").write_text(f"x,{'y' * (before + 1)}\n")
    assert [len(pair.b) for pair in read_pairs(path)] == [before + 1]
    assert csv.field_size_limit() == before


def test_a_stray_quote_far_down_shows_that_later_ones_are_text(tmp_path):
    rows = [*ROWS * 100, ('a 5" disk', "floppy", True), ('"Go home."', "leave", True)]
    (path := tmp_path / "pairs").write_text(delimited("\t", rows), "utf-8")
    assert read_dataset(path).rows == list(read_pairs(path)) == rows
