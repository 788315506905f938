"""Order-sensitive vectors for any phrase, from a drop-in subclass of gensim's Word2Vec."""

from .index import PhraseIndex
from .model import EcoWord2Vec
from .text_rules import TextRules
from .vectors import EcoKeyedVectors, load_vectors

__all__ = ["EcoKeyedVectors", "EcoWord2Vec", "PhraseIndex", "TextRules", "load_vectors"]
