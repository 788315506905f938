import gzip
import json

import pytest

from gensim_eco.evaluation import readers
from gensim_eco.evaluation.readers import read_dataset
from gensim_eco.evaluation.tasks import Choices, LabelledPairs, Rankings, ScoredPairs

ROWS = [("red tape", "bureaucracy", 4.5), ("café", "bad guy", 1.0), ("per cent", "share", 3.25)]
TSV = "red tape\tbureaucracy\t4.5\ncafé\tbad guy\t1\nper cent\tshare\t3.25\n"


@pytest.mark.parametrize(
    "content",
    [
        TSV,
        TSV.replace("\t", "|||"),
        TSV.replace("\t", " ||| "),
        TSV.replace("\t", ","),
        TSV.replace("\t", ", "),
        TSV.replace("\t", ";").replace(".", ","),
        TSV.replace("\n", "\r\n\r\n"),
        TSV.replace("\n", "\t\t\n") + "\t\t\n",
        "Phrase 1\tPhrase 2\tScore\n" + TSV,
        "this\tthat\tSimLex999\n" + TSV,
        json.dumps([{"a": a, "b": b, "score": s} for a, b, s in ROWS]),
        "x\ty\tsimilar\n" + TSV,
        "# A comment\n# Word 1\tWord 2\tHuman (mean)\n" + TSV,
        "".join(f"{s}\t{a}\t{b}\n" for a, b, s in ROWS),
        "".join(f'"{a}"\t"{b}"\t{s}\n' for a, b, s in ROWS),
        ",score,text_a,text_b\n" + "".join(f'7,{s},"{a}",{b}\n' for a, b, s in ROWS),
        "".join(f'{{"sentence1": "{a}", "score": {s}, "sentence2": "{b}"}}\n' for a, b, s in ROWS),
        "".join(
            json.dumps({"a": a.split(), "b": b.split(), "score": s}) + "\n" for a, b, s in ROWS
        ),
        "0\t1\t2\n" + TSV,
        ",0,1,2\n" + "".join(f"{n},{a},{b},{s}\n" for n, (a, b, s) in enumerate(ROWS)),
        ",p,q,sim\n" + "".join(f"{9 - n},{a},{b},{s}\n" for n, (a, b, s) in enumerate(ROWS)),
        "".join(f"{n}\t{a}\t{b}\t{s}\n" for n, (a, b, s) in enumerate(ROWS, 1)),
        "".join(f"\t{a}\t\t{b}\t{s}\n" for a, b, s in ROWS),
        "phrase1,phrase2,mean score,1,2\n" + "".join(f"{a},{b},{s},4,5\n" for a, b, s in ROWS),
        TSV.encode("utf-16"),
        gzip.compress(TSV.encode("utf-8-sig")),
    ],
)
def test_scored_pairs_however_they_are_saved(write, content):
    assert read_dataset(write(content)) == ScoredPairs(ROWS)


def test_words_separated_by_spaces(write):
    rows = [("car", "auto", 3.9), ("gem", "jewel", 3.8), ("boy", "lad", 2.0)]
    assert read_dataset(write(rows, separator=" ")).rows == rows


def test_a_named_encoding(write):
    assert read_dataset(write(TSV.encode("cp1252")), encoding="cp1252").rows == ROWS


@pytest.mark.parametrize("text", ["two\nlines", "a\ttab"])
def test_a_spreadsheet_quotes_line_breaks_and_tabs(write, text):
    assert read_dataset(write(f'"{text}"\tb\t2\n{TSV}')).rows == [(text, "b", 2), *ROWS]


def test_marks_in_phrases_are_text(write):
    rows = [("# 1", "a , b", 1.0), ('" hello', "c ; d", 2.0), ('" quoted "', "1,000", 3.0)]
    assert read_dataset(write(rows)).rows == rows


@pytest.mark.parametrize(
    ("yes", "no"),
    [(1, 0), (1.0, 0.0), (1, -1), ("TRUE", "false"), ("yes", "No"), ("similar", "dissimilar")],
)
@pytest.mark.parametrize("header", [[], [("a", "b", "label")]])
def test_labels(write, yes, no, header):
    path = write([*header, ("k", "l", yes), ("m", "n", no), ("o", "p", yes)])
    assert read_dataset(path) == LabelledPairs(
        [("k", "l", True), ("m", "n", False), ("o", "p", True)]
    )


def test_rows_taken_for_a_title_or_an_unfamiliar_header_are_logged(write, caplog):
    assert read_dataset(write("My pairs\nthis\tthat\tsim\n" + TSV)).rows == ROWS
    assert "line 1: skipped 'My pairs'" in caplog.text
    assert "line 2: took ['this', 'that', 'sim']" in caplog.text


def test_each_benchmark_layout(benchmark_folder, random_pairs):
    bird = read_dataset(benchmark_folder / "bird.tsv")
    human = read_dataset(benchmark_folder / "ppdb-human-scores.tsv")
    assert bird.linear and [row[:2] for row in bird.rows] == random_pairs(40, 1)
    assert not human.linear and [row[:2] for row in human.rows] == random_pairs(40, 5)
    expected = [[a, b.split()[0], "w", "x", "y", "z"] for a, b in random_pairs(40, 2)]
    assert read_dataset(benchmark_folder / "turney.txt") == Choices(expected)


