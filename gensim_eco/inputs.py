"""The one check that what is passed as phrases is that, and not a table, a vector or bytes."""

import os
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

_KEYS_TO_SEE = 1000  # to tell which kinds of token a vocabulary has


def many(phrases: Any, argument: str, single: str = "") -> Iterable[Any]:
    """The phrases, ready for a loop. Refuses what would give other things in one.

    `argument` is their name in errors. `single` is the method that takes one phrase, if any.
    """
    kind = type(phrases).__name__
    if isinstance(phrases, str | bytes):
        problem = "one string. Give a list of phrases"
        if single:
            problem += f", or call {single}"
    elif isinstance(phrases, os.PathLike):
        problem = "a path. Read the file, and give a list of its lines"
    elif isinstance(phrases, Mapping):
        # With counts or weights as its values, the phrases can only be its keys.
        if not any(isinstance(value, str) for value in phrases.values()):
            return phrases.keys()
        problem = f"a {kind}. Give its keys() or its values()"
    elif _is_table(phrases):
        problem = f"a whole table ({kind}). Give one column, such as table['text']"
    elif not isinstance(phrases, Iterable):
        problem = f"a {kind}. Give a list of phrases"
    elif hasattr(phrases, "to_pylist"):  # a loop over an Arrow column gives Arrow's own scalars
        return phrases.to_pylist()
    else:
        return phrases
    raise TypeError(f"`{argument}` is {problem}.")


def checked_phrase(phrase: Any, keys: Collection[Any] | None) -> str | list[Any]:
    """A string, or a list of tokens that a vocabulary with these keys could hold."""
    if isinstance(phrase, str):
        return phrase
    return [checked_token(token, keys or ()) for token in token_list(phrase)]


def token_list(phrase: Any) -> list[Any]:
    """The items of a phrase that is not a string."""
    is_other = isinstance(phrase, bytes | bytearray | Mapping | set | frozenset)
    if is_other or _is_table(phrase) or not isinstance(phrase, Iterable):
        raise TypeError(
            f"{phrase!r:.40} is not a phrase. A phrase is a string or a list of tokens, not "
            f"{type(phrase).__name__}. Convert it, or leave it out if it is a missing value."
        )
    return list(phrase)


def checked_token(token: Any, keys: Collection[Any]) -> Any:
    """A plain string, or else a token of the keys' own kind: gensim's may be integers."""
    text = getattr(token, "text", token)  # a spaCy Token has one
    if isinstance(text, str):
        return _plain(text)
    kind = Integral if isinstance(token, Integral) else type(token)
    if any(isinstance(key, kind) for key in islice(keys, _KEYS_TO_SEE)):
        return token
    if isinstance(token, Integral | bytes) and token in keys:
        return token
    if isinstance(token, bytes):
        cure = "Decode it"
    else:
        cure = "Give text, and not a vector, a count or a missing value"
    raise TypeError(
        f"This is not a phrase: it holds {token!r:.40} ({type(token).__name__}). {cure}."
    )


def text_of(value: Any, argument: str) -> str:
    """A cell of a column as text. A missing value is empty, and a number is spelt out."""
    if isinstance(value, str):
        return _plain(value)
    # pandas' own markers can't even be compared.
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value is np.ma.masked:
        return ""
    if isinstance(value, Real):
        is_nan = value != value
        return "" if is_nan else str(value)
    text = getattr(value, "text", None)  # of a Doc, a Span or a Token
    if isinstance(text, str):
        return text
    raise TypeError(
        f"`{argument}` holds a {type(value).__name__} ({value!r:.40}). Give one string for each."
    )


def _plain(text: str) -> str:
    """The characters of a subclass of str, such as NumPy's or an enum's, as a str itself."""
    return str.__str__(text)


def _is_table(value: Any) -> bool:
    return hasattr(type(value), "columns")  # of pandas, polars or Arrow
