"""Order-sensitive vectors for any span in spaCy: `nlp.add_pipe("eco_phrase_vectors")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .component import EcoPhraseVectors
    from .corpus.training import train_model
    from .linker import EcoLinker
    from .loading import load_model
    from .siamese import SiameseEncoder, read_pairs

__all__ = [
    "EcoLinker",
    "EcoPhraseVectors",
    "SiameseEncoder",
    "load_model",
    "read_pairs",
    "train_model",
]

# spaCy imports this package whenever any pipeline is made, so nothing is imported until it is used.
_MODULES = {
    "EcoLinker": "linker",
    "EcoPhraseVectors": "component",
    "train_model": "corpus.training",
    "load_model": "loading",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES.get(name, 'siamese')}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
