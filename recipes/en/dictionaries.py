"""What the dictionaries and lists of the data folder say about English, in a few plain shapes."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..data import is_latin, read_lines, read_table

PROSE = ("medical-text/medquad", "other-text/dialogue", "other-text/movie-reviews")
SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z-])")
# Wiktionary starts a definition with labels such as "(informal)", and may end it with an example.
LABELS = re.compile(r"^(\([^)]*\)\s*)+")
AFTER_FIRST_SENTENCE = re.compile(r"(?<=[a-z)])\.(\s+[A-Z].*)?$")
# Such a definition is about the word, and not about what it means.
POINTER = re.compile(
    r"^(an? )?(\w+ )?(form|spelling|plural|participle|synonym|misspelling|abbreviation|initialism"
    r"|acronym|clipping|ellipsis|short) (of|for) ",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Synset:
    """WordNet's entry for one meaning. `category` is its lexicographer file, as "noun.food"."""

    id: str
    category: str
    members: list[str]
    definition: str
    hypernyms: list[str]


@dataclass(frozen=True)
class Sense:
    """One of Wiktionary's meanings of a word or an expression."""

    term: str
    part_of_speech: str
    definition: str


class Dictionaries:
    """Each property reads its files when it is first used."""

    def __init__(self, data: Path) -> None:
        self.data = data

    @cached_property
    def synsets(self) -> dict[str, Synset]:
        """Open English WordNet, by id."""
        synsets = {}
        for row in read_table(self.data, "lexicons/wordnet-synsets"):
            members = row["members"].split("|")
            hypernyms = [key for key in row["hypernyms"].split("|") if key]
            synset = Synset(row["id"], row["lexfile"], members, row["definition"], hypernyms)
            synsets[synset.id] = synset
        return synsets

    @cached_property
    def senses(self) -> list[Sense]:
        """Wiktionary's definitions, glosses and idioms."""
        files = {"definitions": "definition", "glosses": "gloss", "idioms": "definition"}
        senses = []
        for name, column in files.items():
            for row in self._knowledge(f"wiktionary-en-{name}"):
                definition = _plain_definition(row[column])
                if definition and is_latin(row["term"]):
                    senses.append(Sense(row["term"], row.get("pos", "idiom"), definition))
        return senses

    @cached_property
    def synonyms(self) -> list[tuple[str, str]]:
        """Wiktionary's synonyms, other spellings and abbreviations."""
        linked = self._knowledge("wiktionary-en-synonyms")
        variants = self._knowledge("wiktionary-en-variants")
        pairs = [(row["term"], row["synonym"]) for row in linked]
        return pairs + [(row["term"], row["target"]) for row in variants]

    @cached_property
    def translated_alike(self) -> list[list[str]]:
        """Groups of English terms that Wiktionary gives one translation in some language."""
        terms = defaultdict(list)
        for row in self._knowledge("wiktionary-translations"):
            terms[row["lang"], row["translation"]].append(row["en"])
        return list(terms.values())

    @cached_property
    def occupations(self) -> list[list[str]]:
        """The job titles of each of O*NET's occupations."""
        rows = self._knowledge("onet-job-titles")
        return _grouped([row for row in rows if row["kind"] != "description"], "text")

    @cached_property
    def diseases(self) -> list[list[str]]:
        """The names of each disease of the Disease Ontology."""
        rows = self._english("disease-ontology")
        return _grouped([row for row in rows if row["kind"] in ("name", "exact")], "text")

    @cached_property
    def places(self) -> list[list[str]]:
        """The names of each kind of shop or place in OpenStreetMap."""
        rows = self._english("osm-places")
        return _grouped([row for row in rows if row["kind"] != "search_term"], "text")

    @cached_property
    def organisations(self) -> list[list[str]]:
        """Each organisation's name in ROR, and then its aliases that are not marked as foreign."""
        names = defaultdict(list)
        for row in read_table(self.data, "lexicons/ror-aliases"):
            names[row["id"]].append(row["name"])
            if row["kind"] == "alias" and row["lang"] in ("", "en"):
                names[row["id"]].append(row["other"])
        groups = (list(filter(is_latin, dict.fromkeys(group))) for group in names.values())
        return [group for group in groups if group]

    @cached_property
    def tools(self) -> list[tuple[str, str]]:
        """O*NET's tools and software, each with its category."""
        return [(row["name"], row["category"]) for row in self._knowledge("onet-tools")]

    @cached_property
    def products(self) -> list[str]:
        """Shopify's categories of products, their attributes and the attributes' values."""
        return [row["name"] for row in self._english("shopify-taxonomy")]

    @cached_property
    def titles(self) -> dict[str, int]:
        """Wikipedia's titles, each with the number of smaller editions that have its page."""
        rows = self._knowledge("wikipedia-titles")
        return {row["title"]: int(row["editions"]) for row in rows if is_latin(row["title"])}

    @cached_property
    def questions(self) -> list[str]:
        """Questions and commands, as people put them to a machine."""
        return [row["text"] for row in self._knowledge("questions-and-commands")]

    @cached_property
    def inferences(self) -> list[tuple[str, str, str]]:
        """SNLI's premises, each with a hypothesis and how the two are related."""
        rows = self._knowledge("snli-dev-test")
        return [(row["premise"], row["hypothesis"], row["label"]) for row in rows]

    @cached_property
    def paraphrases(self) -> list[tuple[str, str]]:
        """Tatoeba's sentences that share a translation."""
        return [(row["a"], row["b"]) for row in self._knowledge("tatoeba-en-paraphrases")]

    def sentences(self, name: str) -> list[str]:
        """The sentences of one of the files in `PROSE`."""
        lines = read_lines(self.data / f"{name}.txt.xz")
        return [sentence for line in lines for sentence in SENTENCE_END.split(line)]

    def _knowledge(self, name: str) -> list[dict[str, str]]:
        return read_table(self.data, f"knowledge/{name}")

    def _english(self, name: str) -> list[dict[str, str]]:
        return [row for row in self._knowledge(name) if row["lang"] == "en"]


def _plain_definition(text: str) -> str:
    """What a definition says of the meaning: "hot dog" for "(US) Synonym of hot dog."."""
    text = AFTER_FIRST_SENTENCE.sub("", LABELS.sub("", text.strip()))
    return POINTER.sub("", text)


def _grouped(rows: list[dict[str, str]], column: str) -> list[list[str]]:
    texts_by_id = defaultdict(list)
    for row in rows:
        texts_by_id[row["id"]].append(row[column])
    return list(texts_by_id.values())
