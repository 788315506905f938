"""The one check that what is passed as many phrases is that, and not a table or a string."""

import os
from collections.abc import Container, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np


def many(phrases: Any, argument: str) -> Iterable[Any]:
    """The phrases as they are. Refuses what would give other things than phrases in a loop."""
    kind = type(phrases).__name__
    if isinstance(phrases, str | bytes):
        problem = "one string. Give a list, such as [text]"
    elif isinstance(phrases, os.PathLike):
        problem = "a path. Read the file, and give a list of its lines"
    elif isinstance(phrases, Mapping):
        problem = f"a {kind}. Give its keys() or its values()"
    elif hasattr(type(phrases), "columns"):
        problem = f"a whole table ({kind}). Give one column, such as table['text']"
    elif not isinstance(phrases, Iterable):
        problem = f"a {kind}. Give a list of phrases"
    else:
        return phrases
    raise TypeError(f"`{argument}` is {problem}.")


def checked_phrase(given: Any, keys: Container[Any] | None) -> str | list[Any]:
    """A string, or a list of tokens. A vector or a (phrase, count) pair must not pass for one."""
    if isinstance(given, str):
        return given
    if isinstance(given, Iterable) and not isinstance(given, bytes | Mapping | set):
        tokens: list[Any] = [getattr(token, "text", token) for token in given]
        keys = keys or ()  # gensim's keys may be integers
        if all(isinstance(t, str) or (isinstance(t, Integral) and t in keys) for t in tokens):
            return tokens
    raise TypeError(
        f"{given!r:.60} is not a phrase. Give a string, a list of tokens or a spaCy Span; "
        "to index a phrase with its count, give `Phrase(text, count)`."
    )


def text_of(value: Any, argument: str) -> str:
    """A cell of a column as text. A missing value is empty, and a number is spelt out."""
    if isinstance(value, str):
        return str.__str__(value)
    # pandas' own markers can't even be compared.
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value is np.ma.masked:
        return ""
    if isinstance(value, Real):
        return str(value) if value == value else ""
    if isinstance(text := getattr(value, "text", None), str):  # a Doc, a Span or a Token
        return text
    raise TypeError(
        f"`{argument}` holds a {type(value).__name__} ({value!r:.40}). Give one string for each."
    )
