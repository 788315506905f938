"""`match` and `dedupe`. Scores are compared with the library's, and files read by other readers."""

import csv
import datetime
import gzip
import io
import json
import re
import shlex
import sys
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gensim_eco import EcoMatcher, load_vectors

NAMES = ["aspirin", "kidney failure", "Smith, John", "café"]
QUERIES = ["asprin", "tax law", "Smith, John", "CAFE"]
ADDED = ["match", "score"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("names.txt").write_text("\n".join(NAMES), "utf-8")


@pytest.fixture(scope="module")
def expected():
    found = EcoMatcher(NAMES).match(QUERIES)
    assert found[2] and not found[1]
    return [[own[0].name, str(own[0].score)] if own else ["", ""] for own in found]


def delimited(rows, separator=",", **options):
    csv.writer(file := io.StringIO(), delimiter=separator, **options).writerows(rows)
    return file.getvalue().encode()


def parsed(data, separator=","):
    text = data if isinstance(data, str) else data.read_bytes().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def saved(name, data):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return name


def forms(names):
    rows = [["id", "name"], *([f"00{n}", name] for n, name in enumerate(names))]
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    return {
        "a.csv": delimited(rows),
        "semicolons.csv": b"\xef\xbb\xbfsep=;\r\n" + delimited(rows, ";"),
        "padded.csv": "".join(f'{a}, "{b}" \n' for a, b in rows).encode(),
        "a.tsv": delimited(rows, "\t").decode().encode("utf-16"),
        "a.csv.gz": gzip.compress(delimited(rows)),
        "table.txt": delimited(rows, "|"),
        "a.jsonl": "".join(json.dumps(record) + "\n" for record in records).encode(),
        "a.json": json.dumps(records, indent=2).encode(),
        "a.xlsx": workbook(Notes=[["Read me"]], Data=rows),
        "a.parquet": parquet({"id": [row[0] for row in rows[1:]], "name": names}),
    }


@pytest.mark.parametrize("name", forms(NAMES))
def test_every_format_on_either_side_and_on_stdin(run, expected, name):
    left, right = forms(QUERIES)[name], saved(f"right-{name}", forms(NAMES)[name])
    ids = [f"00{NAMES.index(match)}" if match else "" for match, _ in expected]
    rows = [[f"00{n}", QUERIES[n], *expected[n], ids[n]] for n in range(4)]
    matched = sum(map(bool, ids))
    for source in (saved(name, left), "-"):
        command = ["match", source, right, "--on", "name", "-o", "out.tsv", "-f"]
        status, out, err = run(*command, stdin=left)
        assert (status, out) == (0, "")
        assert err.endswith(f"Rows: {matched} matched, {4 - matched} unmatched.\n")
        assert parsed(Path("out.tsv"), "\t") == [["id", "name", *ADDED, "match_id"], *rows]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("list.txt", "\r\n".join(QUERIES)),
        ("list.csv", delimited([query] for query in QUERIES)),
        ("bare.csv", "\n".join(QUERIES)),
        ("list.json", json.dumps(QUERIES)),
        ("list.xlsx", workbook(A=[[query] for query in QUERIES])),
    ],
    ids=lambda value: value if str(value)[:4] in ("list", "bare") else "",
)
def test_a_plain_list_needs_no_column(run, expected, name, data):
    run("match", saved(name, data), "names.txt", "-o", "out.csv")
    rows = [[query, *own] for query, own in zip(QUERIES, expected, strict=True)]
    assert parsed(Path("out.csv")) == [["name", *ADDED], *rows]


def test_the_lines_of_a_list_are_never_split_or_taken_for_a_header(run):
    people = ["Smith, John", '"Doe, Jane', "Name", "", 'Roe, 5"']
    table = saved("a.csv", delimited([["name"], *([name] for name in people)]))
    rows = parsed(run("match", table, saved("b.txt", "\n".join(people)), "--on", "name").out)
    assert [row[1] for row in rows[1:]] == people
    assert "whole line" in run("dedupe", saved("c.txt", "id\tname\n1\taspirin\n")).err


