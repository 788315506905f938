import doctest
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal

pytest.importorskip("sklearn")

import joblib
import pandas as pd
import polars as pl
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from gensim_eco import EcoKeyedVectors, EcoVectorizer, load_vectors, vectorizer

TEXTS = ["the bush fire", None, "police said", " ", "Sydney's harbour"]


class Letters:
    """It gives every text a vector, an empty one too."""

    def encode(self, phrases):
        return [[1, len(phrase), phrase.count("a")] for phrase in phrases]


@pytest.fixture
def expected(small_wv):
    rows = small_wv.encode([text or "" for text in TEXTS])
    return 4 * rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def test_the_example_runs():
    failed, attempted = doctest.testmod(vectorizer)
    assert attempted and not failed


@pytest.mark.parametrize(
    "column",
    [
        list,
        iter,
        pd.Series,
        pl.Series,
        lambda texts: pd.Series(texts, dtype="string"),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.DataFrame({"text": texts}),
        lambda texts: pl.DataFrame({"text": texts}),
        lambda texts: np.array(texts, object)[:, None],
        lambda texts: [text.split() if text else np.nan for text in texts],
        lambda texts: [text and spacy.blank("en")(text) for text in texts],
    ],
)
def test_any_column_gives_a_row_a_cell(small_wv, expected, column, monkeypatch):
    monkeypatch.setattr(vectorizer, "_ROWS_AT_ONCE", 2)
    rows = EcoVectorizer(small_wv).fit_transform(column(TEXTS))
    assert rows.dtype == np.float32 and rows.any(axis=1).tolist() == [1, 0, 1, 0, 1]
    assert_allclose(rows, expected, atol=1e-5)


def test_missing_values_get_zeros_from_any_encoder():
    fitted = EcoVectorizer(Letters(), length=None).fit([])
    assert fitted.transform(["banana", None, ""]).tolist() == [[1, 6, 3], [0, 0, 0], [0, 0, 0]]
    assert fitted.transform([]).shape == (0, 3)


def test_tables_keep_their_index_and_name_their_features(small_wv, expected):
    table = pd.DataFrame({"a": TEXTS, "b": TEXTS[::-1], "n": 1}, index=[9, 7, 5, 3, 1])
    each = EcoVectorizer(small_wv)
    both = make_column_transformer((each, "a"), (each, ["b"]), remainder="passthrough")
    out = both.set_output(transform="pandas").fit_transform(table)
    assert out.index.equals(table.index) and out.columns[48] == "ecovectorizer-2__ecovectorizer0"
    assert_allclose(out, np.hstack([expected, expected[::-1], np.ones((5, 1))]), atol=1e-5)
    alone = clone(each.set_output(transform="polars")).fit_transform(table["a"])
    assert alone.columns == [f"ecovectorizer{number}" for number in range(48)]


def test_it_works_in_other_processes():
    texts = ["apple pie", "tax law", "fried rice", "jury trial", "noodle soup", "court verdict"]
    classifier, labels = make_pipeline(EcoVectorizer(), LogisticRegression()), [0, 1] * 3
    assert cross_val_predict(classifier, texts, labels, cv=3, n_jobs=2).tolist() == labels
    fitted = EcoVectorizer().fit(texts)  # joblib sends its tables as mapped files
    [rows] = joblib.Parallel(2)([joblib.delayed(fitted.transform)(texts)])
    assert_array_equal(rows, fitted.transform(texts))


def test_fitted_it_keeps_its_vectors(small_wv, expected, tmp_path, monkeypatch):
    monkeypatch.setattr("gensim_eco.named_models.BUNDLED", tmp_path)
    small_wv.export(tmp_path / "en")
    wv = EcoKeyedVectors.from_bytes(small_wv.to_bytes())
    fitted = [EcoVectorizer(model).fit(TEXTS) for model in ("en", tmp_path / "en", wv)]
    stored = pickle.dumps(fitted)
    joblib.dump(fitted, tmp_path / "dumped")
    wv.composition = "mean"
    wv.export(tmp_path / "en")
    assert load_vectors("en").composition == "mean"
    for each in (*fitted, *pickle.loads(stored), *joblib.load(tmp_path / "dumped", "r")):
        assert_allclose(each.transform(TEXTS), expected, atol=1e-5)


def test_a_clone_shares_the_model_and_is_not_fitted(small_wv):
    copy = clone(EcoVectorizer(small_wv, length=1).fit(TEXTS))
    assert copy.model is small_wv and copy.length == 1
    with pytest.raises(NotFittedError):
        copy.transform(TEXTS)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_transformers_unfitted",
    ],
)
def test_the_estimator_checks_that_need_no_numbers(check):
    getattr(estimator_checks, check)("EcoVectorizer", EcoVectorizer())


@pytest.mark.parametrize(
    "check",
    [
        "check_fit_score_takes_y",
        "check_estimators_overwrite_params",
        "check_dont_overwrite_parameters",
        "check_estimators_fit_returns_self",
        "check_estimators_pickle",
        "check_pipeline_consistency",
        "check_methods_sample_order_invariance",
        "check_methods_subset_invariance",
        "check_dict_unchanged",
        "check_fit_idempotent",
        "check_fit_check_is_fitted",
    ],
)
def test_the_other_estimator_checks_on_one_column(check, small_wv, monkeypatch):
    """scikit-learn makes up tables of numbers. Their first column is read as text."""
    cells = vectorizer._cells
    monkeypatch.setattr(vectorizer, "_cells", lambda X: cells(np.asarray(X)[:, :1]))
    getattr(estimator_checks, check)("EcoVectorizer", EcoVectorizer(small_wv))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("one text", "one string"),
        ({"a": "text"}, "values"),
        ({"a", "b"}, "no order"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "ColumnTransformer"),
        (np.ones((3, 4)), "one column"),
        ([b"bytes"], "not a phrase"),
        ([np.ones(4)], "not a phrase"),
    ],
)
def test_what_is_not_a_column_of_text_is_refused(small_wv, given, message):
    with pytest.raises((TypeError, ValueError), match=message):
        EcoVectorizer(small_wv).fit_transform(given)


@pytest.mark.parametrize("length", [0, -1, np.nan, "l2"])
def test_a_bad_length_is_refused(length):
    with pytest.raises(ValueError, match="`length`"):
        EcoVectorizer(length=length).fit(TEXTS)


def test_only_the_vectorizer_needs_scikit_learn():
    script = (
        "import sys, pydoc; sys.modules['sklearn'] = None\n"
        "from gensim_eco import *; import gensim_eco; print(pydoc.render_doc(gensim_eco))\n"
        "from gensim_eco import EcoVectorizer"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "EcoVectorizer" in done.stdout and "spacy-eco[sklearn]" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("version", [2, 3])
def test_a_fitted_vectorizer_of_each_release_gives_the_rows_that_it_gave(version):
    sample = Path(__file__).parent / "frozen" / "vectorizer" / f"format-{version}"
    vectorizer = pickle.loads(sample.with_suffix(".pickle").read_bytes())
    expected = json.loads(sample.with_suffix(".json").read_text("utf-8"))
    assert_allclose(vectorizer.transform(expected["texts"]), expected["rows"], atol=1e-5)
