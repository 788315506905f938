"""Whether some letters can abbreviate some folded words."""

from collections.abc import Sequence

from gensim_eco.teaching.abbreviations import words_spanned

_WORDS_FOR_EACH_SKIPPED = 4  # as "AIDS" and "NASA" show, a long form may give no letter of a word


def initials_of(words: Sequence[str], small_words: set[str]) -> set[str]:
    """The first letters of all the words, and of all but the small ones."""
    main_words = [word for word in words if word not in small_words]
    return {"".join(word[0] for word in some) for some in (words, main_words)}


def spells_out(letters: str, words: Sequence[str], small_words: set[str]) -> bool:
    """Whether the words start with the first letter and hold the others in order.

    Most of them must give their initial, or "MA" would be Massachusetts General Hospital.
    """
    if not words or not words_spanned(letters, ["".join(words)]):
        return False
    main_words = [word for word in words if word not in small_words]
    skipped = [word for word in main_words if word[0] not in letters]
    return len(skipped) <= max(len(main_words) // _WORDS_FOR_EACH_SKIPPED, 1)
