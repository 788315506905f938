"""Why a query and a name got their score: how their words were paired, and who the rival was."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .._kernels.pairing import Part, Relation, Role
from .entries import NameMatch
from .features import Evidence
from .names import Names

_IN_WORDS = {
    Relation.SAME: "same",
    Relation.INFLECTION: "singular and plural",
    Relation.VALUE: "same value",
    Relation.JOINED: "same letters",
    Relation.REPEAT: "repeated",
    Relation.INITIALS: "initials",
    Relation.SPELLING: "spelt alike",
    Relation.SHORTENING: "shortened",
    Relation.AMOUNT: "same amount",
    Relation.ABBREVIATION: "abbreviation",
    Relation.NICKNAME: "nickname",
    Relation.VARIANT: "other spelling",
    Relation.SYNONYM: "synonym",
    Relation.DERIVATION: "related word",
    Relation.LEGAL_KIND: "similar legal form",
    Relation.OTHER_NAME: "other name",
    Relation.TAUGHT: "given as equal",
}
_KIND_OF_WORD = {
    Role.NUMBER: "number",
    Role.UNIT: "unit",
    Role.NEGATION: "negation",
    Role.SIGN: "sign",
    Role.LETTER: "letter",
}
_NEAR_IN_MEANING = 0.65  # a strength that different things of one kind seldom reach
_LITTLE_SHARED = 0.4  # of a query. With less, only the vectors can explain a high score
_MOST_IN_A_REASON = 6  # pairs


@dataclass(frozen=True, slots=True)
class WordPair:
    """Words of a query and of a name that stand for each other, or words that one of them lacks.

    Attributes:
        query: its words, folded. It is empty if only the name has these words.
        name: likewise.
        relation: in words, such as "nickname" or "different number".
        strength: how well they agree, from 0 for a conflict or a missing word to 1.

    >>> from gensim_eco import EcoMatcher
    >>> EcoMatcher(["Henry VII"]).explain("Henry 8", "Henry VII").pairs[1]
    WordPair(query='8', name='vii', relation='different number', strength=0.0)
    """

    query: str
    name: str
    relation: str
    strength: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """What `EcoMatcher.explain` gives. Print it for a table.

    Attributes:
        query: as it was given.
        name: likewise.
        score: as `match` gives it.
        pairs: all words of both, in the query's order.
        remarks: what else counted, such as an order that changes the meaning.
        rival: the other entry that takes most from the score, or None if none takes much.

    >>> from gensim_eco import EcoMatcher
    >>> EcoMatcher(["William Hart"]).explain("Bill Hart", "William Hart").reason
    'bill / william: nickname'
    """

    query: str
    name: str
    score: float
    pairs: list[WordPair]
    remarks: list[str]
    rival: NameMatch | None

    @property
    def reason(self) -> str:
        """The differences, on one line."""
        return reason_of(self.pairs, self.remarks)

    def __str__(self) -> str:
        rows = [(pair.query or "-", pair.name or "-", pair) for pair in self.pairs]
        left = max((len(query) for query, _, _ in rows), default=0)
        right = max((len(name) for _, name, _ in rows), default=0)
        lines = [f"{self.query!r} scores {self.score:.2f} for {self.name!r}"]
        for query, name, pair in rows:
            lines.append(f"  {query:{left}}  {name:{right}}  {pair.strength:.2f}  {pair.relation}")
        lines += [f"  {remark[0].upper()}{remark[1:]}." for remark in self.remarks]
        if self.rival:
            lines.append(f"  The rival {self.rival.name!r} scores {self.rival.score:.2f}.")
        return "\n".join(lines)


class PairedWord(NamedTuple):
    """A word of one name, and what became of it."""

    spelling: str
    role: int
    part: int
    partner: int
    relation: int
    strength: float


def paired_words(
    names: Names, row: int, partners: list[tuple[int, int, float]]
) -> list[PairedWord]:
    """One name's words, with what `Pairer.partners` gave for them."""
    places = slice(names.starts[row], names.starts[row + 1])
    words = [names.word_list[number] for number in names.words[places]]
    rows = zip(words, names.parts[places].tolist(), partners, strict=True)
    return [PairedWord(word.spelling, word.role, part, *found) for word, part, found in rows]


