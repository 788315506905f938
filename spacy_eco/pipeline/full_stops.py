"""Whether the dot of a token such as "D." or "U.S." ends a sentence too.

A tokenizer leaves such a dot on its word, and a parser then often misses the sentence's end.
"""

from spacy.tokens import Token

from .word_sets import word_set

# They stand before a name, and so end no sentence.
_TITLES = word_set("adm capt col dr ft gen gov lt maj messrs mr mrs ms mt prof rep rev sen sgt st")
_LEGAL_FORMS = frozenset(["co", "corp", "inc", "ltd"])
# A letter after one of these is no initial.
_LETTERED = word_set(
    "appendix category class exhibit factor gen generation grade group hemophilia hepatitis "
    "influenza model option phase plan protein schedule series type vitamin"
)
_MEDICAL = ("in", "ine", "ase", "itis", "emia", "coccus", "virus")  # endings
_LONGEST_PLAIN_WORD = 7  # letters, as in "contain" and "release"
_BEFORE_A_PLACE = frozenset(["across", "in", "outside", "throughout", "within"])


def ends_sentence(token: Token) -> bool:
    """Whether it is a word with a dot, after which a new sentence may well start."""
    doc = token.doc
    if len(token) < 2 or not token.text.endswith("."):
        return False
    following = [other for other in doc[token.i + 1 : token.i + 3] if not other.is_space]
    if not following:
        return True
    after = following[0]
    word = token.lower_.removesuffix(".")
    if after.is_lower or after.is_punct or after.like_num or word in _TITLES:
        return False
    if after.lower_.removesuffix(".") in _LEGAL_FORMS:
        return False

    before = doc[max(token.i - 2, 0) : token.i].text.split()
    if len(word) == 1:
        may_go_on = not before or not takes_a_letter(before[-1])  # "John F. Kennedy"
    else:
        is_a_place = bool(before) and before[0].lower() in _BEFORE_A_PLACE  # "in the U.S."
        may_go_on = "." in word and (bool(after.pos) or not is_a_place)  # "U.S. Army"
    return not (may_go_on and _can_go_on_a_name(after))


def takes_a_letter(word: str) -> bool:
    """Whether a letter after this word is its label, as in "vitamin D" and "troponin T"."""
    is_medical = word.islower() and len(word) > _LONGEST_PLAIN_WORD and word.endswith(_MEDICAL)
    return is_medical or word.lower() in _LETTERED


def _can_go_on_a_name(token: Token) -> bool:
    if not token.pos:
        return not token.is_stop
    # Taggers take a sentence's first word for a name if they missed the start: "U.S. Regulators".
    return token.pos_ == "PROPN" and "Number=Plur" not in token.morph
