"""`match_tables` and `dedupe_table`, without labels."""

import datetime
import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from gensim_eco import EcoMatcher, dedupe_table, match_tables

PERSON = ["first", "last", "street", "zip", "born"]
CUSTOMER = ["first", "last", "address", "city", "zip", "phone"]
CUSTOMERS = """name,address,zip,phone,truth
John Smith,12 Main Street,60612,312-555-0101,0
Mary Smith,12 Main Street,60612,312-555-0101,1
"Smith, John",12 Main St,60612,(312) 555 0101,0
John Smith,980 Ocean Drive,33139,305-555-0177,2
Acme Ltd,5 Dock Road,02110,617-555-0123,3
ACME Limited,5 Dock Rd,2110,,3
Maria Garcia,77 Elm Avenue,10001,212-555-0188,4
Maria Garica,,10001,212-555-0188,4
Wei Chen,3 Hill Lane,94110,415-555-0142,5
,,60612,,6
"""


def customers():
    return pd.read_csv(io.StringIO(CUSTOMERS), dtype={"zip": str})


def halves(table):
    return table[::2].reset_index(drop=True), table[1::2].sample(frac=1, random_state=0)


def test_ten_rows_get_sensible_groups(en):
    table = customers()
    grouped = dedupe_table(table, ["name", "address", "zip", "phone"], model=en)
    assert grouped["group"].tolist() == table["truth"].tolist()
    assert grouped["group_size"].tolist() == [2, 1, 2, 1, 2, 2, 2, 2, 1, 1]
    assert grouped["representative_row"].tolist() == [0, 1, 0, 3, 4, 4, 6, 6, 8, 9]
    assert grouped["representative"][7] == "Maria Garcia"
    assert grouped["score"].between(0.5, 1).all()


def test_variants_of_a_product_stay_apart_and_nicknames_do_not(en):
    names = ["Aspirin 40mg tablet", "Aspirin 80mg tablet", "aspirin tablet 80 mg", "Garden hose"]
    products = pd.DataFrame({"a": names, "b": ["Bayer"] * 3 + ["Gardena"], "c": [4.99] * 3 + [20]})
    assert dedupe_table(products, ["a", "b", "c"], model=en)["group"].tolist() == [0, 1, 1, 2]
    phones = pd.DataFrame({"a": ["iPhone 13", "iPhone 13 Pro", "iphone13", "iPad"], "b": "Apple"})
    assert dedupe_table(phones, ["a", "b"], model=en)["group"].tolist() == [0, 1, 0, 2]
    family = pd.DataFrame({"a": ["Robert Smith", "Bob Smith", "Ann Smith"], "b": "12 Main Street"})
    assert dedupe_table(family, ["a", "b"], model=en)["group"].tolist() == [0, 0, 1]


@pytest.mark.parametrize("household", [1, 3])
def test_people_are_grouped_and_households_are_not(en, people, household):
    table = people(300, household)
    groups = dedupe_table(table, PERSON, model=en)["group"]
    is_exact = groups.groupby(table["person"]).transform("nunique").eq(1)
    is_exact &= table["person"].groupby(groups).transform("nunique").eq(1)
    assert is_exact.mean() > 0.9


@pytest.mark.parametrize("size", [10, 400])
def test_housemates_stay_apart_without_a_date_of_birth(en, households, size):
    table = households[:size]
    copies = table[::3].assign(last=table["last"].str[:-1], zip=None)
    both = pd.concat([table, copies])
    assert dedupe_table(both, CUSTOMER, model=en)["group"].tolist() == both["person"].tolist()

    right = table[table["person"] % 3 > 0]
    matched = match_tables(table, right, CUSTOMER, model=en)
    assert matched["match_person"].dropna().tolist() == right["person"].tolist()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("Globex Corp", "9 Pine Rd", None), ("Globex Corporation", None, None)], [0, 0]),
        ([("Ann Lee", None, "ann@lee.org"), (None, None, "ANN@lee.org")], [0, 0]),
        (
            [
                ("Acme Ltd", "12 Main St", "GB123456789"),
                ("Acme Holdings Ltd", "12 Main St", "GB998877665"),
            ],
            [0, 1],
        ),
    ],
)
def test_a_small_table_is_read_with_common_sense(en, rows, expected):
    others = [("Initech", "4 Oak Ave", "US130871985"), ("Hooli", "80 Lake Dr", "DE811907980")]
    table = pd.DataFrame(rows + others, columns=list("abc"))
    assert dedupe_table(table, list("abc"), model=en)["group"].tolist()[:2] == expected


