"""Terms as patterns for spaCy's EntityRuler."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from spacy.language import Language

from gensim_eco.store.atomic import replacing

from .tokenizing import blank_pipeline


def write_patterns(path: Path, terms: Mapping[str, str | None], label: str, lang: str) -> int:
    """Write patterns that match each term in any case, and return the number of terms.

    `terms` gives each a sentence that holds it, if one is known. A pattern's id is its term.
    """
    nlp = blank_pipeline(lang)
    owners: dict[tuple[str, ...], str] = {}
    for term, example in terms.items():
        for tokens in filter(None, _tokenizations(nlp, term, example or "")):
            owners.setdefault(tokens, term)
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        for tokens, term in owners.items():
            record = {"label": label, "pattern": [{"LOWER": token} for token in tokens], "id": term}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    return len(set(owners.values()))


def _tokenizations(nlp: Language, term: str, example: str) -> Iterator[tuple[str, ...]]:
    """spaCy splits "u.s." and "U.S." differently, and keeps the full stop on "vitamin C."."""
    forms = [term, term.replace("_", " "), *re.findall(re.escape(term), example, re.IGNORECASE)]
    dotted = str.maketrans({"i": "İ"} if nlp.lang in ("tr", "az") else {})
    for form in dict.fromkeys(forms):
        title = re.sub(r"\b\w", lambda first: first[0].translate(dotted).upper(), form)
        for cased in (form, form.lower(), title, form.translate(dotted).upper()):
            for ending in ("", "."):
                tokens = (t for t in nlp.make_doc(cased + ending) if t.idx < len(cased))
                yield tuple(token.lower_ for token in tokens if not token.is_space)
