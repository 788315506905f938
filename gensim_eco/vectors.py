"""`EcoKeyedVectors`: gensim's KeyedVectors, with a vector for any phrase, and how to open them.

The class is put together from the parts in `keyed/`. Pickles name it here.
"""

from __future__ import annotations

from . import named_models
from .export_format import KIND
from .keyed.exporting import ExportMethods
from .keyed.overrides import GensimOverrides
from .paths import PathLike
from .store import storage


class EcoKeyedVectors(GensimOverrides, ExportMethods):
    """Word vectors that compose into phrases. Get them from a model's `wv` or `load_vectors`.

    A phrase is a string or a list of tokens. `wv[key]` and `in` are exact, as in gensim; the
    phrase methods also match the casing and splitting of the training text. Where they take a
    `composition`, it is "headed", "weighted", "anchored", "slots", "edges" or "mean", and by
    default `wv.composition`.

    Args:
        vector_size, count, dtype, mapfile_path: as for gensim's `KeyedVectors`.
        layout: which columns belong to which offset; by default, window 2 and no topic part.
        composition: the default composition.
        text_rules: how the training text was written; by default, inferred from the keys.

    Attributes:
        layout: the widths of the order, topic and spelling parts, and their `shares`.
        composition: the default composition.
        meta: facts about the model, such as its "lang". They are stored with it.
        subwords: the vectors of character n-grams, from which an unseen word gets its own.
        terms: the fixed expressions that have vectors of their own. `terms.lasting` is the share
            of its weight that a term keeps in a very long text.
        grammar: the numbers by which heads and roles are found. In a phrase of more than about
            `grammar.reach` words, the order part shrinks.
        stand_ins: the keys that lend their meaning to words that have no vector.

    Each of the last four is None if the model lacks it. Set one to None to do without it.

    >>> wv = load_vectors("en")
    >>> wv.encode(["killer shark", ["a", "token", "list"]]).shape == (2, wv.vector_size)
    True
    >>> wv.phrase_similarity("killer shark", "shark killer") < 0.995
    True
    """

    def predecessor(self, fingerprint: str) -> EcoKeyedVectors | None:
        """Open the earlier model that had the name "en" before these vectors did.

        This is how an index that was built with an earlier "en" finds its own vectors.

        Args:
            fingerprint: of the earlier model.

        Returns:
            That model, or None if these vectors did not take the place of one with this
            fingerprint.

        Raises:
            ModelNotInstalledError: they did, and its package is not installed.

        >>> wv = load_vectors("en")
        >>> wv.predecessor("the fingerprint of some other model") is None
        True
        """
        earlier = named_models.replaced_by(self.fingerprint, fingerprint)
        if earlier is None:
            return None
        return load_vectors(earlier.folder())


def load_vectors(folder: PathLike, verify: bool = False) -> EcoKeyedVectors:
    """Open an export, or a model that is installed under a name. It runs no code from the files.

    Args:
        folder: an export's folder, or a name such as "en". A `Path` is always a folder.
        verify: also check the matrices' hashes, which reads them all.

    Returns:
        Read-only vectors, whose matrices are memory-mapped.

    >>> load_vectors("en").meta["lang"]
    'en'
    """
    store = storage.read_store(named_models.folder_of(folder), KIND, verify)
    return EcoKeyedVectors.from_store(store)