def test_a_brand_alone_names_no_product(en):
    right = pd.DataFrame(
        {"a": ["iPhone 13", "Pixel 7", "Kindle"], "b": ["Apple", "Google", "Amazon"]}
    )
    left = pd.DataFrame({"a": [None, "iphone13"], "b": "Apple"})
    assert match_tables(left, right, ["a", "b"], model=en)["score"].notna().tolist() == [
        False,
        True,
    ]


def test_no_rule_knows_a_column_by_its_name(en, people):
    table = people(40)[PERSON]
    swapped = table.set_axis(PERSON[::-1], axis=1)
    scores = dedupe_table(table, PERSON, model=en)["score"]
    assert dedupe_table(swapped, PERSON[::-1], model=en)["score"].equals(scores)


@pytest.mark.parametrize("column", PERSON)
def test_one_bad_cell_loses_no_row(en, people, column):
    right = people(200)[::2]
    left = right.copy()
    left.loc[:20, column] = "xxxx 9999"
    matched = match_tables(left, right, PERSON, model=en)
    assert matched["match_person"].tolist() == left["person"].tolist()


def test_a_rare_value_counts_for_more_and_a_missing_one_for_nothing(en, people):
    right = people(100)[::2].reset_index(drop=True)
    right.loc[1:50, "last"] = "smith"
    left = right[:3].copy()
    left.loc[2, "last"] = None
    matched = match_tables(left, right, PERSON, explain=True, model=en)
    rare, common, missing = matched["score_last"]
    assert rare > 0.99 and 0.5 < common < 0.7 and pd.isna(missing)
    assert matched["reason"][2].startswith("first is the same; last is missing; street is the")


def test_values_in_each_others_columns_are_found(en, people):
    right = people(50)[::2]
    left = right[:1].rename(columns={"first": "last", "last": "first"})
    matched = match_tables(left, right, PERSON, explain=True, model=en)
    assert matched["match_person"][0] == 0
    assert "first stands in another column" in matched["reason"][0]


def test_a_group_may_be_far_larger_than_a_rows_candidates(en, people):
    others = people(400)[::2]
    variants = pd.concat([others[:1]] * 180, ignore_index=True)
    variants["zip"] = [None, "11111", "11112"] * 60
    variants["street"] += [f" {letter}" for letter in "abcdefghijklmnopqrst"] * 9
    groups = dedupe_table(pd.concat([variants, others[1:]]), PERSON, model=en)["group"]
    assert groups.tolist() == [0] * 180 + list(range(1, 400))


def test_one_column_gets_the_matchers_scores(en):
    names = ["Aspirin 80mg tablet", "kidney failure", "Acme Ltd"]
    queries = ["asprin tablets 80 mg", "renal failure", "ACME Ltd.", "tax law"]
    left, right = pd.DataFrame({"q": queries}), pd.DataFrame({"n": names})
    matched = match_tables(left, right, "q", "n", threshold=0, topn=2, explain=True, model=en)
    matcher = EcoMatcher(names, en)
    found = [match for own in matcher.match(queries, 2, 0) for match in own]
    assert matched["score"].tolist() == [match.score for match in found]
    assert matched["match"].tolist() == [match.name for match in found]
    assert matched.index.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert matched["reason"].iloc[0] == matcher.explain(queries[0], names[0]).reason


