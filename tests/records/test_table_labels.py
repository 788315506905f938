"""Our own output, reviewed and given back."""

import logging
import random

import pandas as pd
import pytest

from gensim_eco import dedupe_table, match_tables

PERSON = ["first", "last", "street", "zip", "born"]
FIRMS = pd.DataFrame(
    {
        "name": ["Apple Inc", "IBM", "Globex Corporation", "Initech", "Umbrella"],
        "city": ["Cupertino", "Armonk", "Springfield", "Austin", "Raccoon"],
        "id": [10, 11, 12, 13, 14],
    }
)
PAYEES = pd.DataFrame(
    {
        "name": ["APPLE INC.", "Big Blue", "Globex Corporatoin", "Initech", "Big Blue"],
        "city": ["Cupertino", "Endicott", "Springfield", "Austin", "Endicott"],
        "invoice": range(5),
    }
)
TWINS = pd.DataFrame(
    {
        "name": ["Acme Ltd", "ACME Ltd.", "Acme Ltd", "IBM", "Big Blue", "Globex", "GLOBEX"],
        "city": ["Leeds", "Leeds", "Leeds", "Armonk", "Endicott", "Springfield", "Springfield"],
        "id": range(7),
    }
)


@pytest.fixture(params=[["name"], ["name", "city"]], ids=["one column", "two"])
def on(request):
    return request.param


@pytest.fixture
def match(en, on):
    def match(labels=None, right=FIRMS, **options):
        matched = match_tables(PAYEES, right, on, labels=labels, model=en, **options)
        return matched.assign(correct=pd.Series(None, dtype=object))

    return match


@pytest.fixture
def dedupe(en, on):
    def dedupe(labels=None, **options):
        grouped = dedupe_table(TWINS, on, labels=labels, model=en, **options)
        return grouped.assign(correct=pd.Series(None, dtype=object))

    return dedupe


def ids(matched):
    return matched["match_id"].fillna(0).tolist()


def changed(table, row, **cells):
    table = table.copy()
    for column, cell in cells.items():
        table.loc[row, column] = cell
    return table


def test_an_unreviewed_output_changes_nothing(match, dedupe):
    assert ids(match()) == [10, 0, 12, 13, 0]
    pd.testing.assert_frame_equal(match(match()), match())
    assert dedupe()["group"].tolist() == [0, 0, 0, 1, 2, 3, 3]
    pd.testing.assert_frame_equal(dedupe(dedupe()), dedupe())


def test_labels_are_read_as_people_type_them(match):
    for yes, no in [(" Yes", "NO."), ("y", "n"), (True, False), (1.0, 0.0), ("✓", "wrong")]:
        reviewed = changed(changed(match(), 2, correct=yes), 3, correct=no)
        matched = match(reviewed, threshold=0.5, explain=True)
        assert ids(matched) == [10, 0, 12, 0, 0] and matched["score"][2] == 1
    assert matched["reason"][2].startswith("labelled as a match")


@pytest.mark.parametrize(
    ("row", "cells", "expected"),
    [
        (1, {"match": "ibm"}, [10, 11, 12, 13, 11]),
        (1, {"match": "IBM", "correct": "no"}, [10, 11, 12, 13, 11]),
        (2, {"match": "Umbrella"}, [10, 0, 14, 13, 0]),
        (2, {"match": "Umbrella", "correct": "no"}, [10, 0, 14, 13, 0]),
        (2, {"match_id": 14, "correct": "yes"}, [10, 0, 14, 13, 0]),
        (2, {"match": "Umbrella", "match_city": "Raccoon", "match_id": 14}, [10, 0, 14, 13, 0]),
        (2, {"match": None}, [10, 0, 0, 13, 0]),
        (1, {"match_id": 11}, [10, 11, 12, 13, 11]),
    ],
)
def test_a_changed_match_counts(match, row, cells, expected):
    assert ids(match(changed(match(), row, **cells))) == expected


@pytest.mark.parametrize("cells", [{"match": "Umbrella"}, {"match_id": 14}])
def test_of_two_cells_that_disagree_the_typed_one_counts(en, cells):
    right = FIRMS[["name", "id"]]
    reviewed = changed(match_tables(PAYEES, right, "name", model=en), 2, correct="no", **cells)
    assert ids(match_tables(PAYEES, right, "name", labels=reviewed, model=en))[2] == 14


@pytest.mark.parametrize("correct", [None, "yes", "no"])
def test_a_match_that_was_typed_over_a_plain_name_counts(en, correct):
    right = FIRMS[["name"]]
    matched = match_tables(PAYEES, right, "name", model=en).assign(correct="")
    reviewed = changed(matched, 2, match="Umbrella", correct=correct)
    assert match_tables(PAYEES, right, "name", labels=reviewed, model=en)["match"][2] == "Umbrella"


def test_lines_may_be_sorted_deleted_and_split_over_reviews(match):
    reviewed = changed(changed(match(), 0, correct="no"), 3, correct="no")
    assert ids(match(reviewed.iloc[[3, 0]])) == [0, 0, 12, 0, 0]
    assert ids(match([reviewed[:1], reviewed[3:]])) == [0, 0, 12, 0, 0]


def test_namesakes_may_have_different_labels(match):
    reviewed = changed(changed(match(), 1, match="IBM"), 4, match="Umbrella")
    assert ids(match(reviewed[::-1])) == [10, 11, 12, 13, 14]