CELLS = ["007", " padded ", "a\r\nb", "c \n\nd", "e\rf", 'say "hi" ', '"', "x\ty", "1,5;", "😀", ""]


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("csv", ";"), ("tsv", "\t")])
def test_every_cell_comes_out_as_it_went_in(run, suffix, separator):
    header = ["note", "", "note", " Product\nname", "match", "Score", ""]
    rows = [[cell, cell, "x", "aspirin", "", "1.50", cell] for cell in CELLS]
    rows = [["A title"], [], header, *rows[:3], [], [""] * 7, *rows[3:]]
    saved(f"in.{suffix}", delimited(rows, separator))
    command = [f"in.{suffix}", "--on", "product name", "-o", f"out.{suffix}", "-f"]
    assert "11 matched, 0 unmatched, 2 blank" in run("match", *command, "names.txt").err
    out = parsed(Path(f"out.{suffix}"), separator)
    assert [row[:7] for row in out] == rows and out[2][7:] == ["match_2", "score_2"]
    assert out[3][7:] == ["aspirin", "1,0" if separator == ";" else "1.0"]
    run("dedupe", *command)
    assert [row[:7] for row in parsed(Path(f"out.{suffix}"), separator)] == rows


def test_short_rows_and_stray_quotes_shift_nothing(run):
    saved("a.tsv", 'name\tsize\n"aspirin\t5\naspirin\n"café"\t5"\t\n')
    rows = parsed(run("match", "a.tsv", "names.txt", "--on", "name").out, "\t")
    assert [row[:4] for row in rows] == [
        ["name", "size", "", "match"],
        ['"aspirin', "5", "", "aspirin"],
        ["aspirin", "", "", "aspirin"],
        ['"café"', '5"', "", "café"],
    ]


def test_json_keeps_its_types_digits_and_fields(run):
    lines = [
        '{"name": "aspirin", "n": 1.10, "big": 123456789012345678901, "in": {"a": [1e3, null]}}',
        '{"name": null, "n": true, "late": "=1 \\ud83d"}',
        '{"late": "007"}',
    ]
    run("match", saved("a.jsonl", "\n".join(lines)), "names.txt", "--on", "name", "-o", "b.jsonl")
    added = [', "match": "aspirin", "score": 1.0}', *[', "match": null, "score": null}'] * 2]
    written = Path("b.jsonl").read_text().splitlines()
    assert written == [line[:-1] + more for line, more in zip(lines, added, strict=True)]
    assert run("match", "a.jsonl", "names.txt", "--on", "name").out.splitlines() == written
    run("match", "a.jsonl", "names.txt", "--on", "name", "-o", "b.json")
    assert json.loads(Path("b.json").read_text()) == list(map(json.loads, written))
    run("match", "a.jsonl", "names.txt", "--on", "name", "-o", "b.csv")
    assert parsed(Path("b.csv"))[:2] == [
        ["name", "n", "big", "in", "late", *ADDED],
        ["aspirin", "1.10", "123456789012345678901", '{"a": [1e3, null]}', "", "aspirin", "1.0"],
    ]


def test_a_column_that_no_parquet_type_holds_is_text(run):
    records = [{"name": "a", "n": 1, "x": 1, "o": {}}, {"name": "b", "n": 2.5, "x": "007"}]
    run("dedupe", saved("a.json", json.dumps(records)), "--on", "name", "-o", "b.parquet")
    table = pq.read_table("b.parquet").select(["n", "x", "o"])
    assert table.to_pydict() == {"n": [1, 2.5], "x": ["1", "007"], "o": ["{}", None]}


def test_records_get_different_names(run):
    out = saved("a.csv", "x,x,x_2,,,name\n1,2,3,4,5,a\n"), "--on", "name", "-o", "b.jsonl"
    run("dedupe", *out)
    record = json.loads(Path("b.jsonl").read_text())
    assert list(record.items())[:5] == list(
        zip(["x", "x_3", "x_2", "", "_2"], "12345", strict=True)
    )


