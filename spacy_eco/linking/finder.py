"""From a matcher and some Docs to the spans that name its entries.

The matcher's scores assume that a query is a name, so it is asked only about likely spans. For each
batch of Docs the steps are these:

1. Spans that are names of the list become links at once.
2. Spans that only resemble names become guesses, and the matcher scores those together.
3. Of links that overlap, the longest is kept.
4. Short forms that a Doc defines get the link of their long form.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from spacy.tokens import Doc

from gensim_eco import EcoMatcher, NameMatch
from gensim_eco.matching.entries import EXACT, LONGEST, SAME_FORM

from ..pipeline.span_words import doc_words
from .abbreviations import Bracket, brackets, contradicts, has_initials
from .cache import Cache
from .candidates import Candidates
from .near_words import NearWords, Partners
from .wording import Piece, Wording, piece_of, words_of


class Link(NamedTuple):
    """Tokens of a Doc, and the ids that they name equally well, in the list's order."""

    start: int
    end: int
    ids: tuple[Hashable, ...]
    score: float


@dataclass
class _Reading:
    """The work on one Doc."""

    doc: Doc
    pieces: list[Piece]  # one for each token
    links: list[Link] = field(default_factory=list)
    # The start and end of each span to ask the matcher about, with the ids that it may have.
    guesses: dict[tuple[int, int], set[Hashable]] = field(default_factory=lambda: defaultdict(set))

    def text(self, start: int, end: int) -> str:
        """A span's text, with single spaces."""
        return " ".join(self.doc[start:end].text.split())