@pytest.mark.parametrize("on", [["name"], ["name", "zip"]])
def test_within_compares_only_rows_that_agree(en, on):
    table = pd.DataFrame({"name": "Acme Ltd", "zip": 1234, "land": ["UK", "US", " uk", None, None]})
    assert dedupe_table(table, on, within="land", model=en)["group"].tolist() == [0, 1, 0, 2, 2]
    right = table[:2].rename(columns={"land": "country"})
    matched = match_tables(table, right, on, within="land", right_within="country", model=en)
    assert matched["match_country"].fillna("").tolist() == ["UK", "US", "UK", "", ""]


@pytest.mark.parametrize("on", [["name"], ["name", "zip"]])
def test_one_to_one_uses_each_right_row_once(en, on):
    left = pd.DataFrame({"name": ["Globex Corporatoin", "Globex Corporation"], "zip": 60612})
    assert match_tables(left, left[1:], on, model=en)["match"].notna().all()
    matched = match_tables(left, left[1:], on, one_to_one=True, explain=True, model=en)
    assert matched["match"].notna().tolist() == [False, True]
    assert matched["reason"][0].startswith("the runner-up is taken")

    copies = pd.DataFrame({"name": "Acme Ltd", "zip": 60612, "id": range(30)})
    matched = match_tables(copies, copies[:25], on, one_to_one=True, model=en)
    assert sorted(matched["match_id"].dropna()) == list(range(25))


@pytest.mark.parametrize("order", [1, -1])
def test_one_to_one_prefers_an_exact_copy_where_scores_round_to_one(en, households, order):
    right = households[:60]
    near = right.assign(first=right["first"].str[:-1], person=-1)
    left = pd.concat([near, right][::order])
    assert (match_tables(left, right, CUSTOMER, model=en)["score"] == 1).mean() > 0.6
    matched = match_tables(left, right, CUSTOMER, one_to_one=True, model=en)
    assert matched["match_person"].fillna(-1).tolist() == left["person"].tolist()


def test_explain_names_the_runner_up(en):
    table = customers()
    on = ["name", "address", "zip"]
    matched = match_tables(table[2:3], table[:2], on, explain=True, model=en).iloc[0]
    assert (matched["match"], matched["runner_up"]) == ("John Smith", "Mary Smith")
    assert matched["runner_up_score"] < 0.5 < matched["score"]
    grouped = dedupe_table(table[:-1], on, explain=True, model=en)
    assert grouped["reason"][0] == "represents its group"
    assert grouped["reason"][1].startswith("is kept apart from the runner-up: name differs")
    assert "John" in grouped["runner_up"][1]


FIRMS = pd.DataFrame(
    [
        ("St. Mary's Primary School", "Leeds"),
        ("St. Mark's Primary School", "Leeds"),
        ("Marks and Spencer plc", "London"),
        ("Acme Tools", "Leeds"),
        ("Acme Tools", "York"),
        ("Café Rouge", "Bath"),
        ("Green Valley Farm", "Ely"),
        ("The Royal Oak", "Ripon"),
        ("Müller & Söhne GmbH", "München"),
        ("Robert Jones", "Cardiff"),
    ],
    columns=["name", "town"],
)


def explained(en, *rows):
    left = pd.DataFrame(rows, columns=["name", "town"])
    return match_tables(left, FIRMS, ["name", "town"], explain=True, model=en)


def test_a_name_that_holds_the_other_beats_one_that_is_only_alike(en):
    # These teach that a name which is only alike often matches.
    others = [("St Marys Primary", "Leeds"), ("Café Rouge Bath", "Bath"), ("M&S", "London")]
    others += [("Royal Oak Pub", "Ripon"), ("Green Valley Farms Shop", "Ely")]
    matched = explained(en, ("St Marks School", "Leeds"), *others)
    assert matched["match"][0] == "St. Mark's Primary School"


def test_the_runner_up_of_an_unmatched_row_is_its_namesake_in_another_town(en):
    matched = explained(en, ("Marks & Spencer", "Leeds")).iloc[0]
    assert pd.isna(matched["match"])
    assert matched["runner_up"] == "Marks and Spencer plc"
    assert matched["reason"].endswith("name is nearly the same; town differs")


