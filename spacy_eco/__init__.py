"""Order-sensitive vectors for any span in spaCy: `nlp.add_pipe("eco_phrase_vectors")`.

spaCy imports this package whenever any pipeline is made, so each name is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .component import EcoPhraseVectors
    from .corpus.training import train_model
    from .linker import EcoLinker
    from .loading import load_model
    from .siamese import SiameseEncoder, read_pairs

__version__: str

__all__ = [
    "EcoLinker",
    "EcoPhraseVectors",
    "SiameseEncoder",
    "load_model",
    "read_pairs",
    "train_model",
]

_MODULE_OF = {
    "EcoLinker": ".linker",
    "EcoPhraseVectors": ".component",
    "SiameseEncoder": ".siamese",
    "__version__": "gensim_eco",
    "load_model": ".loading",
    "read_pairs": ".siamese",
    "train_model": ".corpus.training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(_MODULE_OF[name], __name__)
    return getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULE_OF})
