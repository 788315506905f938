"""From a matcher and some Docs to the spans that name its entries."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from spacy.tokens import Doc

from gensim_eco import EcoMatcher, NameMatch
from gensim_eco.matching.entries import EXACT, LONGEST, SAME_FORM

from ..pipeline.span_words import doc_words
from .abbreviations import brackets, contradicts, has_initials
from .cache import Cache
from .candidates import Candidates, Partners
from .near_words import NearWords
from .wording import Piece, Wording, piece_of, words_of


class Link(NamedTuple):
    """Tokens of a Doc, and the ids that they name equally well, in the list's order."""

    start: int
    end: int
    ids: tuple[Hashable, ...]
    score: float


@dataclass
class _Reading:
    """The work on one Doc. `guesses` has the spans to ask about, with the ids they may have."""

    doc: Doc
    pieces: list[Piece]
    links: list[Link] = field(default_factory=list)
    guesses: dict[tuple[int, int], set[Hashable]] = field(default_factory=lambda: defaultdict(set))

    def text(self, start: int, end: int) -> str:
        return " ".join(self.doc[start:end].text.split())


class Finder:
    """The matcher's scores assume that a query is a name, so it only hears of likely spans."""

    def __init__(self, matcher: EcoMatcher, stop_words: Iterable[str]) -> None:
        self.matcher, names = matcher, matcher.names
        self._ids: dict[str, list[Hashable]] = {}
        self._names: dict[Hashable, list[str]] = {}
        for key, name in zip(matcher.ids, names, strict=True):
            self._names.setdefault(key, []).append(name)
            self._ids.setdefault(name, []).append(key)
        self._wording = Wording(names, stop_words)
        self._candidates = Candidates(names, self._wording)
        self._near_words = NearWords(
            self._candidates.holders, matcher.model, self._wording.stop_words
        )
        self._pieces: Cache[Piece] = Cache()
        self._partners: Cache[Partners] = Cache()
        self._matches: Cache[list[NameMatch]] = Cache()

    def find(self, docs: list[Doc], threshold: float) -> Iterator[list[Link]]:
        """For each Doc, its links in order. None overlap, and each has one id."""
        tokens = [doc_words(doc) for doc in docs]
        pieces = self._pieces.get(
            (t for own in tokens for t in own), lambda new: map(piece_of, new)
        )
        readings = [
            _Reading(doc, _with_dashes(doc, [pieces[token] for token in own]))
            for doc, own in zip(docs, tokens, strict=True)
        ]
        words = (word for piece in pieces.values() for word in piece.words)
        partners = self._partners.get(words, self._near_words.of) if threshold < SAME_FORM else {}
        for reading in readings:
            self._find_names(reading)
            if partners:
                self._find_rewordings(reading, partners)
        queries = (reading.text(*span) for reading in readings for span in reading.guesses)
        matches = self._matches.get(
            (query for query in queries if len(query) <= LONGEST),
            lambda new: self.matcher.match(new, threshold=0),
        )
        for reading in readings:
            for span, ids in reading.guesses.items():
                for match in matches.get(text := reading.text(*span), ()):
                    if match.id in ids and self._wording.is_cased(text, match.name):
                        reading.links.append(Link(*span, (match.id,), match.score))
            sure = [link for link in reading.links if link.score >= threshold]
            links = self._longest(sure, reading.pieces)
            yield _one_id_each(self._with_abbreviations(reading, links))

    def _find_names(self, reading: _Reading) -> None:
        """Link the names themselves, and guess at those that are broken into other words."""
        pieces = reading.pieces
        for start, end, names in self._candidates.same_letters(pieces):
            marks = [piece.mark for piece in pieces[start:end] if piece.mark]
            if marks.count("(") > marks.count(")") and end < len(pieces):
                end += pieces[end].mark == ")"
            text = reading.text(start, end)
            names = [
                name
                for name in names
                if all(mark in unicodedata.normalize("NFKC", name) for mark in marks)
                and self._wording.is_cased(text, name)
            ]
            if same := [name for name in names if words_of(name) == words_of(text)]:
                exact = [name for name in same if name.strip() == text]
                score = EXACT if exact else SAME_FORM
                reading.links.append(Link(start, end, self._ids_of(exact or same), score))
            elif names and self._wording.stop_words.isdisjoint(text.lower().split()):
                # With a stop word, "a trophy" would be atrophy.
                reading.guesses[start, end].update(self._ids_of(names))

    def _find_rewordings(self, reading: _Reading, partners: dict[str, Partners]) -> None:
        """Guess at spans with a name's words or their like, unless they lie in or cut a name."""
        links = sorted(reading.links, key=lambda link: link.end)
        reach = {at: link.end for link in links for at in range(link.start, link.end)}
        inner = {at for link in links for at in range(link.start + 1, link.end)}
        for start, end, names in self._candidates.reworded(reading.pieces, partners):
            if end <= reach.get(start, 0) or start in inner or end in inner:
                continue
            if not self._wording.is_plain(reading.text(start, end)):
                reading.guesses[start, end].update(self._ids_of(names))

    def _with_abbreviations(self, reading: _Reading, links: list[Link]) -> list[Link]:
        """A short form that the Doc defines means what its long form does, if that is linked.

        If not, it keeps its own entry, unless the list spells that out as something else.
        """
        doc, pieces = reading.doc, reading.pieces
        by_end = {link.end: link for link in links}
        meanings: dict[str, Link | None] = {}
        for start, end, letters, first in brackets(doc, pieces):
            long, own = by_end.get(start - 1), by_end.get(end)
            if long and (
                (first is not None and long.start <= first)
                or has_initials(letters, pieces[long.start : long.end])
            ):
                meanings.setdefault(reading.text(start, end), long)
            elif own and first is not None:
                names = [name for key in own.ids for name in self._names[key]]
                if contradicts(letters, pieces[first : start - 1], names):
                    meanings.setdefault(reading.text(start, end), None)
        text = doc.text if meanings else ""
        places = {
            (span.start, span.end): link
            for short, link in meanings.items()
            for found in re.finditer(re.escape(short), text)
            if (span := doc.char_span(*found.span())) is not None
        }
        defined = [link._replace(start=s, end=e) for (s, e), link in places.items() if link]
        return self._longest([link for link in links if link[:2] not in places] + defined, pieces)

    def _longest(self, links: list[Link], pieces: list[Piece]) -> list[Link]:
        """Of links that overlap, that with most main words, then least punctuation, then surest.

        So "ovarian cancer, breast cancer" holds no "Cancer, Breast".
        """

        def rank(link: Link) -> tuple[float, ...]:
            own = pieces[link.start : link.end]
            length = sum(not self._wording.small.issuperset(piece.words) for piece in own)
            return (
                -length,
                sum(bool(piece.mark) for piece in own),
                -link.score,
                -len(own),
                link.start,
            )

        kept, taken = [], set[int]()
        for link in sorted(links, key=rank):
            if taken.isdisjoint(tokens := range(link.start, link.end)):
                kept.append(link)
                taken.update(tokens)
        return sorted(kept, key=lambda link: link.start)

    def _ids_of(self, names: Iterable[str]) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(key for name in names for key in self._ids[name]))


def _with_dashes(doc: Doc, pieces: list[Piece]) -> list[Piece]:
    """A hyphen or a slash with a space on both sides joins nothing, and so is a mark."""
    for at, piece in enumerate(pieces[1:], 1):
        if not (piece.words or piece.mark) and doc[at].whitespace_ and doc[at - 1].whitespace_:
            pieces[at] = piece._replace(mark=doc[at].text)
    return pieces


def _one_id_each(links: list[Link]) -> list[Link]:
    """Of a name's several ids, the first that the Doc also names without doubt, or the first."""
    sure = {link.ids[0] for link in links if len(link.ids) == 1}
    return [
        link._replace(ids=(next(filter(sure.__contains__, link.ids), link.ids[0]),))
        for link in links
    ]
