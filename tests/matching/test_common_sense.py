"""What people mean by "the same", at the default threshold, alone and among other names."""

import random

import pytest

from gensim_eco import EcoMatcher, load_vectors

pytestmark = pytest.mark.filterwarnings("ignore:The model does not know")

OTHERS = ["insulin", "tax law", "Acme Ltd", "broken arm", "Mary Okafor", "Peru", "7 Elm Road"]
SAME = {
    "inflection": ["box | boxes", "mouse | mice", "software engineer | Software Engineers"],
    "legal forms": ["Microsoft | Microsoft Corp", "Apple Inc. | Apple", "Siemens | Siemens AG"],
    "nicknames": ["William Hartley | Bill Hartley", "Margaret Lund | Peggy Lund"],
    "initials": ["John Fitzgerald Kennedy | John F. Kennedy", "World Health Organization | WHO"],
    "official names": ["Spain | Kingdom of Spain", "Tanzania | United Republic of Tanzania"],
    "qualifiers": ["Mercury (planet) | Mercury", "Python | Python (programming language)"],
    "addresses": ["45 North Park Avenue | 45 N Park Ave", "St. Louis | Saint Louis"],
    "numerals": ["Super Bowl XXXI | Super Bowl 31", "Thirteenth Amendment | 13th Amendment"],
    "amounts": ["Paracetamol 500 mg | Paracetamol 0.5 g", "1 1/2 inch pipe | 1.5 in pipe"],
    "ordinals": ["45 Second Street | 45 2nd Street", "first quarter sales | 1st quarter sales"],
    "marks": ['12" pizza | 12 inch pizza', "Acme Widgets | Acme Widgets-", "1 000 mg | 1000 mg"],
    "transliteration": ["Vladimir Petrov | Владимир Петров", "Mohammed Hasan | Muhammad Hassan"],
    "synonyms": ["hypertension | high blood pressure", "myocardial infarction | heart attack"],
    "order": [
        "breast cancer | cancer of the breast",
        "bus from Rome to Oslo | bus to Oslo from Rome",
    ],
}
DIFFERENT = {
    "signs": ["Senior C engineer | Senior C++ engineer", "Galaxy S24 | Galaxy S24+"],
    "numerals": ["Super Bowl XXXI | Super Bowl XXXII", "Fifteenth Street | Fiftieth Street"],
    "amounts": ["Digoxin 125 mg | Digoxin 0,125 mg", "3/4 inch hinge | 1 3/4 inch hinge"],
    "companies": ["HP Inc. | HOOKIPA Pharma Inc.", "Labcorp | Rocket Lab Corp"],
    "trades": ["Harlow Timber Pty Ltd | Zenith Timber Pty Ltd"],
    "people": ["John Smith | Jane Smith", "John A. Smith | John B. Smith"],
    "places": ["Niger | Nigeria", "Austria | Australia", "123 Main Street | 125 Main Street"],
    "institutions": ["University of Iowa | Iowa State University"],
    "order": ["milk chocolate | chocolate milk", "bus from Rome to Oslo | bus from Oslo to Rome"],
    "swapped numbers": ["syrup 10 mg/5 ml | syrup 5 mg/10 ml", "2020-01-05 | 2020-05-01"],
    "versions": ["Python 3.1 | Python 3.10", "first quarter results | 1/4 results"],
    "minus": ["AA- rating | AA rating", "lens –2.00 | lens 2.00"],
    "nicknames": ["Robert Kowalski | Bill Kowalski"],
    "kana": ["ガラス | カラス"],
}


def cases(kinds):
    return [pytest.param(*pair.split(" | "), id=pair) for pairs in kinds.values() for pair in pairs]


@pytest.fixture(scope="module")
def en():
    return load_vectors("en")


@pytest.fixture(scope="module")
def words(en):
    return [word for word in en.index_to_key[200:20_000] if word.isalpha()]


@pytest.mark.parametrize(("name", "query"), cases(SAME))
def test_the_same_thing_matches(en, name, query):
    for names in ([name], [name, *OTHERS]):
        [found] = EcoMatcher(names, en).match([query])
        assert [match.name for match in found] == [name]


@pytest.mark.parametrize(("name", "query"), cases(DIFFERENT))
def test_another_thing_does_not_match_or_join(en, name, query):
    for names in ([name], [name, *OTHERS]):
        assert EcoMatcher(names, en).match([query]) == [[]]
    assert EcoMatcher([name, query, *OTHERS], en).groups()[:2] == [0, 1]


def test_many_slips_of_one_name_stay_together(en):
    name = "Northern Agricultural Equipment Suppliers"
    slips = [name[:at] + name[at + 1 :] for at in range(len(name))]
    slips += [name[:at] + name[at] + name[at:] for at in range(len(name))]
    groups = EcoMatcher([name, *slips], en).groups()
    assert groups.count(0) >= 0.95 * len(groups)


def test_a_name_does_not_chain_two_that_conflict(en):
    groups = EcoMatcher(["Mercury (planet)", "Mercury (element)", "Mercury"], en).groups()
    assert groups[0] != groups[1]


def test_groups_do_not_depend_on_the_order_of_the_rows(en, words):
    chance = random.Random(0)
    names = []
    for _ in range(200):
        some = chance.sample(words, 4)
        names += [" ".join(some[:3]), " ".join(chance.choice([some, some[:2]])).upper()]
        names += [" ".join(some[:3]).title(), " ".join(some[:3])[:-1]]

    def partition(names):
        groups = {}
        for name, group in zip(names, EcoMatcher(names, en).groups(), strict=True):
            groups.setdefault(group, set()).add(name)
        return set(map(frozenset, groups.values()))

    assert partition(names) == partition(chance.sample(names, len(names)))


@pytest.mark.parametrize("length", [45, 200, 900])
def test_a_long_cell_scores_less_as_it_shares_less(en, words, length):
    chance = random.Random(0)
    cell, others = (chance.sample(half, length) for half in (words[::2], words[1::2]))
    changed = [round(share * length) for share in (0.05, 0.15, 0.4, 0.6, 1)]
    queries = [" ".join(others[:count] + cell[count:]) for count in changed]
    found = EcoMatcher([" ".join(cell)], en).match(queries, threshold=0)
    scores = [matches[0].score for matches in found]
    assert scores == sorted(scores, reverse=True)
    assert scores[1] > 0.5 > scores[2] and scores[-1] < 0.01
