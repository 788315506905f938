import gzip
import itertools
import re

import pytest

from spacy_eco import read_pairs

PLAIN = [("remorse", "deep regret", True), ("café", "coffee house", True)]
LABELLED = [("remorse", "deep regret", True), ("café", "earth orbit", False)]
PPDB_1 = """\
[NN] ||| remorse ||| deep regret ||| p(e|f,LHS)=9 p(e|f)=0.5 p(f|e)=1.0 ||| 0-1
[NP] ||| the [NN,1] ||| a [NN,1] ||| p(e|f)=0.1 p(f|e)=0.1 ||| 0-0
[X] ||| -lrb- a -rrb- ||| [ a ] ||| p(e|f)=4 p(f|e)=3 ||| 0-0
[X] ||| so [,,1] ||| thus [,,1] ||| p(e|f)=4 p(f|e)=3 ||| 0-0
"""
PPDB_2 = """\
[NN] ||| deep regret ||| remorse ||| PPDB2.0Score=4.5 PPDB1.0Score=9.0 ||| 1-0 ||| Equivalence
[NN] ||| dog ||| animal ||| PPDB2.0Score=3.0 PPDB1.0Score=2.5 ||| 0-0 ||| ForwardEntailment
[VP/NP] ||| eat [NP/NN,1] ||| have [NP/NN,1] ||| PPDB2.0Score=5 ||| 0-0 ||| Independent
"""


@pytest.fixture
def reader(tmp_path):
    def make(text, **options):
        path = tmp_path / "pairs.txt"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_pairs(path, **options)

    return make


@pytest.mark.parametrize(
    "text",
    [
        "remorse|||deep regret\ncafe\u0301|||coffee house",
        "remorse ||| deep regret ||| 1.0 ||| 0-0 |||\ncafé ||| coffee house ||| 1.0 ||| 0-0 |||\n",
        "remorse\tdeep regret\r\n\r\ncafé\tcoffee\xa0house\t\r\n\t\r\n",
        "\nWord\tPhrase\nremorse\tdeep regret\ncafé\tcoffee house\n",
        '"remorse"\t"deep regret"\n"café"\t"coffee house"\n',
        'remorse, "deep\nregret"\ncafé, coffee house\n,\n',
        ",text_1,text_2\n0,remorse,deep regret\n1,café,coffee house\n",
        "sep=;\nremorse;deep regret\ncafé;coffee house\n",
        '["remorse", "deep regret"]\n["caf\\u00e9", "coffee house"]\n',
        '{"anchor": "remorse", "positive": "deep regret"}\n{"b": "coffee house", "a": "café"}\n',
        "remorse,deep regret\ncafé,coffee house\n".encode("utf-16"),
        gzip.compress("remorse,deep regret\ncafé,coffee house\n".encode("utf-8-sig")),
    ],
)
def test_pairs_without_labels_are_similar(reader, text):
    assert list(reader(text)) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        "remorse|||deep regret|||1\n ||| |||1\ncafé|||earth orbit|||0\n",
        "remorse\tdeep regret\tTRUE\ncafé\tearth orbit\tFalse\n",
        "remorse;deep regret;1,0\ncafé;earth orbit;-1\n",
        "one,other,Label\nremorse,deep regret,yes\ncafé,earth orbit,no\n",
        "label,phrase,word,by\n1,deep regret,remorse,x\n0,earth orbit,café,\n",
        "id,question1,question2,is_duplicate\n7,remorse,deep regret,1\n8,café,earth orbit,0\n",
        "a,b,score\nremorse,deep regret,1\ncafé,earth orbit,0\n",
        '["remorse", "deep regret", 1]\n["café", "earth orbit", false]\n',
        '{"a":"remorse","b":"deep regret","label":true}\n{"label":0,"a":"café","b":"earth orbit"}',
    ],
)
def test_one_and_true_mean_similar(reader, text):
    assert list(reader(text)) == LABELLED


def test_the_papers_table_needs_its_label_named_and_turned_round(reader):
    text = "Input word,Input phrase,Output\nremorse,deep regret,0\ncafé,earth orbit,1\n"
    with pytest.raises(ValueError, match=r"line 1: .*`columns`"):
        list(reader(text))
    columns = ["input word", "input phrase", "output"]
    assert list(reader(text, columns=columns, zero_is_similar=True)) == LABELLED


def test_options_settle_what_the_first_line_can_not(reader):
    assert list(reader("word\tphrase\n", header=False)) == [("word", "phrase", True)]
    assert list(reader("word\tterm\t1\n")) == [("word", "term", True)]
    assert list(reader("wort,wendung\nx,y\n", header=True)) == [("x", "y", True)]
    assert list(reader("a,b,\nx,y,0\n", columns=["a", "b", 2])) == [("x", "y", False)]
    assert list(reader("7,y,x,0\n", columns=[2, 1, 3])) == [("x", "y", False)]
    assert list(reader("x|||y\tz\n", format="tsv")) == [("x|||y", "z", True)]
    assert list(reader("café,x\n".encode("cp1252"), encoding="cp1252")) == [("café", "x", True)]


def test_bare_quotes_in_tsv_are_text(reader):
    pairs = reader('"\tso-called \'\'\n"a" or "b"\t5" disk\n')
    assert list(pairs) == [('"', "so-called ''", True), ('"a" or "b"', '5" disk', True)]


