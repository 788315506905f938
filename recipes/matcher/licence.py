"""The licence file of the scorer, and the record in its manifest of what it came from."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from gensim_eco.named_models import BUNDLED

from .. import sources

LINE = "CC BY-SA 4.0, from the contributors to Wiktionary and WordNet, and others"
OPENING = """\
The scorer of spacy-eco's EcoMatcher is shared under the Creative Commons Attribution-ShareAlike 4.0
licence: https://creativecommons.org/licenses/by-sa/4.0/

It holds two networks, hashes of words and phrases, a list of legal forms and a list of irregular
plurals. spacy-eco made them from these sources. `make models` in its repository rebuilds them.
"""


def about(english_model: str) -> dict[str, Any]:
    """The scorer's `about`, given the fingerprint of `en`."""
    built_from = {
        "recipe": "recipes/matcher",
        "files": sources.checksums(sources.data_of("matcher")),
        "packages": sources.versions(sources.packages_of("matcher")),
        "encoders": {"en": english_model, **sources.versions(sources.listed("encoders"))},
    }
    return {"license": LINE, "built_from": built_from}


def licence_text() -> str:
    """Every source's credit, and the notices that their licences ask for."""
    learned_from = [*sources.data_of("matcher"), *sources.packages_of("matcher")]
    paragraphs = [
        OPENING.strip(),
        "\n".join(source.credit() for source in learned_from),
        "Likeness of meaning was measured with spacy-eco's English models, and with:",
        "\n".join(encoder.credit() for encoder in sources.listed("encoders")),
        Path(__file__).with_name("notices.txt").read_text("utf-8").strip(),
        "The licence of Princeton WordNet:",
        (BUNDLED / "notices" / "wordnet.txt").read_text("utf-8"),
    ]
    return "\n\n".join(paragraphs)
