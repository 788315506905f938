"""Tables in several parts, with rare values, or under a wrong name also come out unchanged."""

import csv
import datetime
import io
import zoneinfo
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

UTC = datetime.timezone.utc


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(run):
    def command(*arguments):
        outcome = run(*arguments, "--on", "name")
        assert outcome.status == 0, outcome.err
        return outcome

    return command


def printed(outcome, column):
    return [row[column] for row in csv.DictReader(io.StringIO(outcome.out))]


def parts(*arrays):
    """The folder "data", with a file for each array as the column "value"."""
    Path("data").mkdir()
    for number, array in enumerate(arrays):
        names = [f"depot {number} bay {row}" for row in range(len(array))]
        pq.write_table(pa.table({"name": names, "value": array}), f"data/{number}.parquet")
    return "data"


def categories(prefix):
    values = [f"{prefix}{number}" for number in range(70)]
    return pa.array(values).dictionary_encode().cast(pa.dictionary(pa.int8(), pa.string()))


NESTINGS = {
    "alone": lambda array: array,
    "list": lambda array: pa.ListArray.from_arrays(range(len(array) + 1), array),
    "struct": lambda array: pa.StructArray.from_arrays([array], ["inner"]),
}


@pytest.mark.parametrize("nesting", NESTINGS)
@pytest.mark.parametrize("in_one_file", [False, True])
def test_pieces_with_more_categories_than_their_index_counts(command, nesting, in_one_file):
    arrays = [NESTINGS[nesting](categories(prefix)) for prefix in "xy"]
    source = parts(*arrays)
    if in_one_file:
        source = "groups.parquet"
        with pq.ParquetWriter(source, pq.read_schema("data/0.parquet")) as writer:
            writer.write_table(pq.read_table("data/0.parquet"))
            writer.write_table(pq.read_table("data/1.parquet"))
    values = arrays[0].to_pylist() + arrays[1].to_pylist()

    command("match", source, source, "-o", "out.parquet")
    out = pq.read_table("out.parquet")
    assert out["value"].to_pylist() == out["match_value"].to_pylist() == values


def test_parts_with_the_same_categories_keep_their_type(command):
    command("dedupe", parts(categories("x"), categories("x")), "-o", "out.parquet")
    assert pq.read_schema("out.parquet").field("value").type == categories("x").type


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Amsterdam", "Australia/Sydney"])
def test_a_zoned_time_has_the_offset_of_its_day(command, zone):
    times = [
        datetime.datetime(year, month, 9, 23, 15, 1, microsecond, UTC)
        for year, microsecond in [(1850, 250_000), (2024, 0), (2077, 1), (9999, 0)]
        for month in (1, 7)
    ]
    source = parts(pa.array([*times, None], pa.timestamp("us", zone)))
    expected = [str(time.astimezone(zoneinfo.ZoneInfo(zone))) for time in times]
    assert printed(command("dedupe", source), "value") == [*expected, ""]


def test_a_fixed_offset_may_pass_the_last_nanosecond(command):
    source = parts(pa.array([2**63 - 1], pa.timestamp("ns", "+05:30")))
    assert printed(command("dedupe", source), "value") == ["2262-04-12 05:17:16.854775807+05:30"]


def test_a_negative_duration_reads_back(command):
    durations = [datetime.timedelta(seconds=seconds) for seconds in (-7, -93_600.5, 7)]
    texts = printed(command("dedupe", parts(pa.array(durations))), "value")
    assert texts == ["-0:00:07", "-26:00:00.500000", "0:00:07"]
    assert list(pandas.to_timedelta(texts)) == durations


