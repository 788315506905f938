"""What the names in a header say about a file of pairs: which columns are phrases, and values."""

import re
from typing import NamedTuple

# All patterns match a `plain_name`, which is in lower case and has no punctuation.
_STEM = "(word|phrase|text|sentence|sent|term|question|string|s|w|p|q)"
FIRST = re.compile(rf"a|left|first|source|src|anchor|query|original|{_STEM}(1|a)|(input)?word")
SECOND = re.compile(rf"b|right|second|target|tgt|positive|paraphrase|synonym|{_STEM}(2|b)")
EITHER = re.compile(r"(input)?phrase|text|sentence|term")
_LABEL = re.compile(r"label|(is)?(similar|duplicate|match|same|equivalent)|isparaphrase")
_SCORE = re.compile(r"score|similarity|weight|confidence")
# Ids, notes and the like, which are neither a phrase nor a value. An empty name matches too.
ID_OR_NOTE = re.compile(r"|q?id\d?|idx|index|unnamed\d*|notes?|comments?|lang(uage)?|negative")

# The names that benchmarks use, which leave no doubt whatever other columns there are.
_SIDE = "(phrase|text|term|word|sentence|question)"
_FIRST_SIDE = re.compile(f"{_SIDE}[1a]|a|left|first")
_SECOND_SIDE = re.compile(f"{_SIDE}[2b]|b|right|second")
# Only these may precede "score": a "confidence score" or a "model score" is something else.
_WHOSE = "(gold|human|mean|average)?(similarity|relatedness)?"
_GOLD = re.compile(f"{_WHOSE}(score|label|similarity|relatedness|rating)|gold|similar|isduplicate")
VALUES = (_LABEL, _SCORE, _GOLD)
# Other names under which a higher value surely means more alike.
OTHER_SIMILARITY = re.compile(
    f"{_WHOSE}(sim|rel|simlex999|grade|judge?ment|human|mean|average|avg){{1,2}}"
)

# The two sides of a glossary.
_TERM = re.compile(
    r"(term|word|phrase|abbreviation|abbrev|abbr|acronym|alias|shortform|jargon|slang|code)s?"
)
_MEANING = re.compile(
    r"(meaning|definition|expansion|explanation|description|translation|replacement)s?"
    r"|(long|full|expanded)(form|name|term)|standsfor|means|canonical(name|form)?"
)


class Choice(NamedTuple):
    """The places of the columns that matter. Without a name to tell, a value is a `label`."""

    a: int
    b: int
    label: int | None = None
    score: int | None = None


def plain_name(name: str) -> str:
    """A column's name as it is compared. Signs of negation stay, as they change its meaning."""
    if name.strip() == "#":
        return "id"
    return re.sub(r"[^\w!≠¬]|_", "", name.lower())


def find(names: list[str], *patterns: re.Pattern[str]) -> list[int]:
    """The places of the plain names that match, in the order of the patterns."""
    return [
        place for pattern in patterns for place, name in enumerate(names) if pattern.fullmatch(name)
    ]


def glossary_sides(names: list[str]) -> list[int]:
    """The places of a term and of its meaning, if the plain names have one of each."""
    terms = find(names, _TERM)
    meanings = find(names, _MEANING)
    if len(terms) == len(meanings) == 1:
        return terms + meanings
    return []


def choice_of_benchmark(header: list[str]) -> Choice | None:
    """The columns, if the header names each of two sides and a gold value once."""
    names = [plain_name(name) for name in header]
    found = [find(names, pattern) for pattern in (_FIRST_SIDE, _SECOND_SIDE, _GOLD)]
    if any(len(places) != 1 for places in found):
        return None
    return Choice(*(places[0] for places in found))


def choice_by_role(header: list[str]) -> Choice | None:
    """The columns by what their names mean, such as a query before its paraphrase."""
    names = [plain_name(name) for name in header]
    labels = find(names, _LABEL)
    scores = find(names, _SCORE)
    not_phrases = labels + scores + find(names, ID_OR_NOTE)
    others = [place for place in range(len(names)) if place not in not_phrases]
    # An unknown column may be the label, and without it every pair would count as similar.
    if len(labels) > 1 or (len(others) > 2 and not labels):
        return None

    by_order = find(names, FIRST, EITHER, SECOND)
    by_side = find(names, _FIRST_SIDE, _SECOND_SIDE)
    for phrases in (by_order, by_side, glossary_sides(names), others):
        if len(phrases) == 2:
            return Choice(
                phrases[0], phrases[1], min(labels, default=None), min(scores, default=None)
            )
    return None