def word_pairs(query: list[PairedWord], name: list[PairedWord]) -> list[WordPair]:
    """The words of both sides, in runs that were paired together."""
    pairs = []
    name_runs = _runs(name)
    for run in _runs(query):
        word = query[run[0]]
        if word.relation == Relation.ALONE:
            pairs.append(WordPair(_text(query, run), "", _missing(word, "query"), 0.0))
            continue
        partners = [
            other
            for other in name_runs
            if name[other[0]].relation == word.relation
            and (word.partner in other or name[other[0]].partner in run)
        ]
        name_runs = [other for other in name_runs if other not in partners]
        places = [place for other in partners for place in other] or [word.partner]
        pairs.append(_pair(_text(query, run), _text(name, places), word))

    for run in name_runs:
        word = name[run[0]]
        if word.relation == Relation.ALONE:
            pairs.append(WordPair("", _text(name, run), _missing(word, "name"), 0.0))
        else:
            pairs.append(_pair(query[word.partner].spelling, _text(name, run), word))
    return pairs


def remarks_on(evidence: Evidence, pair: int) -> list[str]:
    """What the pairs of words don't show."""
    remarks = []
    if evidence.feature("roles_swapped")[pair]:
        remarks.append("words have changed roles")
    elif evidence.feature("heads_swapped")[pair]:
        remarks.append("another order, with another main word")
    elif evidence.feature("turns")[pair]:
        remarks.append("another order")
    shares_little = evidence.feature("query.kept")[pair] < _LITTLE_SHARED
    if shares_little and evidence.feature("vectors")[pair] > _NEAR_IN_MEANING:
        remarks.append("the model finds them near in meaning")
    return remarks


def reason_of(pairs: list[WordPair], remarks: list[str]) -> str:
    """The pairs that are not the same, and the remarks, on one line."""
    differences = [pair for pair in pairs if pair.relation != _IN_WORDS[Relation.SAME]]
    parts = []
    for pair in differences[:_MOST_IN_A_REASON]:
        words = " / ".join(filter(None, (pair.query, pair.name)))
        parts.append(f"{words}: {pair.relation}")
    if len(differences) > _MOST_IN_A_REASON:
        parts.append(f"{len(differences) - _MOST_IN_A_REASON} more differences")
    return "; ".join(parts + remarks) or "the same words"


def _runs(words: list[PairedWord]) -> list[list[int]]:
    """The places of neighbours that fared alike."""
    runs: list[list[int]] = []
    last = None
    for place, word in enumerate(words):
        kind = _kind(word) if word.relation == Relation.ALONE else ""
        fate = (word.relation, word.partner, kind)
        if fate != last:
            runs.append([])
        runs[-1].append(place)
        last = fate
    return runs


def _text(words: list[PairedWord], places: list[int]) -> str:
    return " ".join(words[place].spelling for place in places)


def _kind(word: PairedWord) -> str:
    """What sort of word it is, if that matters."""
    if word.part & Part.LEGAL_FORM:
        return "legal form"
    if word.role in _KIND_OF_WORD:
        return _KIND_OF_WORD[Role(word.role)]
    return "qualifier" if word.part & Part.ASIDE else ""


def _missing(word: PairedWord, side: str) -> str:
    return f"{_kind(word)} only in the {side}".strip()


def _pair(query: str, name: str, word: PairedWord) -> WordPair:
    if word.relation == Relation.CONFLICT:
        relation = f"different {_kind(word)}"
    elif word.relation == Relation.MEANING:
        relation = "near in meaning" if word.strength > _NEAR_IN_MEANING else "different"
    else:
        relation = _IN_WORDS[Relation(word.relation)]
    return WordPair(query, name, relation, round(word.strength, 2))
