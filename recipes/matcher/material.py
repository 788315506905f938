"""The open lexicons that the scorer learns from, without the pairs that a benchmark scores."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import wordfreq

from ..data import is_latin, read_table
from ..en.dictionaries import Dictionaries
from .scored_pairs import ScoredPairs

Thing = list[str]  # its names, the usual one first

COUNTRY_IN_BRACKETS = re.compile(r" \([A-Z][a-z]+(?: [A-Z][a-z]+)?\)$")  # ROR marks companies so
OTHER_NAME_OF = re.compile(
    r"(?i)(?:.*\b(?:name|abbreviation|form|short) (?:of|for) )?(?:the )?(.+)"
)
RELATING_TO = re.compile(
    r"(?i:(?:of|from|or|,| )*(?:relating|pertaining|related) to"
    r"(?: or (?:characteristic of|affecting|involving))?)"
    r" (?:the |an? )?((?:[A-Z]\w+ ?)+|[a-z]+)(?= or | ?[.;,(]|$)"
)
COMMON_WORD = 1e-7  # of all words in a text. Rarer ones are more often slips for other words


class Material:
    """Each property reads its files when it is first used."""

    def __init__(self, data: Path) -> None:
        self.data = data
        self.dictionaries = Dictionaries(data)

    @cached_property
    def scored(self) -> ScoredPairs:
        return ScoredPairs(self.data)

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """Each word's share of English text."""
        return wordfreq.get_frequency_dict("en", "large")

    @cached_property
    def ordinary_words(self) -> list[str]:
        """The dictionaries' words without a capital that are still in use, the commonest first."""
        words = {sense.term for sense in self.dictionaries.senses}
        words.update(*(synset.members for synset in self.dictionaries.synsets.values()))
        in_use = (word for word, share in self.frequencies.items() if share >= COMMON_WORD)
        return [word for word in in_use if word in words and word.isalpha()]

    @cached_property
    def synsets(self) -> list[Thing]:
        return self._allowed(synset.members for synset in self.dictionaries.synsets.values())

    @cached_property
    def diseases(self) -> list[Thing]:
        by_id = defaultdict(list)
        rows = self.table("disease-ontology", lang="en")
        for kind in ("name", "exact"):
            for row in rows:
                if row["kind"] == kind:
                    by_id[row["id"]].append(row["text"])
        return self._allowed(by_id.values())

    @cached_property
    def occupations(self) -> list[Thing]:
        """Titles of one occupation, which are alike but not the same."""
        return self._allowed(self.dictionaries.occupations)

    @cached_property
    def organisations(self) -> list[Thing]:
        """ROR's names, with their aliases and acronyms in any language."""
        by_id: dict[str, list[str]] = {}
        for row in read_table(self.data, "lexicons/ror-aliases"):
            names = by_id.setdefault(row["id"], [row["name"]])
            if row["kind"] != "label":  # a translation
                names.append(row["other"])
        return self._allowed(by_id.values())

    @cached_property
    def companies(self) -> list[str]:
        """The names of ROR's companies, without their countries."""
        names = (thing[0] for thing in self.organisations if is_latin(thing[0]))
        marked = (name for name in names if COUNTRY_IN_BRACKETS.search(name))
        return list(dict.fromkeys(COUNTRY_IN_BRACKETS.sub("", name) for name in marked))

    @cached_property
    def cities(self) -> list[Thing]:
        by_id: dict[str, list[str]] = {}
        for row in self.table("geonames-cities"):
            names = by_id.setdefault(row["id"], [row["name"]])
            if not row["alternate"].isupper():  # an airport's code
                names.append(row["alternate"])
        return self._allowed(by_id.values())

    @cached_property
    def countries(self) -> list[Thing]:
        """CLDR's English names, and those that Wiktionary explains as another name of one."""
        by_id = defaultdict(list)
        for row in self.table("cldr-names", lang="en", kind="name"):
            if re.fullmatch("territory/[A-Z]{2}", row["id"]):
                by_id[row["id"]].append(row["text"])
        thing_of = {name: thing for thing in by_id.values() for name in thing}
        for row in self.table("wiktionary-en-glosses"):
            found = OTHER_NAME_OF.fullmatch(row["gloss"])
            is_name = row["pos"] in ("prop", "pn") and row["term"] not in thing_of
            if is_name and found and found[1] in thing_of:
                thing_of[found[1]].append(row["term"])
        return self._allowed(by_id.values())

    @cached_property
    def nouns_of_adjectives(self) -> list[tuple[str, str]]:
        """Such as "renal" and "kidney", or "Mexican" and "Mexico"."""
        defined = [
            (member, synset.definition)
            for synset in self.dictionaries.synsets.values()
            if synset.category == "adj.pert"
            for member in synset.members
        ]
        defined += [
            (sense.term, sense.definition)
            for sense in self.dictionaries.senses
            if sense.part_of_speech.startswith("adj") and sense.term.lower() in self.frequencies
        ]
        found = ((adjective, RELATING_TO.match(text)) for adjective, text in defined)
        pairs = (
            [adjective, match[1].strip()]
            for adjective, match in found
            if match and self.frequencies.get(match[1], 0) < 1e-3  # not "or" and "being"
        )
        return sorted({(pair[0], pair[1]) for pair in self._allowed(pairs) if len(pair) == 2})

    @cached_property
    def spellings_of_names(self) -> list[Thing]:
        """The spellings of each given name or family name, in any script."""
        by_id = defaultdict(list)
        for row in self.table("person-name-variants"):
            by_id[row["id"]].append(row["name"])
        return self._allowed(by_id.values())

    @cached_property
    def nicknames(self) -> list[Thing]:
        by_name: dict[str, list[str]] = {}
        for row in self.table("nicknames"):
            by_name.setdefault(row["name"], [row["name"]]).append(row["nickname"])
        return self._allowed(by_name.values())

    @cached_property
    def given_names(self) -> list[str]:
        names = {name for thing in self.nicknames for name in thing}
        glosses = self.table("wiktionary-en-glosses")
        names.update(row["term"].lower() for row in glosses if "given name" in row["gloss"])
        return sorted(filter(str.isalpha, names))

    def name_parts(self, kind: str) -> dict[str, Thing]:
        """rigour's groups of one kind, such as "legal_form", by their ids."""
        by_id = defaultdict(list)
        for row in self.table("rigour-name-parts", kind=kind):
            by_id[row["id"]].append(row["name"])
        return by_id

    def abbreviations(self, lang: str, *kinds: str) -> list[Thing]:
        """libpostal's words of these kinds, each followed by its abbreviations."""
        by_word: dict[str, list[str]] = {}
        for row in self.table("libpostal-abbreviations", lang=lang):
            if row["kind"] in kinds:
                by_word.setdefault(row["canonical"], [row["canonical"]]).append(row["variant"])
        return [list(dict.fromkeys(thing)) for thing in by_word.values()]

    def variants(self, *relations: str) -> list[Thing]:
        """Wiktionary's words, each followed by those that have one of these relations to it."""
        by_word: dict[str, list[str]] = {}
        for row in self.table("wiktionary-en-variants"):
            if row["relation"] in relations:
                by_word.setdefault(row["target"], [row["target"]]).append(row["term"])
        return self._allowed(by_word.values())

    def table(self, name: str, **wanted: str) -> list[dict[str, str]]:
        """The rows of a file of `knowledge` that have the wanted values."""
        rows = read_table(self.data, f"knowledge/{name}")
        return [row for row in rows if wanted.items() <= row.items()]

    def _allowed(self, things: Iterable[Thing]) -> list[Thing]:
        kept = (self.scored.without_pairs(list(dict.fromkeys(thing))) for thing in things)
        return [thing for thing in kept if thing]
