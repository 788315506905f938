"""`match` and `dedupe` with several columns and with labels. tests/records has the rest."""

import csv
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from gensim_eco import dedupe_table, match_tables

PEOPLE = """id,name,zip,born,land
01,John Smith,00501,1990-04-03,US
02,Mary Smith,00501,1992-11-20,US
03,"Smith, John",00501,1990-04-03,US
04,Maria Garcia,10001,1975-01-30,US
05,Maria Garica,10001,,US
06,Maria Garcia,10001,1975-01-30,MX
"""
COLUMNS = ["name", "zip", "born"]
ON = ["--on", "name", "--on", "zip", "--on", "born"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_text(PEOPLE)
    Path("known.csv").write_text("who,code,day\nJohn Smith,501,3 Apr 1990\nMaria Garcia,10001,\n")


def column(text, name):
    return [row[name] for row in csv.DictReader(io.StringIO(text))]


def test_the_commands_write_what_the_functions_give(run, monkeypatch):
    monkeypatch.setattr("gensim_eco.files.row_table.RowTable.blocks.__defaults__", (4,))
    people, known = (pd.read_csv(name, dtype=str) for name in ("people.csv", "known.csv"))
    out = run("dedupe", "people.csv", *ON, "--within", "land", "--explain").out
    assert out == dedupe_table(people, COLUMNS, within="land", explain=True).to_csv(index=False)
    assert column(out, "group") == ["0", "1", "0", "2", "2", "3"]
    assert column(run("dedupe", "people.csv", *ON, "--keep-one").out, "id") == ["01", "02", "04"]

    right_on = [part for name in known.columns for part in ("--right-on", name)]
    for flags in ([], ["--one-to-one"]):
        out = run("match", "people.csv", "known.csv", *ON, *right_on, "--explain", *flags).out
        options = {"one_to_one": bool(flags), "explain": True}
        matched = match_tables(people, known, COLUMNS, known.columns, **options)
        assert out == matched.to_csv(index=False)
    assert sorted(column(out, "match_code")) == ["", "", "", "", "10001", "501"]


def test_a_review_that_a_spreadsheet_has_rewritten_is_obeyed(run):
    run("dedupe", "people.csv", *ON, "-o", "grouped.xlsx")
    book = openpyxl.load_workbook("grouped.xlsx")
    sheet = book.active
    sheet["L1"] = "Correct"
    sheet["A4"], sheet["C4"], sheet["D4"], sheet["L4"] = 3, 501, "4/3/90", "No"
    sheet["L6"] = True
    book.save("reviewed.xlsx")
    _, out, err = run("dedupe", "people.csv", *ON, "--labels", "reviewed.xlsx")
    assert column(out, "group") == ["0", "1", "2", "3", "3", "3"]
    assert "Labelled pairs: 1 right, 1 wrong. They are too few" in err


def test_a_review_that_only_changes_matches_needs_no_labels(run):
    Path("a.txt").write_text("Acme\nBig Blue\nGlobex\n")
    Path("b.txt").write_text("Acme\nIBM\nGlobex\nGlobex Corporation\n")
    review = run("match", "a.txt", "b.txt").out
    review = review.replace("Big Blue,,", "Big Blue,IBM,")
    review = review.replace("Globex,Globex,", "Globex,Globex Corporation,")
    Path("review.csv").write_text(review)
    out = run("match", "a.txt", "b.txt", "--labels", "review.csv").out
    assert column(out, "match") == ["Acme", "IBM", "Globex Corporation"]


def test_plain_lists_take_labels_in_the_encoding_that_excel_saves(run):
    Path("a.txt").write_text("café olé\nBig Blue\n", "utf-8")
    Path("b.txt").write_text("Café Olé\nIBM\n", "utf-8")
    review = "name;match;score;correct\ncafé olé;Café Olé;0,99;n\nBig Blue;IBM;;\n"
    Path("review.csv").write_text(review, "cp1252")
    _, out, err = run("match", "a.txt", "b.txt", "--labels", "review.csv")
    assert column(out, "match") == ["", "IBM"] and "is read as cp1252" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("dedupe people.csv --on name --on zpi", "people.csv has no column 'zpi'"),
        ("dedupe people.csv --on name --within x", "Give `within` one of those"),
        ("match people.csv known.csv --on name --on zip --right-on who", "(--on, --right-on)"),
        ("match people.csv list.txt --on name --on zip", "list.txt is a plain list"),
        ("match people.csv list.txt --on name --labels bad.csv", "bad.csv, line 3: 'x' is no"),
        ("dedupe people.csv --on name --labels people.csv", "people.csv has no column 'correct'"),
        ("dedupe people.csv --on name --labels known.csv", "Give `labels` an output of this"),
        ("dedupe people.csv --on name --labels bad.csv -o bad.csv -f", "is also an input"),
    ],
)
def test_mistakes(refused, arguments, message):
    Path("list.txt").write_text("John Smith\n")
    Path("bad.csv").write_text("name,match,correct\nJohn Smith,John Smith,y\nMary Smith,,x\n")
    assert message in refused(*arguments.split())


def test_a_plain_output_shows_its_changes_by_its_scores(run, tmp_path):
    left, right, review = (tmp_path / name for name in ("left.txt", "right.txt", "review.csv"))
    left.write_text("Acme Ltd\nGlobex Corp\nInitech\n")
    right.write_text("Acme Limited\nGlobex\nInitech\nZenith Co\n")
    plain = run("match", left, right).out
    assert plain.startswith("name,match,score\n")

    def matches():
        status, out, err = run("match", left, right, "--labels", review)
        assert status == 0, err
        return [line.split(",")[1] for line in out.splitlines()[1:]]

    review.write_text(plain.replace(",Globex,", ",Zenith Co,"))
    assert matches() == ["Acme Limited", "Zenith Co", "Initech"]

    # A line that nobody touched does not hold its row back from a better match.
    right.write_text(right.read_text() + "Acme Ltd\n")
    assert matches() == ["Acme Ltd", "Zenith Co", "Initech"]

    review.write_text(plain.replace(",Globex,", ",Zenit,"))
    assert "line 3" in run("match", left, right, "--labels", review).err