def test_ppdb_rules_with_nonterminals_are_skipped_and_counted(reader):
    pairs = reader(gzip.compress(PPDB_1.encode()))
    for _ in range(2):
        assert list(pairs) == [PLAIN[0], ("( a )", "[ a ]", True)]
        assert pairs.counts == {"pairs": 2, "nonterminal": 2}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (PPDB_1, {"max_cost": 1.5}, ("remorse", "deep regret")),
        (PPDB_2, {"max_cost": 3}, ("dog", "animal")),
        (PPDB_2, {"min_score": 4.5}, ("deep regret", "remorse")),
        (PPDB_2, {"entailment": "equivalence"}, ("deep regret", "remorse")),
        (PPDB_2, {"entailment": ["ForwardEntailment", "Exclusion"]}, ("dog", "animal")),
        (PPDB_2, {"word_phrase": True}, ("remorse", "deep regret")),
        ("x|||y|||4.2\nx|||z|||1\n", {"min_score": 4}, ("x", "y")),
        ("a,b,label,score\nx,y,1,0.9\nx,z,1,0.1\n", {"min_score": 0.5}, ("x", "y")),
    ],
)
def test_filters(reader, text, options, expected):
    pairs = reader(text, **options)
    assert list(pairs) == [(*expected, True)]
    assert pairs.counts["filtered"] == 1


def test_a_phrase_tables_weights_are_reported(reader, caplog):
    assert list(reader("x|||y|||1.0\nx|||z|||0.25\n")) == [("x", "y", True), ("x", "z", True)]
    assert "1 pairs have a weight" in caplog.text


@pytest.mark.parametrize(
    ("text", "options", "line", "cause"),
    [
        ("x\ty\n\nlonely\n", {}, 3, "2 fields are needed"),
        ("x,y\nx,y,z\n", {}, 2, "3 fields"),
        ("word,phrase,\nx,y,\nx,z,0\n", {}, 3, "3 fields"),
        ("x,y,1\n", {"min_score": 1, "zero_is_similar": True}, 1, "Leave one of them out"),
        ("x|||y\nx|||y|||0\n", {}, 2, "3 fields"),
        ("x,y,1\nx,y\n", {}, 2, "3 fields are needed"),
        ("x,y,1\nx,y,\n", {}, 2, "not a label"),
        ("x,y,maybe\n", {}, 1, "not a label"),
        ("x,y,1\nx,y,0.5\n", {}, 2, "min_score"),
        ("x|||y|||4.5\n", {}, 1, "min_score"),
        ("x,y,1\n ,y,1\n", {}, 2, "empty"),
        ('"x\ny",z\nx,"y\nx,y\n', {}, 3, "Close its quotes"),
        ("big cat\nred wine\nold man\n", {}, 1, "not a pair"),
        ("1,x,y,1\n", {}, 1, "`columns`"),
        ("word,label\nx,1\n", {}, 1, "`columns`"),
        ("a,b\nx,y\n", {"columns": ["a", "c"]}, 1, "There are a, b"),
        ("x,y\n", {"min_score": 1}, 1, "no score"),
        ("x,y,nan\n", {"min_score": 1}, 1, "not a number"),
        ("x,y\n", {"entailment": "Equivalence"}, 1, "only PPDB"),
        ('{"a": "x", "b": "y"}\n{"a": "x",\n', {}, 2, "not JSON Lines"),
        ('{"a": "x", "b": null}\n', {}, 1, "empty"),
        ('{"a": "x", "b": "y", "label": 0}\n{"a": "x", "b": "y"}\n', {}, 2, "only some"),
        ('["x", "y"]\n{"a": "x", "b": "y"}\n["x", "y"]\n', {}, 2, "lists and objects"),
        (PPDB_1 + "[NN] ||| cut\n", {}, 5, "four fields"),
        (PPDB_1, {"min_score": 3}, 1, "max_cost"),
        (PPDB_1, {"entailment": "Equivalence"}, 1, "no entailment"),
        (PPDB_2.replace("=3.0", "=NA"), {"min_score": 3}, 2, "not a number"),
        (b"x,y\ncaf\xe9,y\n", {}, 2, "encoding"),
    ],
)
def test_a_bad_row_gets_its_file_and_line(reader, text, options, line, cause):
    with pytest.raises(ValueError, match=rf"pairs\.txt, line {line}: .*{re.escape(cause)}"):
        list(reader(text, **options))


@pytest.mark.parametrize(
    "options", [{"format": "xls"}, {"entailment": "same"}, {"columns": "ab"}, {"columns": [0, 0]}]
)
def test_bad_options_are_refused_before_reading(reader, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        reader("x,y\n", **options)


def test_files_are_streamed(reader):
    cut_short = gzip.compress(PPDB_2.encode() * 20_000)[:-50]
    assert len(list(itertools.islice(reader(cut_short), 10))) == 10
    with pytest.raises(ValueError, match="cut short"):
        list(reader(cut_short))


def test_a_folder_may_mix_formats(tmp_path):
    (tmp_path / "1.csv").write_text("word,phrase\nremorse,deep regret\n")
    (tmp_path / "2.txt").write_text("café|||coffee house\n", encoding="utf-8")
    (tmp_path / "3.txt").write_text("")
    assert list(read_pairs(tmp_path)) == PLAIN
    with pytest.raises(FileNotFoundError):
        read_pairs(tmp_path / "absent")
