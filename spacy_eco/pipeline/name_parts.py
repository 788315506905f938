"""The words that belong to a name although they are no nouns: "Boeing 737", "Bank of England"."""

import re
from collections import Counter
from itertools import pairwise

from spacy.tokens import Doc, Token

from .full_stops import ends_sentence, takes_a_letter
from .word_sets import word_set

NOUN_TAGS = ("NOUN", "PROPN")

_NUMBER = re.compile(r"\d{1,4}(?:\.\d+)*")
_LETTER_OR_NUMERAL = re.compile(r"(?:[A-Z]|[IVX]{2,5})\.?")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")


# A number after one of these is a date, or points to a place in the text.
_NO_NAMES = word_set(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec "
    "monday tuesday wednesday thursday friday saturday sunday "
    "figure fig table page chapter equation eq"
)
_AFTER_AN_AMOUNT = word_set(
    "% percent per million billion thousand hundred times years months weeks days hours minutes "
    "inches feet miles meters metres km kg mg pounds tons dollars points people"
)
_JOINTS = word_set("of & de del della da di du van von der den bin al")
_JOINTS_IN_ENTITIES = _JOINTS | word_set("and for on the 's ’s")
_NAME_LABELS = word_set("PERSON PER ORG GPE LOC FAC PRODUCT EVENT WORK_OF_ART LAW")
# Stop words that are often part of a name: "Theresa May", "First Solar", "Formula One".
_NAME_WORDS = word_set("may will first third one two three four five six next top front side")
_ACRONYMS = word_set("US IT WHO")


class NameParts:
    """Reads one Doc's names by their capitals, and by tags and entities where it has them."""

    def __init__(self, doc: Doc) -> None:
        self._doc = doc
        words = [token.lower_.removesuffix(".") for token in doc]
        self._pairs = list(pairwise(["", *words]))  # each word with the one before it
        self._pair_counts = Counter(self._pairs)

    def is_label(self, token: Token) -> bool:
        """Whether it is a number or a letter that tells what comes before it from others."""
        is_number = _NUMBER.fullmatch(token.text) is not None
        if token.i == 0 or not (is_number or _LETTER_OR_NUMERAL.fullmatch(token.text)):
            return False
        before = token.nbor(-1)
        if not _may_take_a_label(before):
            return False
        if is_number:
            return not token.is_sent_start and self._is_number_of_a_name(token, before)
        is_one_letter = len(token.text.removesuffix(".")) == 1
        if is_one_letter and before.is_lower and not takes_a_letter(before.text):
            return False  # a variable, as in "the graph G"
        if token.text in ("A", "I"):  # "the book I read"
            return token.pos_ not in ("DET", "PRON") if token.pos else self._is_sure_letter(token)
        return True

    def is_name_word(self, token: Token) -> bool:
        """Whether its capitals make it part of a name, even if it is a stop word or a verb."""
        if token.text in _ACRONYMS:
            return not any(other.is_upper for other in self._neighbours(token))  # or all shout
        if not token.is_title or _starts_sentence(token):
            return False
        if token.lower_ in _NAME_WORDS:
            return any(_is_capitalized(other) for other in self._neighbours(token))
        return token.ent_type_ in _NAME_LABELS and token.ent_iob_ == "I" and not token.is_stop

    def joints(self, token: Token) -> int:
        """How many small words from this one on join two parts of a name, as "of the" may."""
        doc = self._doc
        if token.text not in _JOINTS_IN_ENTITIES or token.i == 0:
            return 0
        end = token.i + 1
        if end < len(doc) and doc[end].text in ("the", "der", "den", "la"):
            end += 1
        before = token.nbor(-1)
        if end == len(doc) or not _is_capitalized(before) or not _is_capitalized(doc[end]):
            return 0

        inner = doc[token.i : end + 1]
        if any(other.is_sent_start for other in inner):
            return 0
        if all(other.ent_iob_ == "I" and other.ent_type_ in _NAME_LABELS for other in inner):
            return end - token.i
        # A sentence's first word has a capital in any case: "Sales of Boeing jets".
        is_repeated = self._pair_counts[self._pairs[token.i]] > 1 and before.pos_ != "NOUN"
        is_in_a_name = token.text != "of" or not _starts_sentence(before) or is_repeated
        is_known_apart = before.ent_iob_ in ("B", "I") and doc[end].ent_iob_ == "B"
        if token.text in _JOINTS and is_in_a_name and not is_known_apart:
            return end - token.i
        return 0

    def _is_number_of_a_name(self, number: Token, before: Token) -> bool:
        after = self._doc[number.i + 1 : number.i + 2]
        if after.text.lower() in _AFTER_AN_AMOUNT:
            return False
        if after.text in ("-", "/", ":") and not number.whitespace_:
            return False
        if self._pair_counts[self._pairs[number.i]] > 1:
            return before.pos_ in NOUN_TAGS or not before.is_lower
        if _YEAR.fullmatch(number.text) and number.head != before:
            return False

        # "sold Ryanair 20 planes", but "Boeing 737 jets"
        counts_the_next = number.dep_ == "nummod" and number.head.i > number.i
        if counts_the_next and before.head.i < before.i:
            return False
        if before.is_lower:
            return before.pos_ in NOUN_TAGS and number.dep_ == "nummod" and number.head == before
        if not _starts_sentence(before):
            return True
        return before.pos_ in NOUN_TAGS if before.pos else not before.text.endswith("ly")

    def _is_sure_letter(self, token: Token) -> bool:
        """Whether an untagged "A" or "I" is a letter, and no word of a heading or a clause."""
        if token.text == "A":
            return token.nbor(-1).is_lower or not self._neighbours(token)[-1].is_title
        return _is_capitalized(token.nbor(-1)) and not _starts_sentence(token.nbor(-1))

    def _neighbours(self, token: Token) -> list[Token]:
        places = (token.i - 1, token.i + 1)
        return [self._doc[place] for place in places if 0 <= place < len(self._doc)]


def is_joint(word: str) -> bool:
    """Whether it is a small word that may join two parts of a name."""
    return word in _JOINTS_IN_ENTITIES


def is_number_or_letter(word: str) -> bool:
    """Whether it has the shape of a label."""
    return bool(_NUMBER.fullmatch(word) or _LETTER_OR_NUMERAL.fullmatch(word))


def _may_take_a_label(token: Token) -> bool:
    if token.is_stop or not token.text[0].isalpha() or not token.whitespace_:
        return False
    if token.lower_.removesuffix(".") in _NO_NAMES or ends_sentence(token):
        return False
    return not token.pos or token.pos_ in NOUN_TAGS or not token.is_lower


def _is_capitalized(token: Token) -> bool:
    """Whether it has a capital and may be a name's word."""
    is_date = token.lower_.removesuffix(".") in _NO_NAMES
    return token.text[0].isupper() and not token.is_stop and not is_date


def _starts_sentence(token: Token) -> bool:
    if token.i == 0 or token.is_sent_start:
        return True
    before = token.nbor(-1)
    return before.text in (".", "!", "?", ":", '"', "“") or "\n" in before.text
