"""Reading the sources as groups of texts that mean the same, in any of the nine languages."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gensim_eco.evaluation.languages import LANGUAGES as FOREIGN

from ..data import read_table
from ..leaks import Leaks

ENGLISH = "en"
LANGUAGES = (ENGLISH, *FOREIGN)

_ASIDE = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
_STRESS_MARK = "\u0301"  # as Russian dictionaries have it
# Such a gloss names another foreign word, and translates nothing.
_POINTS_ELSEWHERE = re.compile(
    r"\b(gerund|form|plural|singular|spelling|variant|participle|abbreviation|contraction"
    r"|initialism|acronym|compound|feminine|diminutive|superlative) of\b",
    re.IGNORECASE,
)
_LONGEST_TRANSLATION = 4  # words. A longer gloss is a description, and is not split at its commas


class Text(NamedTuple):
    """A word, a phrase or a sentence, as `plain` writes it."""

    lang: str
    text: str


Group = list[Text]


def plain(text: str) -> str:
    """The text as wordfreq lists its words: case-folded, with composed accents."""
    text = unicodedata.normalize("NFC", text).replace(_STRESS_MARK, "").replace("’", "'")
    return " ".join(text.casefold().split())


def read_groups(data: Path, leaks: Leaks) -> dict[str, list[Group]]:
    """The groups of each source, without the texts that a benchmark pairs."""
    sources = {
        "translations": _translations(data, "wiktionary-translations"),
        "glosses in English": _glosses_in_english(data),
        "cross translations": _cross_translations(data),
        "wordnets": _wordnets(data),
        "products": _by_id(read_table(data, "knowledge/shopify-taxonomy"), "id", "name"),
        "places": _by_id(_of_kinds(data, "osm-places", "name", "alias"), "id", "text"),
        "names": _by_id(_of_kinds(data, "cldr-names", "name"), "id", "text"),
        "diseases": _by_id(_of_kinds(data, "disease-ontology", "name", "exact"), "id", "text"),
        "sentences": _translations(data, "tatoeba"),
    }
    return {name: list(_cleaned(groups, leaks)) for name, groups in sources.items()}


def read_definitions(data: Path, leaks: Leaks) -> list[Group]:
    """Words, each with a definition in its own language."""
    rows = read_table(data, "knowledge/wiktionary-foreign-glosses")
    pairs = ([Text(row["lang"], row["term"]), Text(row["lang"], row["gloss"])] for row in rows)
    return list(_cleaned(pairs, leaks))


def _cleaned(groups: Iterable[Group], leaks: Leaks) -> Iterator[Group]:
    for group in groups:
        texts = [Text(lang, plain(text)) for lang, text in group if lang in LANGUAGES]
        allowed = set(leaks.without_paired([text for _, text in texts]))
        kept = list(dict.fromkeys(text for text in texts if text.text and text.text in allowed))
        if len(kept) > 1 and any(lang != ENGLISH for lang, _ in kept):
            yield kept


def _translations(data: Path, name: str) -> Iterator[Group]:
    for row in read_table(data, f"knowledge/{name}"):
        yield [Text(ENGLISH, row["en"]), Text(row["lang"], _ASIDE.sub("", row["translation"]))]


def _glosses_in_english(data: Path) -> Iterator[Group]:
    for row in read_table(data, "knowledge/wiktionary-foreign-to-en"):
        gloss = _ASIDE.sub("", row["english"])
        if _POINTS_ELSEWHERE.search(gloss):
            continue
        translations = re.split("[,;]", gloss)
        if any(len(text.split()) > _LONGEST_TRANSLATION for text in translations):
            translations = [gloss]
        for text in translations:
            yield [Text(ENGLISH, text.strip().removeprefix("to ")), Text(row["lang"], row["term"])]


def _cross_translations(data: Path) -> Iterator[Group]:
    for row in read_table(data, "knowledge/wiktionary-cross-translations"):
        translation = _ASIDE.sub("", row["translation"])
        yield [Text(row["lang"], row["term"]), Text(row["to_lang"], translation)]


def _wordnets(data: Path) -> Iterable[Group]:
    # The Polish wordnet asks that its notice be kept with any copy, and this copy came without.
    rows = [row for row in read_table(data, "knowledge/omw-lemmas") if row["lang"] != "pl"]
    return _by_id(rows, "synset", "lemma")


def _of_kinds(data: Path, name: str, *kinds: str) -> list[dict[str, str]]:
    return [row for row in read_table(data, f"knowledge/{name}") if row["kind"] in kinds]


def _by_id(rows: list[dict[str, str]], id_column: str, text_column: str) -> Iterable[Group]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[id_column]].append(Text(row["lang"], row[text_column]))
    return groups.values()