def test_a_named_range_index_is_a_column(command):
    frame = pandas.DataFrame({"name": ["Old Mill", "tax law", "pier"]})
    frame.index = pandas.RangeIndex(700, 670, -10, name="ticket")
    frame.to_parquet("in.parquet", row_group_size=2)
    assert pq.read_schema("in.parquet").names == ["name"]

    outcome = command("match", "in.parquet", "in.parquet")
    assert printed(outcome, "ticket") == printed(outcome, "match_ticket") == ["700", "690", "680"]
    command("dedupe", "in.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["ticket"].to_pylist() == [700, 690, 680]
    assert pandas.read_parquet("out.parquet").index.identical(
        pandas.Index([700, 690, 680], name="ticket")
    )


def test_an_index_that_its_writer_lost_is_reported(command):
    frame = pandas.DataFrame({"name": ["Old Mill", "tax law"], "year": [2021, 2020]})
    frame.rename_axis("ticket").to_parquet("data", partition_cols=["year"], index=None)
    outcome = command("dedupe", "data")
    assert "ticket" in outcome.out or "index 'ticket'" in outcome.err


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (datetime.datetime.max, "9999-12-31 23:59:59.999999"),
        (datetime.datetime(2030, 1, 31, 23, 59, 59, 999_900), "2030-01-31 23:59:59.999900"),
        (datetime.datetime(9999, 12, 31, 23, 59, 59), datetime.datetime(9999, 12, 31, 23, 59, 59)),
        (datetime.timedelta(minutes=-3), "-0:03:00"),
        (Decimal("-2500.250000000000000000"), -2500.25),
        (Decimal("0.000000000000000012"), 1.2e-17),
        (Decimal("1.000000000000000001"), "1.000000000000000001"),
        (10**17, "100000000000000000"),
    ],
)
def test_a_workbook_has_as_text_only_what_excel_would_change(command, value, expected):
    command("dedupe", parts(pa.array([value])), "-o", "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active["B2"].value == expected


DIFFERING = {
    "large number": (pa.array([2**60 + 3]), pa.array([0.25]), [str(2**60 + 3), "0.25"]),
    "decimal": (pa.array([Decimal("0.10")]), pa.array([0.25]), ["0.10", "0.25"]),
    "far date": (
        pa.array([datetime.datetime(4000, 1, 2)], pa.timestamp("ms")),
        pa.array([1], pa.timestamp("ns")),
        ["4000-01-02 00:00:00", "1970-01-01 00:00:00.000000001"],
    ),
}


@pytest.mark.parametrize("case", DIFFERING)
def test_parts_that_no_one_type_holds_are_printed_but_are_no_parquet(command, refused, case):
    *arrays, texts = DIFFERING[case]
    source = parts(*arrays)
    outcome = command("match", source, source)
    assert printed(outcome, "value") == printed(outcome, "match_value") == texts

    error = refused("dedupe", source, "--on", "name", "-o", "out.parquet")
    assert "0.parquet has the column 'value'" in error and ".csv" in error
    assert not Path("out.parquet").exists()


def test_whole_numbers_beside_floats(command):
    source = parts(pa.array([42]), pa.array([2.0, None]))
    assert printed(command("dedupe", source), "value")[0] == "42"
    command("match", source, source, "-o", "out.parquet")
    out = pq.read_table("out.parquet")
    assert out["value"].to_pylist() == out["match_value"].to_pylist() == [42, 2, None]


def test_a_part_that_does_not_fit_is_named(refused):
    error = refused("dedupe", parts(pa.array([1]), pa.array(["one"])), "--on", "name")
    assert "1.parquet" in error and "value" in error
    Path("data/1.parquet").write_text("Access denied")
    assert "1.parquet is not a whole" in refused("dedupe", "data", "--on", "name")


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv.zst"])
def test_a_csv_file_under_another_name(command, name):
    Path(name).write_text("id,name\n01,Old Mill\n")
    assert printed(command("dedupe", name), "id") == ["01"]


@pytest.mark.parametrize("name", ["t.parquet.zst", "t.xlsx"])
def test_parquet_under_another_name(command, name):
    pq.write_table(pa.table({"name": ["Old Mill"]}), name, compression="zstd")
    assert printed(command("dedupe", name), "name") == ["Old Mill"]


def test_a_shared_encoding_warns_only_if_both_files_are_read_in_it(command, refused):
    for name, codec in [("a.csv", "latin-1"), ("b.csv", "latin-1"), ("marked.csv", "utf-8-sig")]:
        Path(name).write_text("id,name\n1,Señor Pérez\n", codec)
    assert "--left-encoding" in command("match", "a.csv", "b.csv", "--encoding", "latin-1").err
    outcome = command("match", "a.csv", "marked.csv", "--encoding", "latin-1")
    assert printed(outcome, "match") == ["Señor Pérez"] and "garbles" not in outcome.err

    sides = ["--left-encoding", "latin-1", "--right-encoding", "latin-1"]
    assert "neither" in refused("match", "a.csv", "b.csv", "--encoding", "utf-16", *sides)