def test_parquet_keeps_its_types(run):
    noon = datetime.datetime(2024, 2, 1, 12, tzinfo=datetime.timezone.utc)
    columns = {
        "name": pa.array(["aspirin", None]).dictionary_encode(),
        "small": pa.array([7, None], pa.int8()),
        "large": pa.array([2**64 - 1, 0], pa.uint64()),
        "single": pa.array([0.1, float("inf")], pa.float32()),
        "price": pa.array([Decimal("1.10"), None], pa.decimal128(9, 2)),
        "when": pa.array([noon, None], pa.timestamp("ns", "UTC")),
        "day": [noon.date(), None],
        "raw": [b"\xff\0", b""],
        "map": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int16())),
        "nested": [{"a": [1.5]}, None],
        "nothing": pa.array([None, None], pa.bool_()),
    }
    source = pq.read_table(saved("a.parquet", parquet(columns)))
    run("match", "a.parquet", "a.parquet", "--on", "name", "-o", "b.parquet")
    out = pq.read_table("b.parquet")
    assert out.select(list(columns)).equals(source)
    assert out["score"].to_pylist() == [1, None] and out["match_small"].equals(source["small"])
    record = run("dedupe", "a.parquet", "--on", "name", "-o", "b.jsonl") and Path("b.jsonl")
    assert '"price": 1.10, "when": "2024-02-01 12:00:00+00:00"' in record.read_text()
    assert run("dedupe", "a.parquet", "--on", "name", "-o", "b.xlsx").status == 0


def test_a_workbook_keeps_its_numbers_dates_and_formats(run):
    day, moment = datetime.date(2024, 2, 1), datetime.datetime(2024, 2, 1, 9, 30)
    rows = [["name", "zip", "day", "at", 2024, "ok"], ["aspirin", 501, day, moment, -1.25, True]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(A=[["Title"], [], *rows, [], ["007"]])))
    book.active["B4"].number_format, book.active["E4"].number_format = "00000", "0.0%"
    book.save("a.xlsx")
    run("dedupe", "a.xlsx", "--on", "name", "-o", "b.xlsx")
    before, after = (openpyxl.load_workbook(name).active["A1:F7"] for name in ("a.xlsx", "b.xlsx"))
    assert [[(c.value, c.number_format) for c in row] for row in after] == [
        [(c.value, c.number_format) for c in row] for row in before
    ]
    line = run("dedupe", "a.xlsx", "--on", "name").out.splitlines()[3]
    assert line == "aspirin,00501,2024-02-01,2024-02-01 09:30:00,-1.25,true,0,1,1.0,aspirin,0,a0of2"


def test_a_formula_gives_its_result_or_else_its_text(run):
    data = workbook(A=[["name", "a", "b"], ["x"], ["y", "=1+2", "=3+4"]])
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile("a.xlsx", "w") as new:
        for name in old.namelist():
            part = re.sub(rb"(<f>1\+2</f>)<v ?(/>|></v>)", rb"\1<v>3</v>", old.read(name))
            new.writestr(name, part.replace(b'ref="A1:C3"', b'ref="A1"'))
    assert parsed(run("dedupe", "a.xlsx", "--on", "name").out)[2][:3] == ["y", "3", "'=3+4"]


FORMULAS = ["=1+1", "@SUM(A1)", "-2+3", "+A1", " =1", "\t=2", "+1-555-0100", "-x", "＝1"]
DATA = ["-5", "-1,234.50", "-1e-3", "-12%", "+15550100", "+44 20 7946 0958", "+1 (555) 010-01", "-"]


def test_no_cell_becomes_a_formula(run):
    cells = [*FORMULAS, *DATA, "#N/A", "a\x1bb", "_x0041_"]
    saved("a.csv", delimited([["name", "=B1"], *([cell, "x"] for cell in cells)]))
    command = ["match", "a.csv", "a.csv", "--on", "name", "-o"]
    assert f"before {2 * len(FORMULAS) + 1} cells" in run(*command, "b.csv").err
    header, *rows = parsed(Path("b.csv"))
    guarded = [f"'{cell}" for cell in FORMULAS] + cells[len(FORMULAS) :]
    assert header[1] == "'=B1" and [row[0] for row in rows] == guarded
    assert [row[2] for row in rows] == [cell.replace("#N/A", "") for cell in guarded]
    assert Path("b.csv").read_bytes().startswith(b"\xef\xbb\xbfname,")
    run(*command, "b.xlsx")
    sheet = openpyxl.load_workbook("b.xlsx").active
    assert {cell.data_type for column in sheet["A:C"] for cell in column if cell.value} == {"s"}
    assert [cell.value for cell in sheet["A"]][1:] == [*cells[:-2], "a_x001B_b", "_x005F_x0041_"]
    run("dedupe", "b.xlsx", "--on", "name", "-o", "c.json")
    assert [record["name"] for record in json.loads(Path("c.json").read_bytes())] == cells


