"""The pieces of `records`, each against a plain reference."""

import itertools
import random

import numpy as np
import pytest

from gensim_eco._kernels.cells import rows_sharing_keys
from gensim_eco.records import linkage
from gensim_eco.records.assignment import best_assignment
from gensim_eco.records.cells import Cells
from gensim_eco.records.fields import Field, Level
from gensim_eco.records.kinds import Kind, form_reader, kind_of
from gensim_eco.records.records import Pairs
from gensim_eco.records.spreadsheets import may_be


def read(kind, texts):
    cells = Cells(texts, form_reader(kind, texts))
    return Field(kind, cells, np.arange(len(texts))).read(cells)


def edit_distance(a, b):
    """The textbook's table, in which swapping two neighbours is one edit."""
    table = np.add.outer(np.arange(len(a) + 1), np.arange(len(b) + 1))
    for i, j in itertools.product(range(1, len(a) + 1), range(1, len(b) + 1)):
        changed = table[i - 1, j - 1] + (a[i - 1] != b[j - 1])
        table[i, j] = min(table[i - 1, j] + 1, table[i, j - 1] + 1, changed)
        if i > 1 and j > 1 and a[i - 2 : i] == b[j - 2 : j][::-1]:
            table[i, j] = min(table[i, j], table[i - 2, j - 2] + 1)
    return table[-1, -1]


def test_edits_are_those_of_the_textbook():
    chance = random.Random(0)
    texts = sorted({"".join(chance.choices("abc", k=chance.randint(1, 6))) for _ in range(60)})
    view = read(Kind.CODE, texts)._view()
    firsts, seconds = np.array(list(itertools.product(range(len(texts)), repeat=2))).T.copy()
    expected = [
        min(edit_distance(texts[i], texts[j]), 3) for i, j in zip(firsts, seconds, strict=True)
    ]
    assert view.spelling(view, firsts, seconds)[:, 0].tolist() == expected


def test_candidates_are_the_rows_whose_shared_keys_weigh_most():
    chance = np.random.default_rng(0)
    holds = chance.random((50, 30)) < 0.2
    weights = chance.integers(1, 200, 30).astype(np.uint8)
    best = rows_sharing_keys(
        np.append(0, holds.sum(axis=1).cumsum()),
        np.nonzero(holds)[1].astype(np.int32),
        np.append(0, holds.sum(axis=0).cumsum()),
        np.nonzero(holds.T)[1].astype(np.int32),
        weights,
        row_count=50,
        wanted=5,
        budget=1000,
    )
    totals = (holds * weights.astype(int)) @ holds.T
    found = np.where(best >= 0, np.take_along_axis(totals, best, axis=1), 0)
    assert found.tolist() == (-np.sort(-totals))[:, :5].tolist()


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (Kind.NAME, ["Acme Ltd", "iPhone 13", "", "N/A"]),
        (Kind.ADDRESS, ["12 Main Street", "7 E 119TH Street"]),
        (Kind.CODE, ["tq13 8df", "w12 0as"]),
        (Kind.CODE, ["(312) 555-0101", "+1 312 555 0102"]),
        (Kind.CODE, ["60612.0", "501.0"]),
        (Kind.CODE, ["ann@example.com", "bo.li@example.org"]),
        (Kind.DATE, ["1862-06-44", "17-Mar-08", "March 17, 2008", "3/4/1990"]),
        (Kind.CODE, ["60612", "2110", "33139", "94110"]),
        (Kind.DATE, ["19900403", "19851130"]),
        (Kind.AMOUNT, ["999", "1299", "499"]),
        (Kind.AMOUNT, ["1299", "1310", "2450", "1999", "3495"]),
        (Kind.AMOUNT, ["$1,299", "$1,313"]),
        (Kind.AMOUNT, ["1.299,00", "2.450,50", "12,50"]),
        (Kind.AMOUNT, ["$ 1.99", "8.70 %", "1,200.50", "12"]),
    ],
)
def test_a_columns_values_tell_its_kind(kind, texts):
    assert kind_of(texts) is kind


