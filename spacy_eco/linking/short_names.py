"""What a text calls "Python (computer programming)" and "Apple Inc." for short."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gensim_eco.matching.lexicon import Lexicon
from gensim_eco.matching.words import value_of

from .initials import spells_out
from .wording import Wording, letters_of, words_of

_QUALIFIER = re.compile(r"\s+[(\[]([^()\[\]]+)[)\]](?=\s|,|$)")  # not the bracket of "poly(A)"
_YEAR = re.compile(r"1[6-9]\d\d|20\d\d")
_CHUNK = re.compile(r"[^\s,]+")
_AROUND_A_COMPANY = re.compile(r"^The\s+|\.com$")  # "The Boeing Company", "Amazon.com, Inc."
_LONGEST_ACRONYM = 10  # characters
_LONGEST_LEGAL_FORM = 8  # words


class ShortName(NamedTuple):
    """A shorter way to write a name, and what that leaves out.

    Attributes:
        qualifier: what stood in brackets to tell the name from its namesakes, if anything.
        is_company: whether a legal form was dropped.
    """

    text: str
    qualifier: str = ""
    is_company: bool = False


def short_names(
    name: str, words: list[str], wording: Wording, lexicon: Lexicon
) -> Iterator[ShortName]:
    """The name without brackets, that without a legal form, and an acronym in its brackets."""
    bare = name.strip()
    qualifier = ""
    qualifiers = _QUALIFIER.findall(bare)
    if qualifiers:
        if any(_is_part_of_the_name(inside) for inside in qualifiers):
            return
        bare = _QUALIFIER.sub("", bare)
        words = words_of(bare)
        qualifier = " ".join(qualifiers)
        if _abbreviates(qualifier, bare, wording) or _abbreviates(bare, qualifier, wording):
            yield ShortName(qualifier)
            qualifier = ""
        yield ShortName(bare, qualifier)

    core = _without_legal_form(bare, words, lexicon)
    if core != bare and words_of(core)[-1] not in wording.small_words:
        for text in dict.fromkeys([core, _AROUND_A_COMPANY.sub("", core)]):
            yield ShortName(text, qualifier, is_company=True)


def _is_part_of_the_name(inside: str) -> bool:
    """Whether a bracket holds a number or a negation, as "(type 1)" does. "(1997 film)" doesn't."""
    return any(value_of(word) and not _YEAR.fullmatch(word) for word in words_of(inside))


def _abbreviates(short: str, long: str, wording: Wording) -> bool:
    is_acronym = len(short) <= _LONGEST_ACRONYM and short[1:] != short[1:].lower()
    if not is_acronym or " " in short or not letters_of(short):
        return False
    return spells_out(letters_of(short), words_of(long), wording.small_words)


def _without_legal_form(name: str, words: list[str], lexicon: Lexicon) -> str:
    """The name's own text without its legal form. An "insurance company" has none."""
    kept = lexicon.without_legal_form(words)
    if len(kept) == len(words):
        return name

    chunks = list(_CHUNK.finditer(name))
    for first in chunks[:_LONGEST_LEGAL_FORM]:
        for last in reversed(chunks[-_LONGEST_LEGAL_FORM:]):
            core = name[first.start() : last.end()]
            if words_of(core) != kept:
                continue
            is_proper_name = not name.islower()
            form = name[: first.start()] + name[last.end() :]
            is_described = form.islower() and all(map(lexicon.is_ordinary, words_of(form)))
            return core if is_proper_name and not is_described else name
    return name
