"""A language's code, its lower case and its tokenizer.

spaCy takes seconds to import where PyTorch is installed, so only a tokenizer imports it.
"""

from __future__ import annotations

import functools
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gensim_eco.text_rules import lower_case

if TYPE_CHECKING:
    from spacy.language import Language

TURKIC_LANGUAGES = ("tr", "az")  # in which I and i are different letters
# spaCy keeps every word that it meets, so a tokenizer is replaced when it has met this many.
_MAX_WORDS_REMEMBERED = 300_000


def lowered(text: str, lang: str) -> str:
    """The text in lower case, by the rules of its language."""
    return lower_case(text, turkic=lang in TURKIC_LANGUAGES)


def blank_pipeline(lang: str) -> Language:
    """spaCy's tokenizer and word lists for a language, shared within the process."""
    if len(_cached_pipeline(lang).vocab) > _MAX_WORDS_REMEMBERED:
        _cached_pipeline.cache_clear()
    return _cached_pipeline(lang)


def language_code(lang: str) -> str:
    """The code that spaCy's pipelines have for a language, which it also accepts as "eng"."""
    if lang in _built_in_codes():
        return lang
    return blank_pipeline(lang).lang or lang


def _built_in_codes() -> set[str]:
    """The languages that come with spaCy. Each is a package under `spacy.lang`."""
    spec = find_spec("spacy")
    if spec is None or spec.origin is None:
        return set()
    packages = Path(spec.origin).parent.glob("lang/*/__init__.py")
    return {package.parent.name for package in packages}


@functools.cache
def _cached_pipeline(lang: str) -> Language:
    import spacy

    try:
        spacy.util.get_lang_class(lang)
    except (ImportError, AttributeError):  # the second: a module of spacy.lang that is no language
        raise ValueError(
            f"spaCy has no language {lang!r}. Give `lang` a code such as en or de, "
            "or xx for any language that is written with spaces."
        ) from None
    nlp = spacy.blank(lang)
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = _MAX_WORDS_REMEMBERED
    return nlp