@pytest.mark.parametrize(
    ("kind", "first", "second", "level"),
    [
        (Kind.NAME, "Café O'Neil", "CAFE ONEIL", Level.EQUAL),
        (Kind.NAME, "ja yde", "jayde", Level.EQUAL),
        (Kind.NAME, "Smith, John", "John Smiht", Level.CLOSE),
        (Kind.NAME, "Ryerson", "Ryerson Public School", Level.CONTAINED),
        (Kind.NAME, "John Smith", "Mary Smith", Level.SOME),
        (Kind.NAME, "Aspirin 40mg tablet", "Aspirin 80mg tablet", Level.SOME),
        (Kind.NAME, "Acme", "Globex", Level.DIFFERENT),
        (Kind.ADDRESS, "600 N Leavitt St", "600 North Leavitt Street", Level.CLOSE),
        (Kind.CODE, "00501", "501.0", Level.EQUAL),
        (Kind.CODE, "(312) 555-0101", "312.555.0110", Level.CLOSE),
        (Kind.CODE, "+44 20 7946 0018", "020 7946 0018", Level.CONTAINED),
        (Kind.CODE, "7", "4", Level.DIFFERENT),
        (Kind.DATE, "17-Mar-08", "2008-03-17 00:00:00", Level.EQUAL),
        (Kind.DATE, "3/17/2008", "17th March 2008", Level.EQUAL),
        (Kind.DATE, "1862-06-44", "14.06.1862", Level.CLOSE),
        (Kind.AMOUNT, "$1,200.50", "1200,5 EUR", Level.EQUAL),
        (Kind.AMOUNT, "1.299,00 €", "$1,299", Level.EQUAL),
        (Kind.AMOUNT, "1.250.000", "1 250 000", Level.EQUAL),
        (Kind.AMOUNT, "999", "1000", Level.CLOSE),
        (Kind.AMOUNT, "1299", "9299", Level.DIFFERENT),
        (Kind.AMOUNT, "12a", "12b", Level.DIFFERENT),
        (Kind.AMOUNT, "399.99", "400.00", Level.CLOSE),
        (Kind.AMOUNT, "1.99", "19.9", Level.DIFFERENT),
    ],
)
def test_levels(kind, first, second, level):
    field = read(kind, [first, second])
    values = field.cells.values
    assert field.levels(field, values, values[::-1].copy()).tolist() == [level, level]


def test_na_is_missing_and_the_name_na_is_not():
    assert read(Kind.NAME, ["NA", "<NA>", "Na"]).cells.values.tolist() == [-1, -1, 0]


@pytest.mark.parametrize(
    ("original", "rewritten", "other"),
    [
        ("+4915112345678", "4.91511E+12", "4.91512E+12"),
        ("12345678901234567", "12345678901234500", "12345678901234568"),
        ("1990-04-03", "32966", "32967"),
        ("00501", "501", "510"),
        ("0.123456", "0,12", "0,13"),
        ("1299", "$1,299.00", "$1,298.00"),
    ],
)
def test_a_rewritten_cell_is_told_from_a_changed_one(original, rewritten, other):
    assert may_be(rewritten, original) and not may_be(other, original)


def test_a_tables_other_dates_tell_whether_the_day_is_first():
    assert form_reader(Kind.DATE, ["25/12/1990"])("3/4/1990") == "19900403"
    assert form_reader(Kind.DATE, ["12/25/1990"])("3/4/1990") == "19900304"


@pytest.mark.parametrize("seed", range(10))
def test_the_assignment_is_the_best_of_all(seed):
    chance = np.random.default_rng(seed)
    scores = chance.uniform(0.5, 0.99, (4, 4)) * (chance.random((4, 4)) < 0.6)
    gains = np.log(np.maximum(scores, 0.5) / (1 - np.maximum(scores, 0.5)))
    best = max(gains[range(4), order].sum() for order in itertools.permutations(range(4)))
    kept = best_assignment(Pairs(*np.nonzero(scores), gains[scores > 0]), threshold=0.5)
    assert len(set(kept.lefts)) == len(set(kept.rights)) == len(kept.scores)
    assert gains[kept.lefts, kept.rights].sum() == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_any_consistent_constraints_are_obeyed(seed):
    chance = np.random.default_rng(seed)
    truth = np.append(chance.integers(0, 5, 19), 9)
    groups = np.append(chance.integers(0, 4, 20), [7, 7])
    pairs = [tuple(pair) for pair in chance.integers(0, 19, (25, 2)).tolist()]
    together = [(a, b) for a, b in pairs if truth[a] == truth[b]]
    apart = [(a, b) for a, b in pairs if truth[a] != truth[b]]
    obeyed = linkage.obeying(groups, linkage.Constraints(together, apart, alone=[19]))
    assert all(obeyed[a] == obeyed[b] for a, b in together)
    assert all(obeyed[a] != obeyed[b] for a, b in apart)
    assert (obeyed == obeyed[19]).sum() == 1
    assert np.flatnonzero(obeyed == obeyed[20]).tolist() == [20, 21]
