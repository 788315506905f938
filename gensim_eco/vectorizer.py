"""`EcoVectorizer`: a column of text as features for scikit-learn."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from .encoder import Adapter, Encoder
from .inputs import checked_phrase, many, text_of
from .opening import as_encoder
from .paths import PathLike

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import Tags
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError(
        "EcoVectorizer needs scikit-learn 1.6 or later: pip install 'spacy-eco[sklearn]'."
    ) from error

_ROWS_AT_ONCE = 1 << 13


class EcoVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from a column of text to a float32 row for each cell.

    The column is a list, an array, a Series or a table of one column. A cell is a string, a list
    of tokens or a spaCy Doc. A missing or blank one gets zeros.

    Args:
        model: "en", a model's folder, or any `Encoder`. `fit` keeps the model as it is then in
            `encoder_`, which is pickled too, so later changes to it never reach a classifier.
        length: of each row. 4 suits the default penalty of scikit-learn's linear models, 1 makes
            dot products cosines, and None leaves the rows as the model gives them.

    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> texts, labels = ["apple pie", "fried rice", "tax law", "jury trial"], [0, 0, 1, 1]
    >>> classifier = make_pipeline(EcoVectorizer("en"), LogisticRegression()).fit(texts, labels)
    >>> classifier.predict(["a court's verdict", "noodle soup"]).tolist()
    [1, 0]
    """

    def __init__(self, model: Encoder | PathLike = "en", *, length: float | None = 4.0) -> None:
        self.model = model
        self.length = length

    def fit(self, X: Any, y: Any = None) -> EcoVectorizer:
        """Open the model. Nothing is learnt from the data.

        Args:
            X: a column of text, which is only checked for its shape.
            y: ignored.

        Returns:
            The vectorizer itself.

        >>> EcoVectorizer().fit(["apple pie"]).get_feature_names_out()[:2].tolist()
        ['ecovectorizer0', 'ecovectorizer1']
        """
        is_a_length = isinstance(self.length, Real) and 0 < self.length < 1e9
        if self.length is not None and not is_a_length:
            raise ValueError(f"`length` is {self.length!r}. Give a number above 0, or None.")
        _cells(X)
        encoder = Adapter(as_encoder(self.model)).fixed()
        self._n_features_out = encoder.encode(["a"]).shape[1]
        self.encoder_ = encoder.encoder
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Turn a column of text into features.

        Args:
            X: the column.

        Returns:
            A float32 matrix with a row for each cell.

        >>> rows = EcoVectorizer(length=1).fit(["apple pie"]).transform(["tax law", None])
        >>> np.linalg.norm(rows, axis=1).round(3).tolist()
        [1.0, 0.0]
        """
        check_is_fitted(self)
        encoder = Adapter(self.encoder_)
        phrases = [_phrase(encoder, cell) for cell in _cells(X)]
        # Another encoder may give an empty text a vector.
        filled = [row for row, phrase in enumerate(phrases) if encoder.spelled(phrase).strip()]
        matrix = np.zeros((len(phrases), self._n_features_out), np.float32)
        for start in range(0, len(filled), _ROWS_AT_ONCE):
            rows = filled[start : start + _ROWS_AT_ONCE]
            batch = [phrases[row] for row in rows]
            if self.length is None:
                matrix[rows] = encoder.encode(batch)
            else:
                matrix[rows] = encoder.unit_vectors(batch) * self.length
        return matrix

    def __sklearn_clone__(self) -> EcoVectorizer:
        """Clones share the model, which they never change: a copy can take gigabytes."""
        bare = copy.copy(self)
        bare.model = "en"
        clone: EcoVectorizer = BaseEstimator.__sklearn_clone__(bare)
        clone.model = self.model
        return clone

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _cells(X: Any) -> Iterable[Any]:
    """The cells of a column, or of a table that has one column."""
    if isinstance(X, set | frozenset):
        raise TypeError("`X` is a set, which has no order to match the labels. Give a list.")
    if isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype.kind == "f" and (X % 1 > 0).any():
        raise TypeError("`X` is a vector of numbers. Give a column of text.")
    shape = getattr(X, "shape", ())
    if len(shape) < 2:
        return many(X, "X")
    if shape[1:] != (1,):
        raise ValueError(
            f"`X` has the shape {shape}. Give one column of text; for several, put an "
            "EcoVectorizer for each in a ColumnTransformer."
        )
    return np.asarray(X, object)[:, 0]


def _phrase(encoder: Adapter, cell: Any) -> str | list[Any]:
    """A cell as a string or a list of tokens. A missing one is empty."""
    if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], float | None):
        cell = cell[0]  # a missing value in a table's row
    if isinstance(cell, str) or cell is np.ma.masked or not isinstance(cell, Iterable):
        return text_of(cell, "X")
    return checked_phrase(cell, encoder.offers.key_to_index)