def test_one_to_one_and_within_give_way_to_labels(match, en):
    reviewed = changed(match(), 1, match="Initech")
    assert ids(match(reviewed, one_to_one=True)) == [10, 13, 12, 0, 0]
    first = match_tables(PAYEES, FIRMS, "name", within="city", model=en)
    reviewed = changed(first.assign(correct=""), 1, match="IBM")
    options = {"within": "city", "labels": reviewed, "explain": True, "model": en}
    assert ids(match_tables(PAYEES, FIRMS, "name", **options)) == [10, 11, 12, 13, 11]


def test_a_rejected_match_makes_way_for_the_next(match):
    right = pd.concat([FIRMS, changed(FIRMS[3:4], 3, name="INITECH.", id=15)])
    reviewed = changed(match(right=right), 3, correct="no")
    assert ids(match(reviewed, right))[3] == 15


def test_a_label_of_a_row_that_is_gone_is_reported(match, caplog):
    match(changed(match(), 0, name="Hooli", correct="no"))
    assert "1 labelled rows are not in `left`" in caplog.text and "`labels`, row 0" in caplog.text


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: changed(t, 2, correct="maybe"), {}, "`labels`, row 2: 'maybe' is no label"),
        (lambda t: t.drop(columns="correct"), {}, "`labels` has no column 'correct'"),
        (lambda t: t.drop(columns="match"), {}, "`labels` has no column 'match'"),
        (lambda t: changed(t, 1, match="IMB"), {}, "row 1: the match 'IMB' is not in `right`"),
        (
            lambda t: [changed(t, 0, correct="yes"), changed(t, 0, correct="no")],
            {},
            r"`labels\[1\]`, row 0: it rejects a match that is accepted in `labels\[0\]`, row 0",
        ),
        (
            lambda t: changed(changed(t, 1, match="IBM"), 4, match="IBM").assign(correct="yes"),
            {"one_to_one": True},
            "row 4: with `one_to_one`, its match is another row's in `labels`, row 1",
        ),
    ],
)
def test_bad_labels_are_refused_before_any_work(match, on, change, options, message):
    with pytest.raises(ValueError, match=message):
        match_tables(PAYEES, FIRMS, on, labels=change(match()), model="no such model", **options)


@pytest.mark.parametrize(
    ("row", "cells", "expected"),
    [
        (2, {"correct": "no"}, [0, 0, 1, 2, 3, 4, 4]),
        (0, {"correct": "no"}, [0, 1, 1, 2, 3, 4, 4]),
        (4, {"group": 1}, [0, 0, 0, 1, 1, 2, 2]),
        (4, {"group": 1, "correct": "no"}, [0, 0, 0, 1, 1, 2, 2]),
        (3, {"group": 2, "correct": "no"}, [0, 0, 0, 1, 1, 2, 2]),
        (1, {"group": 3, "correct": "yes"}, [0, 1, 0, 2, 3, 1, 1]),
        (6, {"group": 99}, [0, 0, 0, 1, 2, 3, 4]),
        (6, {"group": None}, [0, 0, 0, 1, 2, 3, 4]),
    ],
)
def test_labels_and_changed_groups_are_obeyed(dedupe, row, cells, expected):
    assert dedupe(changed(dedupe(), row, **cells)[::-1])["group"].tolist() == expected


def test_a_line_alone_is_about_its_representative(dedupe):
    assert dedupe(changed(dedupe(), 6, correct="no")[6:])["group"].tolist()[5:] == [3, 4]


def test_a_row_that_is_rightly_alone_stays_so(dedupe):
    reviewed = changed(dedupe(), 6, group=9, group_size=1, representative_row=6, correct="yes")
    assert dedupe(reviewed[6:])["group"].tolist()[5:] == [3, 4]


def test_labels_of_groups_that_contradict_each_other_are_refused(dedupe, on):
    reviews = [changed(dedupe(), 6, correct="yes"), changed(dedupe(), 6, correct="no")]
    message = r"`labels\[1\]`, row 6: it is kept apart from .* joined by `labels\[0\]`, row 6"
    with pytest.raises(ValueError, match=message):
        dedupe_table(TWINS, on, labels=reviews, model="no such model")


def test_labels_teach_what_the_table_cannot_tell(en, people, caplog):
    """Here another date of birth means another person, and looks like any slip."""
    right = people(300)[::2].reset_index(drop=True)
    left = right.copy()
    strangers = left.index % 4 == 0
    left.loc[strangers, "born"] = [f"18{n % 90 + 10}-12-3{n % 2}" for n in range(75)]
    first = match_tables(left, right, PERSON, model=en)
    assert first["match"].notna().all()

    rows = random.Random(0).sample(range(300), 80)
    reviewed = first.assign(correct=~strangers).iloc[rows]
    with caplog.at_level(logging.INFO, "gensim_eco.records"):
        second = match_tables(left, right, PERSON, labels=reviewed, model=en)
    assert second["match"].isna().tolist() == strangers.tolist()
    assert "Cross-validated precision 100.0%, recall 100.0%" in caplog.text


@pytest.mark.parametrize("count", [2, 12])
def test_a_review_of_nothing_but_strange_mistakes_spoils_little(en, people, count):
    table = people(150)
    left, right = table[::2], table[1::2]
    first = match_tables(left, right, PERSON, model=en)
    second = match_tables(left, right, PERSON, labels=first[:count].assign(correct="no"), model=en)
    assert second["score"][:count].isna().all()
    assert second["score"][count:].notna().mean() > 0.95