def test_without_a_name_the_runner_up_is_the_best_row(en):
    columns = ["date", "amount", "code"]
    rows = [("2020-01-05", "$12.00", "AB-1234"), ("2022-06-09", "$45.00", "EF-5555")]
    left = pd.DataFrame([("2020-01-05", "$45.00", "EF-5556")], columns=columns)
    right = pd.DataFrame(rows, columns=columns)
    matched = match_tables(left, right, columns, threshold=0.99, explain=True, model=en).iloc[0]
    assert pd.isna(matched["match"]) and matched["runner_up"] == "2022-06-09"


def test_a_blank_row_is_near_no_row_of_its_part(en):
    columns = ["name", "town", "country"]
    left = pd.DataFrame([(None, None, "FR"), ("Zebra Zoo", "Derby", "DE")], columns=columns)
    right = pd.DataFrame([("Café Rouge", "Paris", "FR"), (None, None, "DE")], columns=columns)
    options = {"within": "country", "threshold": 0, "explain": True, "model": en}
    matched = match_tables(left, right, ["name", "town"], **options)
    assert matched["reason"].tolist() == ["no row is near"] * 2


def test_explain_tells_of_a_tie(en):
    matched = explained(en, ("Acme Tools", None), ("Acme Tools", "York"))
    assert matched["match_town"].tolist() == ["Leeds", "York"]
    is_tie = matched["reason"].str.startswith("the runner-up fits as well")
    assert is_tie.tolist() == [True, False]


def test_keep_one_keeps_the_most_typical_row(en):
    table = pd.DataFrame({"name": ["ACME LTD", "Acme Ltd", "Globex", "Acme Ltd"]}, list("abcd"))
    kept = dedupe_table(table, "name", keep_one=True, model=en)
    assert kept.index.tolist() == ["b", "c"] and kept["group_size"].tolist() == [3, 1]


def test_the_answers_are_the_same_with_any_number_of_workers(en, people, monkeypatch):
    table = people(100)
    left, right = halves(table)

    def answers(workers):
        options = {"model": en, "workers": workers, "explain": True}
        return dedupe_table(table, PERSON, **options), match_tables(left, right, PERSON, **options)

    expected = answers(1)
    monkeypatch.setattr("gensim_eco.records.by_fields._ROWS_AT_ONCE", 30)
    monkeypatch.setattr("gensim_eco.records.by_fields._PAIRS_AT_ONCE", 300)
    for found, same in zip(answers(3), expected, strict=True):
        pd.testing.assert_frame_equal(found, same)


def test_pandas_keeps_its_index_and_types(en):
    index = pd.MultiIndex.from_tuples([("a", 1), ("a", 1)], names=["x", "y"])
    left = pd.DataFrame({0: ["acme", None], "score": pd.Categorical(["u", "v"])}, index)
    right = pd.DataFrame(
        {
            0: pd.Categorical(["Acme"]),
            "id": [2**62 + 1],
            "ok": [True],
            "at": pd.to_datetime(["2024-01-01"], utc=True),
            "tags": [["a"]],
        },
        index=[5],
    )
    before = left.copy()
    matched = match_tables(left, right, 0, model=en)
    pd.testing.assert_frame_equal(left, before)
    pd.testing.assert_frame_equal(matched.iloc[:, :2], before)
    assert list(matched.columns[2:4]) == ["match", "score_2"]
    assert matched["match_id"].tolist() == [2**62 + 1, pd.NA]
    assert matched["match_ok"].tolist() == [True, pd.NA]
    assert matched["match_tags"].iloc[0] == ["a"]
    assert (matched["match"].dtype, matched["match_at"].dtype) == (
        right[0].dtype,
        right["at"].dtype,
    )


