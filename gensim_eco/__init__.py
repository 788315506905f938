"""Order-sensitive vectors for any phrase, from a drop-in subclass of gensim's Word2Vec."""

import sys

from .encoder import Encoder
from .index import PhraseIndex, results
from .matcher import EcoMatcher
from .matching.entries import NameMatch
from .model import EcoWord2Vec
from .teaching.distilling import distill
from .text_rules import TextRules
from .training import finishing, lifecycle
from .vectors import EcoKeyedVectors, load_vectors

__all__ = [
    "EcoKeyedVectors",
    "EcoMatcher",
    "EcoWord2Vec",
    "Encoder",
    "NameMatch",
    "PhraseIndex",
    "TextRules",
    "distill",
    "load_vectors",
]

# Pickles of format 1 name these modules, and pickle imports them before any migration can run.
_MOVED = {"finishing": finishing, "run": lifecycle, "index_results": results}
sys.modules.update({f"{__name__}.{name}": module for name, module in _MOVED.items()})