def test_options_reach_the_matcher(run, trained):
    saved("a.txt", "\n".join(queries := ["police said", "bush fire"]))
    saved("b.txt", "\n".join(names := ["the police", "police say", "forest fire", "fire crews"]))
    out = run("match", "a.txt", "b.txt", "-n", 3, "--threshold", 0, "--model", trained).out
    found = EcoMatcher(names, load_vectors(trained)).match(queries, 3, 0)
    assert parsed(out) == [["name", *ADDED, "rank"]] + [
        [query, match.name, str(match.score), str(rank)]
        for query, own in zip(queries, found, strict=True)
        for rank, match in enumerate(own, 1)
    ]


def test_each_side_has_its_own_column_sheet_delimiter_and_encoding(run):
    saved("a.csv", "7^café\n".encode("cp1252"))
    saved("b.csv", "title,code\ncafé,C1\n")
    left = ["--on", "2nd", "--no-header", "--delimiter", "^", "--encoding", "cp1252"]
    right = ["--right-on", "title", "--right-delimiter", ",", "--right-encoding", "utf-8"]
    out = run("match", "a.csv", "b.csv", *left, *right).out
    assert out == "column_1,name,match,score,match_code\n7,café,café,1.0,C1\n"
    saved("c.xlsx", workbook(A=[["name"], ["x"]], B=[["name"], ["X"]], C=[["name"], ["x!"]]))
    sheets = ["--sheet", "B", "--right-sheet", "C"]
    assert parsed(run("match", "c.xlsx", "c.xlsx", "--on", "name", *sheets).out)[1][:2] == [
        "X",
        "x!",
    ]
    assert "read the sheet 'A', and not 'B', 'C'" in run("dedupe", "c.xlsx", "--on", "name").err


def test_dedupe_adds_the_librarys_groups(run):
    names = ["John Smith", "Acme Ltd", "", "Smith, John", "", "ACME LTD.", "tax law"]
    rows = [[str(n), name] for n, name in enumerate(names)]
    saved("a.csv", delimited([["id", "name"], *rows[:2], [], ["", ""], *rows[2:]]))
    status, out, err = run("dedupe", "a.csv", "--on", "2nd")
    groups = EcoMatcher(names).groups()
    assert status == 0 and groups[1] == groups[5]
    assert [row[:4] for row in parsed(out) if any(row)] == [
        ["id", "name", "group", "group_size"]
    ] + [
        [*row, str(group), str(groups.count(group))]
        for row, group in zip(rows, groups, strict=True)
    ]
    alone = sum(groups.count(group) == 1 for group in groups)
    assert f"Rows: {7 - alone} matched, {alone} unmatched." in err and "for a header" in err


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx", "parquet"])
def test_a_table_without_rows(run, suffix):
    saved("a.parquet", parquet({"name": pa.array([], pa.string())}))
    assert run("dedupe", "a.parquet", "--on", "name", "-o", f"b.{suffix}").status == 0
    status, out, _ = run("match", saved("a.csv", "id,name\n"), "names.txt", "--on", "name")
    assert (status, out) == (0, "id,name,match,score\n")


def test_more_rows_than_are_held_at_once(run, monkeypatch):
    for name in ("_ROWS_IN_PICKLE", "_BYTES_IN_MEMORY"):
        monkeypatch.setattr(f"gensim_eco.files.row_table.{name}", 3)
    monkeypatch.setattr("gensim_eco.files.parquet_writing.ROWS_IN_BLOCK", 7)
    monkeypatch.setattr("spacy_eco.lists.ROWS_IN_BLOCK", 4)
    run("match", saved("a.txt", "\n".join(NAMES * 5)), "names.txt", "-o", "b.parquet")
    table = pq.read_table("b.parquet").to_pydict()
    assert table["name"] == table["match"] == NAMES * 5


