"""Writing a list of terms as a JSONL file of patterns for spaCy's EntityRuler."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from gensim_eco.store.atomic import replacing

from .languages import TURKIC_LANGUAGES, blank_pipeline

if TYPE_CHECKING:
    from spacy.language import Language


def write_patterns(path: Path, terms: Mapping[str, str | None], label: str, lang: str) -> int:
    """Write patterns that match each term in any case, and return the number of terms.

    `terms` gives each a sentence that holds it, if one is known. A pattern's id is its term.
    """
    nlp = blank_pipeline(lang)
    # Of two terms that are split alike, the first gets the pattern.
    term_by_tokens: dict[tuple[str, ...], str] = {}
    for term, example in terms.items():
        for tokens in _tokenizations(nlp, term, example or ""):
            if tokens:
                term_by_tokens.setdefault(tokens, term)
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        for tokens, term in term_by_tokens.items():
            record = {"label": label, "pattern": [{"LOWER": token} for token in tokens], "id": term}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    return len(set(term_by_tokens.values()))


def _tokenizations(nlp: Language, term: str, example: str) -> Iterator[tuple[str, ...]]:
    """The lower-case tokens of each way in which a text may write the term.

    spaCy splits "u.s." and "U.S." differently, and keeps the full stop on "vitamin C.".
    """
    as_in_example = re.findall(re.escape(term), example, re.IGNORECASE)
    for form in dict.fromkeys([term, term.replace("_", " "), *as_in_example]):
        for cased in _casings(form, nlp.lang):
            for ending in ("", "."):
                doc = nlp.make_doc(cased + ending)
                tokens = [token for token in doc if token.idx < len(cased) and not token.is_space]
                yield tuple(token.lower_ for token in tokens)


def _casings(text: str, lang: str | None) -> list[str]:
    """The text as it is, in lower case, as a title and in upper case."""

    def upper(part: str) -> str:
        if lang in TURKIC_LANGUAGES:
            part = part.replace("i", "İ")
        return part.upper()

    title = re.sub(r"\b\w", lambda first_letter: upper(first_letter[0]), text)
    return [text, text.lower(), title, upper(text)]
