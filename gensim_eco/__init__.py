"""Order-sensitive vectors for any phrase, from a drop-in subclass of gensim's Word2Vec.

With scikit-learn installed, `from gensim_eco import EcoVectorizer` gives a transformer for it.
"""

import sys
from typing import TYPE_CHECKING

from .encoder import Encoder
from .index import PhraseIndex, results
from .matching import matcher
from .matching.entries import NameMatch
from .matching.matcher import EcoMatcher
from .model import EcoWord2Vec
from .records.frames import dedupe_table, match_tables
from .teaching.distilling import distill
from .text_rules import TextRules
from .training import finishing, lifecycle
from .vectors import EcoKeyedVectors, load_vectors

if TYPE_CHECKING:
    from .vectorizer import EcoVectorizer as EcoVectorizer

__version__ = "0.3.0"

# Without EcoVectorizer, since `import *` and `help` must not need scikit-learn.
__all__ = [
    "EcoKeyedVectors",
    "EcoMatcher",
    "EcoWord2Vec",
    "Encoder",
    "NameMatch",
    "PhraseIndex",
    "TextRules",
    "dedupe_table",
    "distill",
    "load_vectors",
    "match_tables",
]

# Older pickles name these modules, and pickle imports them before any migration can run.
_MOVED = {"finishing": finishing, "run": lifecycle, "index_results": results, "matcher": matcher}
sys.modules.update({f"{__name__}.{name}": module for name, module in _MOVED.items()})


def __getattr__(name: str) -> type:
    if name != "EcoVectorizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .vectorizer import EcoVectorizer

    return EcoVectorizer
