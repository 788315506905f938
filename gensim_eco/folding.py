"""Taking away what differs between the ways of typing one word.

The tokenizer, the matcher and the search for echoes cut text into words by rules of their own,
but they all compare letters through `fold`.
"""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters with a stroke, and the like, which Unicode does not take apart.
_UNADORNED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
# Curly quotes and typographic hyphens, as a keyboard has them.
TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "‐": "-", "‑": "-", "“": '"', "”": '"'})


def fold(text: str) -> str:
    """The text without case, accents, ligatures or wide letters: "Łódź" gives "lodz"."""
    # Taking a letter apart can bring out a capital, and folding its case can bring out an accent.
    caseless = unicodedata.normalize("NFKD", text).casefold()
    apart = unicodedata.normalize("NFKD", caseless)
    return _ACCENTS.sub("", apart).translate(_UNADORNED)


def is_invisible(letter: str) -> bool:
    """Whether it is a soft hyphen, a zero-width space, a direction mark or a variation selector."""
    return unicodedata.category(letter) == "Cf" or "\ufe00" <= letter <= "\ufe0f"
