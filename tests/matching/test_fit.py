"""`EcoMatcher.fit`: labels are obeyed, and learned from."""

import pickle
import random

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logit

from gensim_eco import EcoMatcher, load_vectors
from gensim_eco.matching import refitting


@pytest.fixture(scope="module")
def en():
    return load_vectors("en")


def ids(matcher, queries, **options):
    return [[match.id for match in found] for found in matcher.match(queries, **options)]


def test_every_label_is_obeyed(en):
    matcher = EcoMatcher({"i": "IBM", "a": ["Apple Inc.", "Apple"], "p": "Polish"}, en)
    labels = [
        ("Big Blue", "IBM", True),
        ("Apple Corp", "Apple", False),
        ("polish", "Polish", False),
    ]
    assert matcher.fit(labels).precision is None
    queries = ["Big Blue", "BIG BLUE", "polish", "Polish"]
    assert ids(matcher, queries, threshold=1) == [["i"], ["i"], [], ["p"]]
    assert "a" not in ids(matcher, ["Apple Corp"], topn=9, threshold=0)[0]
    assert "a label decides" in matcher.explain("Apple Corp", "Apple").reason


def test_a_rejected_entry_gives_way_to_the_next(en):
    matcher = EcoMatcher(["Jon Smith", "John Smyth"], en)
    [[first]] = ids(matcher, ["John Smith"], threshold=0)
    matcher.fit([("John Smith", matcher.names[first], False)])
    assert ids(matcher, ["John Smith"]) == [[1 - first]]


def test_labels_add_up_and_a_later_one_prevails(en):
    matcher = EcoMatcher(["IBM", "Apple"], en)
    matcher.fit([("Big Blue", "IBM", True), ("Cupertino", "Apple", True)])
    matcher.fit([("Big Blue", "IBM", False)])
    assert ids(matcher, ["Big Blue", "Cupertino"]) == [[], [1]]


def test_groups_obey_labels(en):
    names = ["IBM", "Big Blue", "Acme", "Acme Ltd", "Acme Limited", "Polish", "polish"]
    matcher = EcoMatcher(names, en)
    assert matcher.groups() == [0, 1, 2, 2, 2, 3, 3]
    matcher.fit(
        [("Big Blue", "IBM", True), ("Acme", "Acme Ltd", False), ("polish", "Polish", False)]
    )
    groups = matcher.groups()
    assert groups[0] == groups[1] and groups[2] != groups[3] and groups[5] != groups[6]


def test_the_users_words(en):
    matcher = EcoMatcher(["Zorb Fabrication", "Quill Paper", "Red Kite"], en)
    queries = ["Zorb Werke", "Quill Paper do not use archived"]
    assert ids(matcher, queries, threshold=0.8) == [[], []]
    matcher.fit(equal_words=[("werke", "fabrication")], ignored_words=["do not use", "Archived"])
    assert ids(matcher, queries, threshold=0.8) == [[0], [1]]
    assert matcher.explain(queries[0], "Zorb Fabrication").pairs[1].relation == "given as equal"


@pytest.fixture(scope="module")
def catalogue(en):
    """Names, and labels by which another number is the same thing and another word is not."""
    chance = random.Random(0)
    words = [word for word in en.index_to_key[2000:9000] if word.isalpha() and len(word) > 4]
    stems = [chance.sample(words, 3) for _ in range(150)]
    names = [f"{' '.join(stem)} 7" for stem in stems]
    labels = []
    for stem, name in zip(stems, names, strict=True):
        labels.append((f"{' '.join(stem)} 8", name, True))
        labels.append((f"{stem[0]} {chance.choice(words)} {chance.choice(words)} 7", name, False))
    return names, labels


def test_labels_teach_other_rows_and_are_stored(en, catalogue, tmp_path):
    names, labels = catalogue
    queries, _, truths = zip(*labels[200:], strict=True)

    def accuracy(matcher):
        return np.mean(np.array([bool(found) for found in matcher.match(queries)]) == truths)

    matcher = EcoMatcher(names, en)
    assert accuracy(matcher) < 0.7
    fit = matcher.fit(labels[:200], ignored_words=["obsolete"])
    assert accuracy(matcher) > 0.9
    assert fit.labels == 200 and fit.precision > 0.85 and fit.recall > 0.85

    matcher.export(tmp_path)
    asked = [*queries, labels[1][0], f"{names[0]} obsolete"]
    for copy in (EcoMatcher.load(tmp_path), pickle.loads(pickle.dumps(matcher))):
        assert copy.match(asked, 2, 0) == matcher.match(asked, 2, 0)
    before = matcher.match(asked, 2, 0)
    assert matcher.fit() == fit and matcher.match(asked, 2, 0) == before


def test_labels_teach_duplicates(en, catalogue):
    names, labels = catalogue
    matcher = EcoMatcher([*names, *(query for query, _, _ in labels)], en)

    def accuracy():
        group_of = dict(zip(matcher.names, matcher.groups(), strict=True))
        return np.mean([(group_of[a] == group_of[b]) == same for a, b, same in labels[200:]])

    assert accuracy() < 0.7
    matcher.fit(labels[:200])
    assert accuracy() > 0.9


def test_the_slopes_are_those_of_finite_differences():
    chance = np.random.default_rng(0)
    rows = np.repeat(np.arange(4), 3)
    is_labelled = np.tile([True, False, False], 4) | (np.arange(12) == 1)
    cases = refitting.Cases(
        np.ones(4, bool), rows, is_labelled, chance.normal(size=12), chance.normal(size=(12, 5))
    )
    point = chance.normal(size=5) / 3
    _, slopes = refitting._chances(cases, point, 0.5)
    expected = approx_fprime(point, lambda at: logit(refitting._chances(cases, at, 0.5)[0]).sum())
    assert slopes @ cases.inputs == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("not in the matcher's list", {"pairs": [("IBM", "Big Blue", True)]}),
        ("contradicts", {"pairs": [("x", "IBM", True), ("x", "IBM", False)]}),
        ("True for a match", {"pairs": [("x", "IBM", "no")]}),
        ("a query, a name", {"pairs": ("x", "IBM", True)}),
        ("has no query", {"pairs": [(None, "IBM", True)]}),
        ("groups of two or more", {"equal_words": ["mfg", "manufacturing"]}),
        ("one string", {"ignored_words": "inc"}),
        ("1 to 6 words", {"pairs": [("x", "IBM", True)], "ignored_words": ["?"]}),
    ],
)
def test_bad_labels_are_refused_and_change_nothing(en, message, arguments):
    matcher = EcoMatcher(["IBM"], en)
    with pytest.raises((TypeError, ValueError), match=message):
        matcher.fit(**arguments)
    assert matcher.match(["x"]) == [[]]
