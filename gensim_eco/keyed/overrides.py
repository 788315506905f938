"""gensim's own methods of `KeyedVectors`, where ours must do more.

They take a phrase where gensim takes only a key, read quantised rows, keep the kernel up to date,
and never leave half a file behind. For the keys of a plain table they answer as gensim does.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..composition import composition_named
from ..inputs import many
from ..lengths import unit_rows
from ..paths import PathLike, as_path
from ..store.atomic import replacing
from .phrases import PhraseMethods
from .state import WEIGHT


class GensimOverrides(PhraseMethods):
    """The methods that gensim has too."""

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """The vector of one word. `encode` takes phrases and unseen words.

        Args:
            key: a word of the vocabulary. Any other raises a KeyError.
            norm: scale the vector to length 1.

        Returns:
            The word's row, as floats.

        >>> vector = load_vectors("en").get_vector("shark", norm=True)
        >>> round(float(vector @ vector), 3)
        1.0
        """
        if "vectors" in self.__dict__:
            return super().get_vector(key, norm)

        # gensim would read `vectors`, and so decode every quantised row for the sake of one.
        row = self._table().decode(self.get_index(key))
        if norm:
            return unit_rows(row, squared_lengths=row @ row)
        return row

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        """Set an attribute of one word, as in gensim.

        Args:
            key: a word of the vocabulary.
            attr: the attribute's name. A word's "count" changes its weight in phrases.
            val: the new value.

        >>> wv = load_vectors("en")
        >>> wv.set_vecattr("shark", "count", 7)
        >>> int(wv.get_vecattr("shark", "count"))
        7
        """
        super().set_vecattr(key, attr, val)
        if attr in ("count", WEIGHT):
            self._drop_kernel()  # it holds the words' weights

    def add_vector(self, key: Any, vector: np.ndarray) -> int:
        """Add one word, as in gensim.

        Args:
            key: the word.
            vector: its vector.

        Returns:
            The number of its row.

        >>> wv = EcoKeyedVectors(4, count=2)
        >>> wv.add_vector("shark", [1, 0, 0, 0])
        0
        """
        self.norms = None
        self._drop_kernel()
        return super().add_vector(key, vector)

    def unit_normalize_all(self) -> None:
        """Scale each word's vector to length 1, and unseen words' to about that.

        Read-only vectors get a matrix of their own.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[2, 0, 0, 0]])
        >>> wv.unit_normalize_all()
        >>> wv["shark"].tolist()
        [1.0, 0.0, 0.0, 0.0]
        """
        if self.subwords is not None and not self.layout.spelling_size:
            self.subwords = self.subwords.of_unit_length(self.index_to_key)
        if not self.vectors.flags.writeable:
            self.vectors = np.array(self.vectors)

        unit_rows(self.vectors, in_place=True)
        self.norms = np.ones(len(self.vectors), np.float32)

    def most_similar(
        self, positive: Any = None, negative: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        """Find the nearest words, as in gensim. A string that is no key is read as a phrase.

        Args:
            positive: a key, phrase or vector, or a list of them, each perhaps with a weight.
            negative: the same, to subtract.
            topn: how many words to give, 10 by default. None gives every word's cosine.
            clip_start, clip_end, restrict_vocab, indexer: narrow the search, as in gensim.

        Returns:
            A list of (key, cosine), nearest first.

        >>> "sharks" in dict(load_vectors("en").most_similar("big shark"))
        True
        """
        positive = self._as_gensim_query(positive)
        negative = self._as_gensim_query(negative)
        return super().most_similar(positive, negative, *args, **kwargs)

    def similarity(self, w1: Any, w2: Any) -> Any:
        """How alike two words or phrases are.

        Args:
            w1, w2: each a key or a phrase. One without a vector raises a KeyError.

        Returns:
            The cosine of their vectors.

        >>> wv = load_vectors("en")
        >>> bool(wv.similarity("big shark", "whale") > wv.similarity("big shark", "tax"))
        True
        """
        first = self._key_or_vector(w1)
        second = self._key_or_vector(w2)
        if not isinstance(first, np.ndarray) and not isinstance(second, np.ndarray):
            return super().similarity(first, second)

        if not isinstance(first, np.ndarray):
            first = self.get_vector(first, norm=True)
        if not isinstance(second, np.ndarray):
            second = self.get_vector(second, norm=True)
        return first @ second

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None, rethrow: bool = False) -> Any:
        """Open what `save` wrote. It runs pickle: load only files that you trust.

        Args:
            fname: the file.
            mmap: "r" maps the arrays that have files of their own.
            rethrow: has no effect.

        Returns:
            The vectors.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> wv.save("shark.kv")
        >>> EcoKeyedVectors.load("shark.kv").index_to_key
        ['shark']
        """
        wv = super().load(fname, mmap)
        # gensim puts None in place of an array that `save` was told to ignore.
        rows_were_ignored = "vectors" in vars(wv) and wv.vectors is None
        if not rows_were_ignored:
            wv.fill_lookup()
        return wv

    def save_word2vec_format(
        self,
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word vectors in word2vec's format. Only `export` keeps what phrases need.

        Args:
            fname: the file, which is replaced in one step.
            fvocab: a file for the words' counts.
            binary: write bytes in place of text.
            total_vec, write_header, prefix, append: for adding to a file, as in gensim.
            sort_attr: the attribute that orders the words, largest first.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> wv.save_word2vec_format("shark.txt")
        """
        for key in self.index_to_key:
            written_key = f"{prefix}{key}"
            if " " in written_key or "\n" in written_key:
                raise ValueError(
                    f"The key {written_key!r} holds white space, which ends a key in the "
                    "word2vec format. Use export(), or train with _ in its place."
                )
        self.check_storable()

        write = functools.partial(
            super().save_word2vec_format,
            fvocab=fvocab,
            binary=binary,
            total_vec=total_vec,
            write_header=write_header,
            prefix=prefix,
            append=append,
            sort_attr=sort_attr,
        )
        if append or not self._is_local(fname):
            write(fname)
        else:
            with replacing(as_path(fname)) as partial:
                write(str(partial))

    @classmethod
    def load_word2vec_format(cls, *args: Any, **kwargs: Any) -> KeyedVectors:
        """Read a file in word2vec's format.

        Args:
            args, kwargs: as for gensim's method.

        Returns:
            Plain `KeyedVectors`: the format does not say which columns belong to which offset.

        >>> wv = EcoKeyedVectors(4)
        >>> wv.add_vectors(["shark"], [[1, 0, 0, 0]])
        >>> wv.save_word2vec_format("shark.txt")
        >>> type(EcoKeyedVectors.load_word2vec_format("shark.txt")).__name__
        'KeyedVectors'
        """
        return KeyedVectors.load_word2vec_format(*args, **kwargs)

    def _as_gensim_query(self, query: Any) -> Any:
        """The `positive` or `negative` of a search, with a vector in place of each phrase."""
        if isinstance(query, str):
            return [self._key_or_vector(query)]
        if isinstance(query, bytes):
            return [query]
        if query is None or isinstance(query, int | np.integer | np.ndarray):
            return query

        items = []
        for item in many(query, "positive` or `negative"):
            if _has_weight(item):
                phrase, weight = item
                items.append((self._key_or_vector(phrase), weight))
            else:
                items.append(self._key_or_vector(item))
        return items

    def _key_or_vector(self, item: Any) -> Any:
        """A key if the item spells one, or else its phrase's unit vector among the words'."""
        if not isinstance(item, str | list):
            return item
        if isinstance(item, str) and item in self:
            return item
        tokens = self.tokenize(item)
        if len(tokens) == 1 and tokens[0] in self.key_to_index:
            return tokens[0]

        composition = self.composition
        if composition_named(composition).edges_only:
            composition = "slots"  # a vector of the edges alone is narrower than a word's
        vector = self.phrase_vector(item, composition)
        if not vector.any():
            raise KeyError(f"Key '{item}' not present, and no part of it is known")
        return unit_rows(vector, squared_lengths=vector @ vector)


def _has_weight(item: Any) -> bool:
    """Whether an item of a query is a pair such as ("shark", 0.5)."""
    return (
        isinstance(item, tuple | list)
        and len(item) == 2
        and isinstance(item[1], int | float | np.number)
    )