@pytest.mark.parametrize("make_right", [pl.DataFrame, pa.table])
def test_whole_numbers_with_gaps_reach_pandas_unchanged(en, make_right):
    right = make_right({"name": ["Acme", "Globex"], "id": [2**60 + 1, None], "ok": [True, None]})
    matched = match_tables(pd.DataFrame({"name": ["Acme", "Globex"]}), right, "name", model=en)
    assert matched["match_id"].tolist() == [2**60 + 1, pd.NA]
    assert matched["match_ok"].tolist() == [True, pd.NA]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_named_index_of_the_right_table_is_copied(en, make):
    right = pd.DataFrame({"name": ["Globex", "Acme"]}, pd.Index([7, 8], name="id"))
    matched = match_tables(make({"name": ["Acme"]}), right, "1st", model=en)
    assert pa.table(matched)["match_id"].to_pylist() == [8]


def test_repeated_names_and_mixed_types_are_refused():
    columns = ["name", "x", "x"]
    for table in (pd.DataFrame([[1, 2, 3]], columns=columns), pa.table([[1]] * 3, names=columns)):
        with pytest.raises(ValueError, match="`table` has several columns called 'x'"):
            dedupe_table(table, "name")
    mixed = pd.DataFrame({"name": ["Acme", "Globex"], "x": [1, "a"]})
    with pytest.raises(ValueError, match="The column 'x' of `right` mixes types"):
        match_tables(pl.DataFrame({"name": ["Acme"]}), mixed, "name", model="no such model")


@pytest.mark.parametrize("make_right", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_polars_and_arrow_come_back_as_they_are(en, make, make_right):
    day = datetime.date(1990, 4, 3)
    left = make({"name": ["acme", "tax law", None], "day": [day, None, None]})
    right = make_right({"name": ["Acme"], "day": ["3 April 1990"], "id": [7], "tags": [[1, 2]]})
    matched = match_tables(left, right, ["name", "day"], model=en)
    assert type(matched) is type(left)
    assert matched.select(["name", "day"]).equals(left)
    columns = pa.table(matched).to_pydict()
    assert columns["match_id"] == [7, None, None] and columns["match_tags"] == [[1, 2], None, None]
    assert pa.table(matched).schema.field("match_id").type == pa.int64()
    assert pa.table(dedupe_table(left, "name", model=en))["group"].to_pylist() == [0, 1, 2]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("on", [["a"], ["a", "b"]])
@pytest.mark.parametrize("cells", [[], [None, None], ["x"], ["?!", "\U0001f600"]])
def test_tables_with_next_to_nothing_in_them(en, make, on, cells):
    table = make({"a": cells, "b": [None] * len(cells)})
    grouped = dedupe_table(table, on, explain=True, model=en)
    assert pa.table(grouped)["group"].to_pylist() == list(range(len(cells)))
    right = make({"a": ["Acme"], "b": ["7"]})
    matched = match_tables(table, right, on, explain=True, one_to_one=True, model=en)
    assert pa.table(matched)["match"].to_pylist() == [None] * len(cells)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "nmae"}, "`left` has no column 'nmae'. It has 'name', 'address'"),
        ({"on": []}, "`on` names no column"),
        ({"on": ["name", "name"]}, "'name' of `left` is named twice"),
        ({"on": ["name", "zip"], "right_on": "name"}, "`on` names 2 columns and `right_on` 1"),
        ({"on": "name", "within": "zip", "right_within": "x"}, "Give `right_within` one of"),
        ({"on": "name", "one_to_one": True, "topn": 2}, "Leave out `topn`"),
        ({"on": "name", "threshold": 50}, "`threshold` is 50"),
        ({"on": "name", "workers": 0}, "`workers` is 0"),
        ({"on": "name", "labels": "reviewed.csv"}, "`labels` is a str. Give a pandas"),
    ],
)
def test_mistakes_are_found_before_the_model_is_opened(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        match_tables(customers(), customers(), model="no such model", **options)


def test_progress_rises_to_one(en, people):
    shares = []
    dedupe_table(people(20), PERSON, model=en, progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1
