"""The licence file of the multilingual model, and the record in its manifest of its sources."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from gensim_eco.evaluation.languages import LANGUAGES
from gensim_eco.named_models import BUNDLED

from .. import sources

# Copies of the model find its licence file by this line, so no other model may have the same.
LINE = "CC BY-SA 4.0, from the contributors to Wiktionary, Tatoeba and Wikipedia, and others"
OPENING = """\
These vectors are shared under the Creative Commons Attribution-ShareAlike 4.0 licence:
https://creativecommons.org/licenses/by-sa/4.0/

The model holds words and expressions of nine languages, their counts and their vectors, and hashes
of further words. spacy-eco made them from its English model, whose licence file follows below, and
from these sources. `make models` in its repository rebuilds them.
"""


def about(english_model: str) -> dict[str, Any]:
    """The model's `meta`, given the fingerprint of `en`."""
    built_from = {
        "recipe": "recipes/xx",
        "files": sources.checksums(sources.data_of("xx")),
        "packages": sources.versions(sources.packages_of("xx")),
        "teachers": {"en": english_model, **sources.versions(sources.listed("encoders"))},
    }
    return {
        "lang": "xx",
        "languages": ["en", *LANGUAGES],
        "license": LINE,
        "built_from": built_from,
    }


def licence_text() -> str:
    """Every source's credit, and the notices that their licences ask for."""
    learned_from = [*sources.data_of("xx"), *sources.packages_of("xx")]
    paragraphs = [
        OPENING.strip(),
        "\n".join(source.credit() for source in learned_from),
        "Its second teacher was:",
        "\n".join(teacher.credit() for teacher in sources.listed("encoders")),
        Path(__file__).with_name("notices.txt").read_text("utf-8").strip(),
        "The licence file of the English model, which has the MIT and ISC licences in full:",
        (BUNDLED / "en" / "LICENSE.txt").read_text("utf-8"),
    ]
    return "\n\n".join(paragraphs)
