"""The licence file of the English model, and the record in its manifest of what it came from."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from gensim_eco.named_models import BUNDLED

from .. import sources

# Copies of the model find its licence file by this line, so no other model may have the same.
LINE = "CC BY-SA 4.0, from the contributors to Wikipedia and Wiktionary, and others"
OPENING = """\
These vectors are shared under the Creative Commons Attribution-ShareAlike 4.0 licence:
https://creativecommons.org/licenses/by-sa/4.0/

The model holds words and expressions, their counts and their vectors. spacy-eco made them from
these sources, which it lower-cased and tokenized. `make models` in its repository rebuilds them.
"""


def about() -> dict[str, Any]:
    """The model's `meta`."""
    built_from = {
        "recipe": "recipes/en",
        "files": sources.checksums(sources.data_of("en")),
        "packages": sources.versions(sources.packages_of("en")),
        "teachers": sources.versions(sources.listed("teachers")),
    }
    return {"lang": "en", "license": LINE, "built_from": built_from}


def licence_text() -> str:
    """Every source's credit, and the notices that their licences ask for."""
    learned_from = [*sources.data_of("en"), *sources.packages_of("en")]
    paragraphs = [
        OPENING.strip(),
        "\n".join(source.credit() for source in learned_from),
        "Its teachers were:",
        "\n".join(teacher.credit() for teacher in sources.listed("teachers")),
        Path(__file__).with_name("notices.txt").read_text("utf-8").strip(),
        "The licence of Princeton WordNet:",
        (BUNDLED / "notices" / "wordnet.txt").read_text("utf-8"),
    ]
    return "\n\n".join(paragraphs)