@pytest.mark.parametrize("name", forms(NAMES))
def test_a_wrong_column_gets_the_real_ones(refused, name):
    saved(name, forms(NAMES)[name])
    if name == "a.xlsx":
        saved(name, workbook(A=[["A title"], ["id", "name"], [1, "x"]]))
    assert re.search(r"It has 'id', 'name'.*\(--on\)", refused("dedupe", name, "--on", "title"))
    assert "--right-on" in refused("match", "names.txt", name, "--on", "title")


@pytest.mark.parametrize(
    ("name", "data", "options", "message"),
    [
        ("a.csv", "id,name\n1,x\n", [], "It has 'id', 'name'"),
        ("a.csv", "name,name\nx,y\n", ["--on", "name"], "2 columns called 'name'"),
        ("a.csv", "id,name\n1,x\n", ["--on", "3rd"], "no column '3rd'"),
        ("a.csv", "id,name\n1,x\n2,Smith, John\n", ["--on", "name"], "line 3: it has 3 fields"),
        ("a.csv", 'id,name\n1,"x\n2,y\n', ["--on", "name"], "line 2: this is not CSV"),
        ("a.csv", "\n", ["--on", "name"], "is empty"),
        ("a.txt", "x\ny\n", ["--on", "name"], "it is a plain list"),
        ("a.txt", b"caf\xe9", [], "--encoding"),
        ("a.txt", "x", ["--delimiter", '"'], "--delimiter"),
        ("a.jsonl", '{"name": {"a": 1}}', ["--on", "name"], "line 1: .* is not text"),
        ("a.xlsx", workbook(A=[["x"]])[:-99], [], "not a whole workbook"),
        ("a.xlsx", workbook(A=[["x"]]), ["--sheet", "B"], "no sheet 'B'. It has 'A'"),
        ("a.parquet", parquet({"a": ["x"]})[:-9], [], "not a whole Parquet"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", [], "as xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_leaves_the_output_as_it_was(refused, name, data, options, message):
    saved("out.csv", "earlier")
    assert re.search(message, refused("dedupe", saved(name, data), *options, "-o", "out.csv", "-f"))
    assert Path("out.csv").read_text() == "earlier" and len(list(Path().iterdir())) == 3


def test_a_failure_while_writing_leaves_no_file(run):
    saved("a.csv", f"name,long\nx,{'y' * 40_000}\n")
    assert "40,000 characters" in run("dedupe", "a.csv", "--on", "name", "-o", "b.xlsx").err
    assert len(list(Path().iterdir())) == 2


def test_mistakes_with_files(refused, monkeypatch):
    Path("link.csv").hardlink_to(saved("a.csv", "x\n"))
    for output in ("a.csv", "link.csv"):
        assert "also an input" in refused("match", "names.txt", "a.csv", "-o", output, "--force")
    assert "--force" in refused("dedupe", "names.txt", "-o", "a.csv")
    assert ".parquet" in refused("dedupe", "names.txt", "-o", "a.doc")
    assert "does not exist" in refused("dedupe", "names.txt", "-o", "no/a.csv")
    assert "does not exist" in refused("dedupe", "absent.csv")
    assert "is a folder" in refused("dedupe", ".")
    assert "stdin" in refused("match", "-", "-")
    assert "no names" in refused("match", "names.txt", saved("b.csv", "name\n"), "--on", "name")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "spacy-eco[tables]" in refused("dedupe", "names.txt", "-o", "a.xlsx")


def test_a_terminal_is_sent_no_control_codes(run, monkeypatch):
    saved("a.txt", "a\x1b[31mb\n")
    assert "a\x1b[31mb" in run("dedupe", "a.txt").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert r"a\x1b[31mb" in run("dedupe", "a.txt").out


def test_the_manuals_examples_are_true_but_for_their_scores(run):
    page = (Path(__file__).parents[2] / "docs" / "match-command.md").read_text("utf-8")
    steps = re.findall(r"^\$ (.*)\n((?:[^$`\n].*\n)*)", page, re.MULTILINE)
    assert len(steps) == 5
    for command, shown in steps:
        program, *arguments = shlex.split(command)
        if program == "cat":
            saved(arguments[0], shown.strip() + "\n")
        else:
            _, out, err = run(*arguments)
            first, last = err.splitlines(keepends=True)
            real = first + out + last
            assert re.sub(r",0\.\d+", "", real).strip() == re.sub(r",0\.\d+", "", shown).strip()
