"""Cells that `match` and `dedupe` do not work on come out as they went in."""

import csv
import datetime
import io
import json
import re
import sys
import tempfile
import uuid
import zipfile
from pathlib import Path

import openpyxl
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NAMES = ["Harbour Cafe", "tax law", "Old Mill"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def dedupe(run):
    def dedupe(source, *options):
        outcome = run("dedupe", source, "--on", "name", *options)
        assert outcome.status == 0, outcome.err
        return outcome

    return dedupe


def printed(outcome, column):
    return [row[column] for row in csv.DictReader(io.StringIO(outcome.out))]


def parquet(path="in.parquet", metadata=None, options=None, **columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    table = pa.table({"name": NAMES} | columns, metadata=metadata)
    pq.write_table(table, path, **(options or {}))
    return path


def workbook(rows, formats=(), merged=(), replace=()):
    """in.xlsx. `replace` edits its XML, into what other programs than openpyxl write."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, format in dict(formats).items():
        book.active[cell].number_format = format
    for cells in merged:
        book.active.merge_cells(cells)
    file = io.BytesIO()
    book.save(file)
    with zipfile.ZipFile(file) as old, zipfile.ZipFile("in.xlsx", "w") as new:
        parts = {name: old.read(name).decode() for name in old.namelist()}
        for pattern, text in dict(replace).items():
            assert any(re.search(pattern, part) for part in parts.values())
            parts = {name: re.sub(pattern, text, part) for name, part in parts.items()}
        for name, part in parts.items():
            new.writestr(name, part)
    return "in.xlsx"


def stored_numbers(path):
    xml = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode()
    return [float(number) for number in re.findall(r'<c r="B\d+"[^>]*><v>([^<]*)', xml)]


FAR = 300_000_000_000  # seconds, in the year 11476
GROUP_COLUMNS = [
    "group",
    "group_size",
    "score",
    "representative",
    "representative_row",
    "fingerprint",
]
HARD_COLUMNS = {
    "size": pa.DictionaryArray.from_arrays(
        pa.array([2, 0, None], pa.int8()), ["S", "M", "L", "XL"], ordered=True
    ),
    "far": pa.array([FAR * 1000, 0, None], pa.timestamp("ms")),
    "fine": pa.array([1, 1_500_000_000, None], pa.timestamp("ns", "+02:00")),
    "clock": pa.array([1, 10**9, None], pa.time64("ns")),
    "wait": pa.array([7, 90 * 10**9, None], pa.duration("ns")),
    "visits": pa.array(
        [[{"at": 5}, None], None, []], pa.list_(pa.struct({"at": pa.timestamp("ns")}))
    ),
    "tags": pa.array([[("a", 1)], None, []], pa.map_(pa.string(), pa.int8())),
    "count": pa.array([2**60 + 1, None, 7]),
    "view": pa.array(["x", None, "z"], pa.string_view()),
}


@pytest.mark.parametrize("topn", [1, 2])
def test_parquet_columns_of_both_sides_stay_the_same_arrays(run, topn):
    source = pq.read_table(parquet(**HARD_COLUMNS, options={"row_group_size": 2}))
    options = ["--on", "name", "-n", topn, "--threshold", 1, "-o", "out.parquet"]
    assert run("match", "in.parquet", "in.parquet", *options).status == 0
    out = pq.read_table("out.parquet")
    for name in HARD_COLUMNS:
        assert out[name].combine_chunks().equals(source[name].combine_chunks())
        assert out[f"match_{name}"].combine_chunks().equals(source[name].combine_chunks())
    assert out["size"].chunk(0).dictionary.to_pylist() == ["S", "M", "L", "XL"]


def test_parquet_is_printed_with_every_digit(dedupe):
    outcome = dedupe(parquet(**HARD_COLUMNS))
    assert {name: printed(outcome, name) for name in HARD_COLUMNS} == {
        "size": ["L", "S", ""],
        "far": ["11476-08-15 05:20:00", "1970-01-01 00:00:00", ""],
        "fine": ["1970-01-01 02:00:00.000000001+02:00", "1970-01-01 02:00:01.500000+02:00", ""],
        "clock": ["00:00:00.000000001", "00:00:01", ""],
        "wait": ["7 ns", "0:01:30", ""],
        "visits": ['[{"at": "1970-01-01 00:00:00.000000005"}, null]', "", "[]"],
        "tags": ['[["a", 1]]', "", "[]"],
        "count": ["1152921504606846977", "", "7"],
        "view": ["x", "", "z"],
    }


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_a_time_beyond_any_calendar_is_printed_with_its_number(dedupe, zone):
    never = pa.array([2**61] * 3, pa.timestamp("ms", zone))
    assert str(2**61) in printed(dedupe(parquet(never=never)), "never")[0]


def test_a_workbook_gets_the_dates_that_it_can_hold_and_text_for_others(dedupe):
    dedupe(parquet(far=HARD_COLUMNS["far"], day=[datetime.date(1850, 1, 2)] * 3), "-o", "b.xlsx")
    rows = list(openpyxl.load_workbook("b.xlsx").active.values)
    assert rows[1][1:3] == ("11476-08-15 05:20:00", "1850-01-02")
    assert rows[2][1] == datetime.datetime(1970, 1, 1)


@pytest.mark.parametrize("store_schema", [False, True])
def test_sparks_old_timestamps_do_not_wrap(dedupe, store_schema):
    days = [datetime.datetime(year, 1, 1) for year in (1, 2024, 9000)]
    options = {"use_deprecated_int96_timestamps": True, "store_schema": store_schema}
    dedupe(parquet(day=days, options=options), "-o", "out.parquet")
    assert pq.read_table("out.parquet")["day"].to_pylist() == days


def test_periods_and_uuids_are_spelt_out(dedupe):
    quarters = pandas.period_range("2023Q4", periods=3, freq="Q")
    pandas.DataFrame({"name": NAMES, "quarter": quarters}).to_parquet("in.parquet")
    assert printed(dedupe("in.parquet"), "quarter") == ["2023Q4", "2024Q1", "2024Q2"]
    dedupe("in.parquet", "-o", "out.parquet")
    assert list(pandas.read_parquet("out.parquet")["quarter"]) == list(quarters)
    key = uuid.UUID(int=77)
    assert printed(dedupe(parquet(key=pa.array([key.bytes] * 3, pa.uuid()))), "key")[0] == str(key)


def test_periods_pass_through_without_pandas_but_are_not_printed(run, dedupe, monkeypatch):
    pandas.DataFrame({"name": ["a"], "day": [pandas.Period("2024-05-06")]}).to_parquet("in.parquet")
    monkeypatch.setitem(sys.modules, "pandas", None)
    dedupe("in.parquet", "-o", "out.parquet")
    assert "pip install pandas" in run("dedupe", "in.parquet", "--on", "name").err


def test_metadata_is_kept_unless_it_would_hide_the_new_columns(dedupe):
    metadata = {"owner": "sales", "parquet.avro.schema": "{}"}
    dedupe(parquet(metadata=metadata), "-o", "out.parquet")
    assert pq.read_schema("out.parquet").metadata == {b"owner": b"sales"}


def test_a_required_column_of_the_right_table_may_have_gaps_in_the_result(run):
    schema = pa.schema([pa.field("name", pa.string(), nullable=False)])
    pq.write_table(pa.table({"name": NAMES[:1]}, schema), "right.parquet")
    run("match", parquet(), "right.parquet", "--on", "name", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["match"].to_pylist() == [NAMES[0], None, None]


def test_parquet_columns_may_share_a_name(run):
    pq.write_table(pa.table([[1], ["Old Mill"]], names=["x", "x"]), "in.parquet")
    assert (
        run("dedupe", "in.parquet", "--on", "2nd").out.splitlines()[1]
        == "1,Old Mill,0,1,1.0,Old Mill,0,a0of1"
    )


def test_a_folder_of_parquet_files_is_one_table(run, refused, dedupe):
    parquet("data/year=2024/zip=0501/part.10.parquet", name=["third"], late=[1])
    parquet("data/year=2024/zip=0501/part.9.parquet", name=["second"])
    parquet("data/year=2023/zip=__HIVE_DEFAULT_PARTITION__/000000_0", name=["first"])
    parquet("data/_temporary/part.0.parquet")
    Path("data/_SUCCESS").touch()
    Path("data/README.md").write_text("Our data")
    dedupe("data", "-o", "out.parquet")
    assert pq.read_table("out.parquet").drop_columns(GROUP_COLUMNS).to_pydict() == {
        "name": ["first", "second", "third"],
        "late": [None, None, 1],
        "year": [2023, 2024, 2024],
        "zip": [None, "0501", "0501"],
    }
    assert len(run("encode", "en", "data", "--on", "name").out.splitlines()) == 3
    assert "a part of data" in refused("dedupe", "data", "--on", "name", "-o", "data/b.parquet")
    parquet("data/year=2025/part.parquet", name=[7])
    assert "not parts of one table" in refused("dedupe", "data", "--on", "name")
    Path("data/_delta_log").mkdir()
    assert "Delta" in refused("dedupe", "data", "--on", "name")


def test_a_workbook_keeps_the_very_numbers_that_it_stores(dedupe):
    # A phone number formatted as a date, Excel's 29 February 1900, and a time within a millisecond.
    numbers = [15550100123, 60, 45000.000000001, -3, 123456789012345678]
    formats = {f"B{row}": "dd/mm/yyyy" for row in (2, 3, 4, 5)} | {"A2": "@"}
    rows = [["name", "n"], *(["x", number] for number in numbers)]
    dedupe(workbook(rows, formats), "-o", "out.xlsx")
    assert stored_numbers("out.xlsx") == stored_numbers("in.xlsx") != []
    sheet = openpyxl.load_workbook("out.xlsx", read_only=True).active
    with pytest.warns(UserWarning, match="outside the limits"):
        assert {cell: sheet[cell].number_format for cell in formats} == formats


def test_whole_numbers_that_are_stored_with_a_point(dedupe):
    rows = [["name", "id", "code"], ["x", 42, 42]]
    source = workbook(rows, {"C2": "0000"}, replace={"<v>42</v>": "<v>4.2E1</v>"})
    assert dedupe(source).out.splitlines()[1] == "x,42,0042,0,1,1.0,x,0,a0of1"


def test_a_date_in_a_format_of_east_asian_excel(dedupe):
    rows = [["name", "day"], ["x", 45351]]
    source = workbook(rows, {"B2": "mm-dd-yy"}, replace={'numFmtId="14"': 'numFmtId="57"'})
    assert printed(dedupe(source), "day") == ["2024-02-29"]
    dedupe(source, "-o", "out.xlsx")
    assert b'numFmtId="57"' in zipfile.ZipFile("out.xlsx").read("xl/styles.xml")


def test_a_workbook_whose_dates_count_from_1904(dedupe):
    rows = [["name", "day"], ["x", 366]]
    source = workbook(
        rows, {"B2": "yyyy-mm-dd"}, replace={"<workbookPr ?/>": '<workbookPr date1904="1"/>'}
    )
    dedupe(source, "-o", "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active["B2"].value == datetime.datetime(1905, 1, 1)


def test_every_escape_stands_for_one_character(dedupe):
    cells = {"R_x0026_D": "R&D", "_xd83d__xde00_": "😀", "a_x005F_x0020_b": "a_x0020_b"}
    assert printed(dedupe(workbook([["name"], *zip(cells)])), "name") == list(cells.values())


def test_shared_strings_keep_their_escapes_and_lose_their_styles(dedupe):
    # Excel keeps text in a table of its own, which openpyxl does not write.
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    replace = {
        r't="inlineStr"><is><t>(\d)</t></is>': r't="s"><v>\1</v>',
        "(<Types[^>]*>)": rf'\1<Override PartName="/xl/texts.xml" ContentType="{kind}"/>',
    }
    with zipfile.ZipFile(workbook([["name"], ["0"], ["1"]], replace=replace), "a") as archive:
        archive.writestr(
            "xl/texts.xml",
            '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
            "<si><t>a_x005F_x0020_b</t></si>"
            "<si><r><rPr><b/></rPr><t>Old</t></r><r><t>_x0020_Mill</t></r></si></sst>",
        )
    assert printed(dedupe("in.xlsx"), "name") == ["a_x0020_b", "Old Mill"]


def test_errors_and_bare_formulas_are_no_names(dedupe):
    rows = [["name", "id"], ["#REF!", 1], ["#REF!", 2], ["=B4", 3], ["=B4", 4]]
    err = dedupe(workbook(rows), "-o", "out.xlsx").err
    assert "2 names count as missing, being errors" in err and "The first is in row 2" in err
    assert "2 names count as missing, being formulas" in err and "The first is in row 4" in err
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [cell.value for cell in sheet["D"][1:]] == [1, 1, 1, 1]
    assert [cell.data_type for cell in sheet["A"][1:]] == ["e", "e", "s", "s"]
    Path("in.csv").write_text("name\n#VALUE!\n#VALUE!\n")
    assert printed(dedupe("in.csv"), "group_size") == ["1", "1"]


def test_a_zero_is_a_result_unless_the_workbook_is_yet_to_be_calculated(dedupe):
    rows = [["name"], ["=1-1"]]
    zero = {"<v ?/>|<v></v>": "<v>0</v>"}
    assert "being formulas" in dedupe(workbook(rows, replace=zero)).err
    calculated = workbook(rows, replace=zero | {' fullCalcOnLoad="1"': ""})
    assert printed(dedupe(calculated), "name") == ["0"]


def test_a_merged_name_holds_for_its_rows_but_a_merged_amount_is_not_repeated(dedupe):
    rows = [["name", "item", "total"], ["Old Mill", "a", 9], [None, "b"], [None, "c"]]
    outcome = dedupe(workbook(rows, merged=["A2:A3", "C2:C3"]))
    assert printed(outcome, "name") == ["Old Mill", "Old Mill", ""] and "merged" in outcome.err
    assert printed(outcome, "total") == ["9", "", ""]


def test_a_strict_workbook_is_named_for_what_it_is(refused):
    usual = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    source = workbook([["x"]], replace={usual: "http://purl.oclc.org/ooxml/spreadsheetml/main"})
    assert "Strict Open XML" in refused("dedupe", source)


def test_an_interrupted_workbook_leaves_no_copy_of_the_rows(tmp_path, monkeypatch):
    from gensim_eco.files.xlsx_writing import write_workbook

    def rows():
        yield from [["private"]] * 1000
        assert list(tmp_path.iterdir())
        raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        write_workbook(tmp_path / "out.xlsx", rows())
    assert not list(tmp_path.iterdir())


def test_a_workbooks_columns_are_as_wide_as_their_text(tmp_path):
    from gensim_eco.files.cells import Formatted
    from gensim_eco.files.xlsx_writing import write_workbook

    row = [1, "x" * 20, "x" * 500, "漢" * 12, Formatted(1234567, '"$"#,##0.00')]
    write_workbook(tmp_path / "out.xlsx", [["id", "name", "reason"], row])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [sheet.column_dimensions[letter].width for letter in "ABCD"] == [9, 22, 60, 26]
    assert sheet.column_dimensions["E"].width > len("$1,234,567.00")


@pytest.mark.parametrize("rows", [1, 3000])
def test_a_workbook_on_a_full_disk_is_an_os_error(tmp_path, rows):
    from gensim_eco.files.xlsx_writing import write_workbook

    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match=r"full|too large"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
            write_workbook(tmp_path / "out.xlsx", [["some text"]] * rows)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


BODY = [["1", "Old Mill", "York", "5"], ["2", "Old Mill", "Hull", "6"]]
TOPS = {
    "a title that is the column's name": [["Name"]],
    "the same, among others": [["Suppliers"], ["NAME"], ["Printed:", "today"], []],
    "a group heading": [["", "Name", "", "Order"]],
    "a note as wide as the header": [["From:", "York", "to", "Hull"]],
    "a block of notes": [["Region", "North", "Clerk", "Ann"], []],
}


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "tsv"])
@pytest.mark.parametrize("top", TOPS)
def test_the_header_is_found_below(dedupe, top, suffix):
    rows = [*TOPS[top], ["id", "name", "town", "n"], *BODY]
    workbook(rows)
    Path("in.csv").write_text("".join(";".join(row) + "\n" for row in rows))
    Path("in.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    dedupe(f"in.{suffix}", "-o", "out.json")
    records = json.loads(Path("out.json").read_text())
    assert [list(record.values())[:6] for record in records] == [[*row, 0, 2] for row in BODY]


@pytest.mark.parametrize("text", [",name\n0,x\n1,name\n", "id,name\na,x\n\nb,name\nc,y\n"])
def test_a_row_that_repeats_the_columns_name_is_data(dedupe, text):
    Path("in.csv").write_text(text)
    assert printed(dedupe("in.csv"), "name")[:2] == ["x", "name"]


@pytest.mark.parametrize("indent", [None, 2])
def test_records_under_a_key_of_one_object(dedupe, refused, indent):
    records = [{"name": name} for name in NAMES]
    document = {"status": "ok", "links": [{"rel": "next"}], "results": records}
    Path("in.json").write_text(json.dumps(document, indent=indent))
    outcome = dedupe("in.json")
    assert [json.loads(line)["name"] for line in outcome.out.splitlines()] == NAMES
    assert "under 'results'" in outcome.err
    Path("in.json").write_text(json.dumps(document | {"deleted": records}, indent=indent))
    assert "'results', 'deleted'" in refused("dedupe", "in.json", "--on", "name")


def test_a_lone_record_keeps_its_own_nested_records(dedupe):
    Path("in.jsonl").write_text('{"name": "mother", "children": [{"name": "child"}]}\n')
    assert json.loads(dedupe("in.jsonl").out)["name"] == "mother"


@pytest.mark.parametrize("files", [("long.csv", "short.csv"), ("short.csv", "long.csv")])
def test_an_overlong_name_is_refused_by_its_line_before_any_output(refused, files):
    Path("long.csv").write_text('name\n"two\nlines"\n' + "x" * 10_001)
    Path("short.csv").write_text("name\nx\n")
    assert "long.csv, line 4: a name may have 10,000" in refused("match", *files, "--on", "name")


def test_each_side_is_advised_its_own_encoding(run, refused):
    Path("old.txt").write_bytes("Zoë\n".encode("cp1252"))
    Path("new.txt").write_bytes("Zoë\n".encode())
    assert refused("match", "old.txt", "new.txt").endswith("(--left-encoding)\n")
    assert refused("match", "new.txt", "old.txt").endswith("(--right-encoding)\n")
    outcome = run("match", "old.txt", "new.txt", "--left-encoding", "cp1252")
    assert printed(outcome, "match") == ["Zoë"] and "Warning" not in outcome.err
    err = run("match", "old.txt", "new.txt", "--encoding", "cp1252").err
    assert "both old.txt and new.txt are read as cp1252" in err
