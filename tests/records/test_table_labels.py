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
    assert "`labels`, row 0: not applied, since the row is not in `left`" in caplog.text


def test_a_changed_match_of_a_row_that_is_gone_is_reported(match, caplog):
    match(changed(match(), 0, name="Hooli", match="IBM"))
    assert "`labels`, row 0: not applied, since the row is not in `left`" in caplog.text


def test_a_no_is_obeyed_on_a_match_that_a_label_gave(match):
    second = match(changed(match(), 3, match="Umbrella"))
    assert ids(second)[3] == 14
    assert ids(match(changed(second, 3, correct="no")))[3] == 13


def test_an_untouched_line_says_nothing_when_the_right_table_has_changed(match, caplog):
    grown = pd.concat([changed(FIRMS[2:3], 2, name="Globex Corporatoin", id=15), FIRMS])
    for right in (grown, FIRMS[1:], FIRMS.assign(id=FIRMS["id"] + 1)):
        pd.testing.assert_frame_equal(match(match(), right), match(None, right))
    assert "not applied" not in caplog.text


def test_a_no_on_a_deleted_row_leaves_its_namesake_free(match, caplog):
    right = pd.concat([FIRMS, changed(FIRMS[3:4], 3, id=15)])
    reviewed = changed(match(right=right), 3, correct="no")
    assert ids(match(reviewed, right[right["id"] != 13]))[3] == 15
    assert "row 3: not applied, since the labelled match is not in `right`" in caplog.text


def test_labels_follow_a_right_row_whose_other_cells_have_changed(match):
    reviewed = changed(changed(match(), 2, correct="yes"), 3, correct="no")
    matched = match(changed(reviewed, 0, match="Umbrella"), FIRMS.assign(city="Leeds"))
    assert ids(matched) == [14, 0, 12, 0, 0]


def test_emptying_every_cell_of_a_match_counts(match):
    reviewed = changed(match(), 3, match=None, score=None, match_city=None, match_id=None)
    assert ids(match(reviewed.drop(columns="correct"))) == [10, 0, 12, 0, 0]


def test_of_two_namesakes_a_typed_name_means_the_one_that_the_row_is_like(match, on):
    namesakes = pd.DataFrame({"name": "Hooli", "city": ["Rome", "Endicott"], "id": [15, 16]})
    right = pd.concat([FIRMS, namesakes])
    reviewed = changed(match(right=right), 1, match="Hooli")
    assert ids(match(changed(reviewed, 1, match_id=15), right))[1] == 15
    if "city" in on:
        assert ids(match(reviewed, right))[1] == 16
    else:
        with pytest.raises(ValueError, match="row 1: its match may be any of 2 rows of `right`"):
            match(reviewed, right)


def test_without_fingerprints_or_our_scores_only_labels_count(match, caplog):
    reviewed = changed(changed(match(), 2, match="IBM"), 3, correct="no")
    reviewed = reviewed.drop(columns="fingerprint").assign(score=reviewed["score"] - 0.1)
    assert ids(match(reviewed)) == [10, 0, 12, 0, 0]
    assert "without a fingerprint a changed match needs a yes" in caplog.text


@pytest.mark.parametrize(
    "cells", [{"phone": "4.91511E+12", "born": "32966"}, {"name": "Anne Leigh"}]
)
def test_a_line_is_found_although_compared_cells_were_rewritten(en, cells):
    table = pd.DataFrame(
        {
            "id": ["a", "b", "c"],
            "name": ["Ann Lee", "Ann Lee", "Bo Kim"],
            "phone": ["4915112345678", "4915112345678", "4915112340000"],
            "born": "1990-04-03",
        }
    )
    on = ["name", "phone", "born"]
    reviewed = changed(dedupe_table(table, on, model=en), 1, correct="no", **cells)
    assert dedupe_table(table, on, labels=reviewed, model=en)["group"].tolist() == [0, 1, 2]
    reviewed = changed(match_tables(table[1:], table[:1], on, model=en), 1, correct="no", **cells)
    assert match_tables(table[1:], table[:1], on, labels=reviewed, model=en)["match"].isna().all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: changed(t, 2, correct="maybe"), {}, "`labels`, row 2: 'maybe' is no label"),
        (
            lambda t: t.drop(columns=["correct", "fingerprint", "score"]),
            {},
            "has no column 'correct'",
        ),
        (lambda t: t.drop(columns="correct").assign(ok="y"), {}, "but 'ok' holds labels"),
        (lambda t: changed(t, 0, fingerprint="yes"), {}, "row 0: 'yes' is no fingerprint"),
        (lambda t: changed(t, 0, match_id=99), {}, "row 0: the match '99' is not in `right`"),
        (lambda t: changed(t, 0, match="IMB", correct="no"), {}, "row 0: the match 'IMB' is not"),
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


@pytest.mark.parametrize("cells", [{"correct": "no"}, {"group": 99}, {"group": None}])
def test_one_line_is_obeyed_in_a_table_that_has_gained_a_row(en, on, dedupe, cells):
    grown = pd.concat([pd.DataFrame({"name": ["Hooli"], "city": "Rome", "id": 9}), TWINS])
    reviewed = changed(dedupe(), 1, **cells)[1:2]
    grouped = dedupe_table(grown, on, labels=reviewed, model=en)
    assert grouped["group"].tolist() == [0, 1, 2, 1, 3, 4, 5, 5]


@pytest.mark.parametrize(
    ("row", "cells", "message"),
    [
        (0, {"correct": "no"}, "row 0: it leaves a group of which no other line is left"),
        (4, {"group": 1}, "row 0: it is moved to group 1, of which no line is left"),
    ],
)
def test_a_correction_that_needs_a_deleted_line_is_refused(dedupe, row, cells, message):
    with pytest.raises(ValueError, match=message):
        dedupe(changed(dedupe(), row, **cells).loc[[row]])


def test_a_row_that_is_rightly_alone_stays_so(dedupe):
    second = dedupe(changed(dedupe(), 6, group=9))
    assert dedupe(changed(second, 6, correct="yes")[6:])["group"].tolist()[5:] == [3, 4]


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


def test_labels_part_housemates_who_share_a_date(en, households):
    on = list(households.columns[1:])
    right = households[households["person"] % 3 > 0]
    first = match_tables(households, right, on, model=en)
    is_right = first["match_person"] == first["person"]
    assert (~is_right).sum() > 50

    reviewed = first.assign(correct=is_right)[:60]
    second = match_tables(households, right, on, labels=reviewed, model=en)
    assert second["match_person"].dropna().tolist() == right["person"].tolist()


@pytest.mark.parametrize("count", [2, 12])
def test_a_review_of_nothing_but_strange_mistakes_spoils_little(en, people, count):
    table = people(150)
    left, right = table[::2], table[1::2]
    first = match_tables(left, right, PERSON, model=en)
    second = match_tables(left, right, PERSON, labels=first[:count].assign(correct="no"), model=en)
    assert second["score"][:count].isna().all()
    assert second["score"][count:].notna().mean() > 0.95
