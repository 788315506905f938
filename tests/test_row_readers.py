"""A file that one command reads, the others read too."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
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


@pytest.fixture
def write(tmp_path):
    def write(text, name="rows.tsv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def passages(path):
    return list(read_passages(path, TextOptions()))


@pytest.mark.parametrize("plain", [0, 197, 198, 199, 200])
@pytest.mark.parametrize("last", ["", "\tx"])
def test_a_corpus_keeps_every_line_of_its_quoted_cells(write, plain, last):
    cells = ["text", *["Plain."] * plain, *['"Title\nBody."'] * 3]
    path = write("".join(f"id\t{cell}{last}\n" for cell in cells))
    assert passages(path) == ["Plain."] * plain + ["Title", "Body."] * 3


def test_a_corpus_judges_quotes_row_by_row(write):
    path = write('id\ttext\n1\t"A, b"\n2\t5" nail\n3\t"One\nTwo"\n4\t"Say ""hi"""\n')
    assert passages(path) == ["A, b", '5" nail', "One", "Two", 'Say "hi"']


def test_a_cell_that_falls_apart_is_reported(write, caplog):
    passages(write('id\ttext\tby\n1\t"One\nTwo "2" three"\tann\n'))
    assert "line 2: a quote is left open" in caplog.text


@pytest.mark.parametrize("plain", [0, 198])
def test_pairs_keep_every_line_of_their_quoted_cells(write, plain):
    rows = '1\tk\t"One\nTwo"\n0\t"m"\t"One\nTwo"\n' * 2
    path = write("label\ta\tb\n" + "1\tx\ty\n" * plain + rows)
    assert (
        read_dataset(path).rows[plain:] == [("k", "One\nTwo", True), ("m", "One\nTwo", False)] * 2
    )


@pytest.mark.parametrize("extra", [{"by": "x"}, [1, 2], [["x"]]])
def test_only_the_chosen_json_fields_must_be_text(write, extra):
    path = write(json_lines({"meta": extra, "a": a, "b": b, "label": s} for a, b, s in ROWS))
    for columns in (None, ["a", "b", "label"]):
        assert read_dataset(path, columns).rows == list(read_pairs(path, columns=columns)) == ROWS
    with pytest.raises(ValueError, match=r"line 1: .* is not text"):
        list(read_pairs(path, columns=["a", "meta"]))


@pytest.mark.parametrize("title", ["Drill | Bosch", "Drill | Bosch | Shop"])
@pytest.mark.parametrize("mark", ",;")
def test_bars_in_the_phrases_of_a_csv_are_text(write, title, mark):
    assert list(read_pairs(write(f"{title}{mark}drill\n" * 3))) == [(title, "drill", True)] * 3


@pytest.mark.parametrize(("mark", "inner"), [";,", "|,", "|;", ",;", ",|"])
def test_the_separator_is_the_one_that_sets_the_score_apart(write, mark, inner):
    a, b = inner.join(["Smith", " John", " Jr"]), inner.join(["Smith", " J"])
    scores = ["4.5", "1.5", "0.5"] if mark == "," else ["4,5", "1,5", "0,5"]
    path = write(delimited(mark, [(a, b, score) for score in scores]))
    assert read_dataset(path).rows == [(a, b, 4.5), (a, b, 1.5), (a, b, 0.5)]


SCORED = [(a, b, score) for (a, b, _), score in zip(ROWS, [4.5, 1.0, 3.0], strict=True)]


@pytest.mark.parametrize(
    ("header", "more"),
    [
        ("phrase1,phrase2,score,match", [1]),
        ("phrase1,phrase2,similarity,duplicate", [1]),
        ("text_a,text_b,score,source", ["wiki"]),
        ("left,right,score,source", ["wiki"]),
        ("# phrase1,phrase2,score,n", [7]),
        ("positive,negative,score", []),
        ("id1,id2,score", []),
        ("phrase,word,label", []),
        ("target,source,label", []),
    ],
)
def test_the_columns_that_are_scored(write, header, more):
    path = write(f"{header}\n" + delimited(",", [(*row, *more) for row in SCORED]))
    assert read_dataset(path).rows == SCORED


@pytest.mark.parametrize(
    ("names", "min_score", "kept"),
    [
        ("label,gold_label", None, ROWS),
        ("score,similarity", None, ROWS),
        ("confidence,similarity", 0.5, ROWS[::2]),
        ("label,rating", 0.5, ROWS[::2]),
    ],
)
def test_the_columns_that_are_trained_on(write, names, min_score, kept):
    rows = [(a, b, similar, not similar) for a, b, similar in ROWS]
    path = write(f"sentence1,sentence2,{names}\n" + delimited(",", rows))
    assert list(read_pairs(path, min_score=min_score)) == kept


@pytest.mark.parametrize(
    ("top", "options"),
    [
        ("# phrase1\tphrase2\tlabel\n", {}),
        ("# phrase1\tphrase2\tlabel\n", {"header": True}),
        ("# A comment\n# x\ty\tz\n", {"header": True, "columns": [0, 1, 2]}),
        ("# x\ty\tz\n", {"columns": ["x", "y", "z"]}),
        ("# By\tAnn\tand Bo\nx\ty\tz\n", {"columns": ["x", "y", "z"]}),
    ],
)
def test_a_header_may_start_like_a_comment(write, top, options):
    assert list(read_pairs(write(top + delimited("\t")), **options)) == ROWS


@pytest.mark.parametrize(
    "text", ["# A comment\n# of items\tcount\nx\ty\n", '["# of items", "count"]\n["x", "y"]\n']
)
def test_a_first_pair_may_start_like_a_comment(write, text):
    assert list(read_pairs(write(text))) == [("# of items", "count", True), ("x", "y", True)]


def test_text_that_starts_like_the_mark_of_utf_7_is_text(write):
    assert list(read_pairs(write("+/v8 x\tC++\n"))) == [("+/v8 x", "C++", True)]


@pytest.mark.parametrize(
    "text",
    [
        "Acronym,Stands for\nGP,family doctor\n",
        "abbreviation\tfull form\tnotes\nGP\tfamily doctor\tBritish\n",
        "Definition;Term\nfamily doctor;GP\n",
    ],
)
def test_a_glossarys_header_is_no_entry(write, text):
    assert list(read_pairs(write(text))) == [("GP", "family doctor", True)]


def test_a_header_that_looks_like_a_place_is_a_name(write):
    assert list(read_pairs(write("2nd,1st\nx,y\n"), columns=["1st", "2nd"])) == [("y", "x", True)]
    pairs = read_pairs(write("1st,first\n"), columns=["1st", "2nd"])
    assert list(pairs) == [("1st", "first", True)]


def test_json_lines_of_strings_are_a_list(write, run):
    path = write('"red tape"\nnull\n"caf\\u00e9"\n', "a.jsonl")
    assert passages(path) == ["red tape", "café"]
    records = map(json.loads, run("encode", "en", path).out.splitlines())
    assert [record["phrase"] for record in records] == ["red tape", "", "café"]


def test_a_missing_phrase_in_parquet_is_not_the_word_nan(tmp_path):
    pq.write_table(pa.table({"a": ["x"], "b": [float("nan")]}), tmp_path / "pairs.parquet")
    with pytest.raises(ValueError, match="row 1: a phrase is empty"):
        list(read_pairs(tmp_path / "pairs.parquet"))


def test_an_export_that_is_only_called_xls_is_read(write):
    assert list(read_pairs(write(delimited("\t"), "pairs.xls"))) == ROWS