class Finder:
    """Finds a matcher's names in Docs. It remembers what it has learned of words and spans."""

    def __init__(self, matcher: EcoMatcher, stop_words: Iterable[str]) -> None:
        self.matcher = matcher
        names = matcher.names
        self._ids_by_name: dict[str, list[Hashable]] = {}
        self._names_by_id: dict[Hashable, list[str]] = {}
        for entry_id, name in zip(matcher.ids, names, strict=True):
            self._names_by_id.setdefault(entry_id, []).append(name)
            self._ids_by_name.setdefault(name, []).append(entry_id)

        self._wording = Wording(names, stop_words)
        self._candidates = Candidates(names, self._wording)
        list_words = self._candidates.names_with.keys()
        self._near_words = NearWords(list_words, matcher.model, self._wording.stop_words)

        self._piece_cache: Cache[Piece] = Cache()
        self._partner_cache: Cache[Partners] = Cache()
        self._match_cache: Cache[list[NameMatch]] = Cache()

    def find(self, docs: list[Doc], threshold: float) -> Iterator[list[Link]]:
        """For each Doc, its links in order. None overlap, and each has one id."""
        tokens_by_doc = [doc_words(doc) for doc in docs]
        piece_by_token = self._piece_cache.get(chain.from_iterable(tokens_by_doc), _pieces_of)

        # No rewording scores as high as a name's own form.
        partners: dict[str, Partners] = {}
        if threshold < SAME_FORM:
            words = (word for piece in piece_by_token.values() for word in piece.words)
            partners = self._partner_cache.get(words, self._near_words.partners_of)

        readings = []
        for doc, tokens in zip(docs, tokens_by_doc, strict=True):
            reading = _Reading(doc, [piece_by_token[token] for token in tokens])
            _mark_dashes(reading)
            self._find_names(reading)
            if partners:
                self._find_rewordings(reading, partners)
            readings.append(reading)

        matches = self._ask_matcher(readings)
        for reading in readings:
            self._link_guesses(reading, matches)
            links = [link for link in reading.links if link.score >= threshold]
            links = self._without_overlaps(links, reading.pieces)
            links = self._with_abbreviations(reading, links)
            yield _one_id_each(links)

    def _find_names(self, reading: _Reading) -> None:
        """Link the names themselves, and guess at those that are broken into other words."""
        pieces = reading.pieces
        for start, end, names in self._candidates.same_letters(pieces):
            marks = [piece.mark for piece in pieces[start:end] if piece.mark]
            bracket_is_open = marks.count("(") > marks.count(")")
            if bracket_is_open and end < len(pieces) and pieces[end].mark == ")":
                end += 1

            text = reading.text(start, end)
            names = [
                name
                for name in names
                if _has_marks(name, marks) and self._wording.has_needed_capitals(text, name)
            ]
            same_words = [name for name in names if words_of(name) == words_of(text)]
            exact = [name for name in same_words if name.strip() == text]

            if exact:
                reading.links.append(Link(start, end, self._ids_of(exact), EXACT))
            elif same_words:
                reading.links.append(Link(start, end, self._ids_of(same_words), SAME_FORM))
            elif names and self._wording.stop_words.isdisjoint(text.lower().split()):
                # With a stop word, "a trophy" would be atrophy.
                reading.guesses[start, end].update(self._ids_of(names))

    def _find_rewordings(self, reading: _Reading, partners: dict[str, Partners]) -> None:
        """Guess at spans with a name's words or their like, unless they lie in or cut a name."""
        farthest_end: dict[int, int] = {}  # for each token, of the names that hold it
        inner_bounds: set[int] = set()  # the places between two tokens of a name
        for link in sorted(reading.links, key=lambda link: link.end):
            farthest_end.update(dict.fromkeys(range(link.start, link.end), link.end))
            inner_bounds.update(range(link.start + 1, link.end))

        for start, end, names in self._candidates.reworded(reading.pieces, partners):
            lies_in_a_name = end <= farthest_end.get(start, 0)
            cuts_a_name = start in inner_bounds or end in inner_bounds
            if lies_in_a_name or cuts_a_name:
                continue
            if not self._wording.is_plain(reading.text(start, end)):
                reading.guesses[start, end].update(self._ids_of(names))

    def _ask_matcher(self, readings: list[_Reading]) -> dict[str, list[NameMatch]]:
        """The best match for the text of each guess."""
        queries = []
        for reading in readings:
            texts = [reading.text(start, end) for start, end in reading.guesses]
            queries += [text for text in texts if len(text) <= LONGEST]
        return self._match_cache.get(queries, lambda new: self.matcher.match(new, threshold=0))

    def _link_guesses(self, reading: _Reading, matches: dict[str, list[NameMatch]]) -> None:
        """Link each guess whose best match is one of the entries that it was taken for."""
        for (start, end), ids in reading.guesses.items():
            text = reading.text(start, end)
            for match in matches.get(text, ()):
                if match.id in ids and self._wording.has_needed_capitals(text, match.name):
                    reading.links.append(Link(start, end, (match.id,), match.score))

    def _with_abbreviations(self, reading: _Reading, links: list[Link]) -> list[Link]:
        """The links, with each short form that the Doc defines linked as it is defined."""
        meanings = self._short_form_meanings(reading, links)
        if not meanings:
            return links

        doc = reading.doc
        text = doc.text
        meaning_by_bounds = {}
        for short_form, meaning in meanings.items():
            for found in re.finditer(re.escape(short_form), text):
                span = doc.char_span(found.start(), found.end())
                if span is not None:  # or it is only a part of a token
                    meaning_by_bounds[span.start, span.end] = meaning

        links = [link for link in links if (link.start, link.end) not in meaning_by_bounds]
        for (start, end), meaning in meaning_by_bounds.items():
            if meaning is not None:
                links.append(meaning._replace(start=start, end=end))
        return self._without_overlaps(links, reading.pieces)

    def _short_form_meanings(self, reading: _Reading, links: list[Link]) -> dict[str, Link | None]:
        """For each short form that the Doc defines, the link of its long form.

        If the long form has no link, the short form keeps its own entry and is left out here. But
        if the list spells that entry out as something else, it gets None, and so loses its link.
        """
        link_by_end = {link.end: link for link in links}
        meanings: dict[str, Link | None] = {}
        for bracket in brackets(reading.doc, reading.pieces):
            short_form = reading.text(bracket.start, bracket.end)
            link_before = link_by_end.get(bracket.start - 1)
            link_inside = link_by_end.get(bracket.end)
            if link_before and _is_long_form(link_before, bracket, reading.pieces):
                meanings.setdefault(short_form, link_before)
            elif link_inside and self._means_another_thing(link_inside, bracket, reading.pieces):
                meanings.setdefault(short_form, None)
        return meanings

    def _means_another_thing(self, link: Link, bracket: Bracket, pieces: list[Piece]) -> bool:
        """Whether the list spells out a linked short form otherwise than the text does."""
        if bracket.long_start is None:
            return False
        names = [name for entry_id in link.ids for name in self._names_by_id[entry_id]]
        long_form = pieces[bracket.long_start : bracket.start - 1]
        return contradicts(bracket.letters, long_form, names)

    def _without_overlaps(self, links: list[Link], pieces: list[Piece]) -> list[Link]:
        """Of links that overlap, that with most main words, then least punctuation, then surest.

        So "ovarian cancer, breast cancer" holds no "Cancer, Breast".
        """
        small_words = self._wording.small_words

        def rank(link: Link) -> tuple[float, ...]:
            link_pieces = pieces[link.start : link.end]
            main = [piece for piece in link_pieces if not small_words.issuperset(piece.words)]
            marks = [piece for piece in link_pieces if piece.mark]
            return -len(main), len(marks), -link.score, -len(link_pieces), link.start

        kept = []
        taken: set[int] = set()
        for link in sorted(links, key=rank):
            tokens = range(link.start, link.end)
            if taken.isdisjoint(tokens):
                kept.append(link)
                taken.update(tokens)
        return sorted(kept, key=lambda link: link.start)

    def _ids_of(self, names: Iterable[str]) -> tuple[Hashable, ...]:
        """The different ids that have any of these names."""
        ids = chain.from_iterable(self._ids_by_name[name] for name in names)
        return tuple(dict.fromkeys(ids))


def _pieces_of(tokens: list[str]) -> list[Piece]:
    return [piece_of(token) for token in tokens]


def _mark_dashes(reading: _Reading) -> None:
    """A hyphen or a slash with a space on both sides joins nothing, so make it a mark."""
    doc = reading.doc
    for place, piece in enumerate(reading.pieces[1:], 1):
        if piece.words or piece.mark:
            continue
        if doc[place - 1].whitespace_ and doc[place].whitespace_:
            reading.pieces[place] = piece._replace(mark=doc[place].text)


def _has_marks(name: str, marks: list[str]) -> bool:
    """Whether the name has all this punctuation. A span may run across only what its name does."""
    return all(mark in unicodedata.normalize("NFKC", name) for mark in marks)


def _is_long_form(link: Link, bracket: Bracket, pieces: list[Piece]) -> bool:
    """Whether the link just before a bracket is what the bracket abbreviates."""
    if bracket.long_start is not None and link.start <= bracket.long_start:
        return True
    return has_initials(bracket.letters, pieces[link.start : link.end])


def _one_id_each(links: list[Link]) -> list[Link]:
    """Of a name's several ids, the first that the Doc also names without doubt, or the first."""
    sure_ids = {link.ids[0] for link in links if len(link.ids) == 1}
    result = []
    for link in links:
        confirmed = [entry_id for entry_id in link.ids if entry_id in sure_ids]
        chosen = confirmed[0] if confirmed else link.ids[0]
        result.append(link._replace(ids=(chosen,)))
    return result
