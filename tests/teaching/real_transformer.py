"""A real teacher, which is downloaded. `make test-teacher` runs this, and `make test` does not."""

import subprocess
import sys

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding

from gensim_eco import EcoMatcher, load_vectors
from gensim_eco.teaching.transformer import Transformer
from spacy_eco import train_model

NAME = "sentence-transformers/all-MiniLM-L6-v2"
PHRASES = [
    "police officers",
    "security forces",
    "troops and soldiers",
    "strong winds",
    "bad weather",
    "fire crews",
    "the prime minister",
    "the government",
    "their leader",
    "test cricket",
    "the first match",
    "on tuesday",
    "last night",
    "new south wales",
    "south of sydney",
    "people were killed",
]


@pytest.fixture(scope="module")
def model():
    return SentenceTransformer(NAME)


def test_the_command_learns_from_it_by_name(model, news, agreement, tmp_path):
    command = [sys.executable, "-m", "spacy_eco", "train", news, tmp_path / "taught"]
    options = ["--min-count", "2", "--epochs", "5", "--teacher", NAME, "--teacher-phrases", "2000"]
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Asking the teacher" in done.stderr and "LOAD REPORT" not in done.stderr
    untaught = train_model(news, tmp_path / "untaught", min_count=2, epochs=5, index=False)
    answers = model.encode(PHRASES)
    before, after = (
        agreement(wv.encode(PHRASES), answers)
        for wv in (untaught, load_vectors(tmp_path / "taught"))
    )
    assert after > 0.5 and after > before + 0.3


@pytest.mark.parametrize("static", [False, True])
def test_a_folder_answers_as_the_library_does(model, tmp_path, static):
    if static:
        model = SentenceTransformer(modules=[StaticEmbedding(model.tokenizer, embedding_dim=8)])
    model.save(str(tmp_path), create_model_card=False)
    found = Transformer(str(tmp_path)).encode(PHRASES * 10)
    np.testing.assert_allclose(found, np.tile(model.encode(PHRASES), (10, 1)), atol=1e-4)


def test_a_model_stored_in_half_precision_runs_in_float32_on_a_cpu(tmp_path):
    SentenceTransformer(NAME).half().save(str(tmp_path), create_model_card=False)
    model = Transformer(str(tmp_path)).model
    expected = "torch.float32" if model.device.type == "cpu" else "torch.float16"
    assert str(next(model.parameters()).dtype) == expected


def test_a_folder_without_a_model_is_one_line(refused, news, tmp_path):
    assert "Can't load the teacher" in refused(
        "train", news, tmp_path / "out", "--teacher", tmp_path
    )
    assert not (tmp_path / "out").exists()


def test_the_match_command_takes_a_transformer(run, tmp_path):
    (tmp_path / "left.txt").write_text("couch\ngarden hose\n")
    (tmp_path / "right.txt").write_text("sofa\ntax law\n")
    run(
        "match",
        tmp_path / "left.txt",
        tmp_path / "right.txt",
        "--model",
        NAME,
        "-o",
        tmp_path / "out.csv",
    )
    _, first, second = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert "sofa" in first and "tax law" not in second


def test_a_transformer_of_english_is_known_not_to_read_russian():
    matcher = EcoMatcher(["Poland", "Spain"], Transformer(NAME))
    with pytest.warns(UserWarning, match="Cyrillic"):
        matcher.match(["Польша"])