def test_rankings_with_and_without_a_header(write):
    rows = [("a", "b", "c", 1, "lexical"), ("d e", "f", "g", 2, "phrasal"), ("h", "i", "j", 0, "x")]
    header = ("source", "target1", "target2", "label", "kind", "ppdb1_target1")
    assert read_dataset(write(rows, separator=" \t ")) == Rankings(rows)
    assert read_dataset(write([header, *[(*row, 1.5) for row in rows]])) == Rankings(rows)


@pytest.mark.parametrize(
    "columns", [["Query", "title", "stars"], [2, 3, 4], ["2", "title", " 4"], "2,3,4"]
)
def test_chosen_columns(write, columns):
    path = write([("id", "query", "title", "stars"), *[(7, *row) for row in ROWS]])
    assert read_dataset(path, columns).rows == ROWS


def test_empty_columns_keep_their_numbers(write):
    path = write([("", a, b, s, n) for n, (a, b, s) in enumerate(ROWS)])
    assert read_dataset(path, [2, 3, 4]).rows == ROWS


def test_a_name_that_two_columns_have_chooses_neither(write):
    path = write([("a", "b", "score", "score"), *[(*row, -row[2]) for row in ROWS]])
    with pytest.raises(ValueError, match="no single column 'score'"):
        read_dataset(path, ["a", "b", "score"])


def test_doubtful_columns_are_logged(write, caplog):
    path = write([("n", "a", "b", "distance"), *[(7, *row) for row in ROWS]])
    read_dataset(path, [1, 2, 4])
    assert "higher 'distance' is taken to mean more alike" in caplog.text
    assert "column 1 is taken for phrases" in caplog.text


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ([1, 2], "are not three"),
        ("abc", "are not three"),
        ([1, 1, 3], "name one column twice"),
        ([0, 1, 2], "no single column 0. There are 3"),
        ([1, 2, 4], "no single column 4"),
        ([-1, 2, 3], "no single column -1"),
    ],
)
def test_wrong_columns(write, columns, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(write(TSV), columns)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column of scores"),
        ("a\tb\nc\td\ne\tf\n", "no column of scores"),
        ("a\tb\t1\nc\td\t2\n", "needs at least 3"),
        ("a\tb\t1\nc\td\t1\ne\tf\t1\n", "every pair"),
        ("the cat sat\non a mat\nby the door\nall day long\n", "held-out check"),
        ("The cat sat down.\nIt slept on a mat all day.\nThen it left.\n", "held-out check"),
        (TSV + "a\tb\thigh\n", "line 4: 'high' is not a score"),
        (TSV + "a\tb\tnan\n", "line 4: 'nan' is not a score"),
        (TSV + "a\tb\t1e999\n", "line 4"),
        ("a\tb\tn/a\n" + TSV, "line 1: 'n/a' is not a score"),
        ("a\tb\t\n" + TSV, "line 2: it has 3 fields, and the first row 2"),
        (TSV + "a\t\t2\n", "line 4: column 2 is empty"),
        (TSV + "a\tb\n", "line 4: 3 fields are needed"),
        (TSV + "a\tb\tc\t2\n", "line 4: it has 4 fields"),
        (TSV + "a\tb\t1,234\n", "line 4.*decimals or thousands"),
        ('a,b,1\n"c,d,2\ne,f,3\n', "line 2: this is not CSV"),
        ('{"a": "x", "b": "y", "score": 1}\n[1]\n', "line 2: lists and objects"),
        ("phrase1,phrase2,id\nk,l,17\nm,n,4\no,p,9\n", "no column of scores"),
        ("phrase1,phrase2,is_different\nk,l,1\nm,n,0\no,p,1\n", "'is_different'.*`columns`"),
        ("phrase1,phrase2,#\nk,l,1\nm,n,2\no,p,3\n", "no column of scores"),
        ("phrase1,phrase2,!same\nk,l,1\nm,n,0\no,p,1\n", "'!same'.*`columns`"),
        ("this\tthat\tedits\n" + TSV, "'edits'.*`columns`"),
        (TSV + "a\tb\tyes\n", "line 4: 'yes' is a label"),
        ("1\ta\tb\n2\tc\td\n3\te\tf\n", "no column of scores"),
        ("id,a,b\n17,k,l\n4,m,n\n9,o,p\n", "no column of scores"),
        ("a,b,mean,confidence_score\nk,l,1,2\nm,n,3,4\no,p,5,6\n", "`columns`"),
        ("sport\ta\tb\t0\nlaw\tc\td\t1\nart\te\tf\t2\n", "`columns`"),
        ("5\ta\tb\t3\n2\tc\td\t4\n3\te\tf\t2\n", "`columns`"),
        ("q1\ta\tb\t0\nq2\tc\td\t1\nq3\te\tf\t2\n", "`columns`"),
        ("".join(f"a,b,c,{n},lexical\n" for n in "123"), "line 3: '3' names no target"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, content, message):
    with pytest.raises(ValueError, match=message) as error:
        read_dataset(write(content))
    assert "pairs.tsv" in str(error.value)


def test_the_size_limit(write, monkeypatch):
    monkeypatch.setattr(readers, "MAX_ROWS", 2)
    with pytest.raises(ValueError, match="over 2 rows"):
        read_dataset(write(TSV))
