"""The base forms by which a term is found in "hot dogs" and in "lost her temper"."""

from __future__ import annotations

from collections.abc import Collection

import lemminflect

from .dictionaries import Dictionaries

# Dictionaries write "someone" and "oneself" where a text has a pronoun.
ANYONE = "someone"
PRONOUNS = {
    ANYONE: "me you him her us them my your his its our their somebody",
    "oneself": "myself yourself himself herself itself ourselves yourselves themselves",
}
POSSESSORS = ("one", "someone", "somebody")
PLURAL_ENDINGS = {"ies": "y", "s": "", "es": ""}


def base_forms(dictionaries: Dictionaries, words: Collection[str]) -> dict[str, str]:
    """The base of each of the words that is a plural or a form of a verb."""
    nouns = {
        sense.term.lower() for sense in dictionaries.senses if sense.part_of_speech in ("n", "noun")
    }
    bases = {}
    for word in filter(str.isalpha, words):
        lemmas = lemminflect.getAllLemmas(word)
        candidates = [*lemmas.get("NOUN", ())[:1], *lemmas.get("VERB", ())]
        if not lemmas:
            candidates = [singular for singular in _singulars(word) if singular in nouns]
        for base in candidates:
            if base != word and base in words:
                bases[word] = base
                break
    return bases


def pronoun_bases() -> dict[str, str]:
    """Each pronoun, with the word that stands for it in a dictionary."""
    return {word: base for base, words in PRONOUNS.items() for word in words.split()}


def with_any_possessor(tokens: list[str]) -> list[str]:
    """A term in which "one's" is a single word, for "my" or "her" to match."""
    result: list[str] = []
    for token in tokens:
        if token == "'s" and result and result[-1] in POSSESSORS:
            result[-1] = ANYONE
        else:
            result.append(ANYONE if token == "somebody" else token)
    return result


def _singulars(word: str) -> list[str]:
    if len(word) < 4 or word.endswith("ss"):
        return []
    endings = (ending for ending in PLURAL_ENDINGS if word.endswith(ending))
    return [word.removesuffix(ending) + PLURAL_ENDINGS[ending] for ending in endings]
