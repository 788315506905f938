"""spaCy's own tools and copies, with our components in the pipeline."""

import pickle
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.cli._util import app
from typer.testing import CliRunner

from gensim_eco import load_vectors

SIAMESE = files("spacy_eco.siamese") / "config.cfg"
TEXTCAT = Path(__file__).parents[2] / "examples" / "textcat" / "config.cfg"
FROZEN = Path(__file__).parents[1] / "frozen"


def debug(tmp_path, *arguments):
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("remorse\tdeep regret\nhuge\tvery large\ntiny\tvery small\n")
    paths = ["--paths.train", pairs, "--paths.dev", pairs]
    return CliRunner().invoke(
        app, list(map(str, ["debug", *arguments, *paths])), catch_exceptions=False
    )


@pytest.mark.parametrize("config", [SIAMESE, TEXTCAT], ids=["siamese", "textcat"])
def test_debug_config(config, tmp_path):
    assert "Config is valid" in debug(tmp_path, "config", config).output


def test_debug_model(tmp_path):
    output = debug(tmp_path, "model", SIAMESE, "eco_siamese", "-P2", "-DIM", "-P3").output
    assert "model looks good" in output and f"nO: {load_vectors('en').vector_size}" in output


def test_a_parent_keeps_its_vectors_when_its_span_becomes_a_doc():
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("shark", np.ones(3, np.float32))
    parent = nlp("A killer shark swims")
    nlp.add_pipe("eco_phrase_vectors", config={"override_vectors": True}).load("en")
    child = nlp(parent[1:3].as_doc())
    assert child.vector.tolist() == load_vectors("en").phrase_vector("killer shark").tolist()
    assert parent.vector.tolist() == [0.25] * 3 and parent[2].vector.tolist() == [1] * 3


SCRIPT = """
import pickle, sys
bundled, own, projected = (pickle.loads(pickle.dumps(doc)) for doc in pickle.load(sys.stdin.buffer))
print(bundled[1:3]._.eco_vector.tolist())
for read in (lambda: own._.eco_vector, lambda: projected._.eco_projection):
    try:
        read()
    except ValueError as error:
        print(error)
"""


def test_a_pickled_doc_answers_in_a_new_process():
    docs = []
    for name, model in (
        ("eco_phrase_vectors", "en"),
        ("eco_phrase_vectors", FROZEN / "component" / "folder"),
        ("eco_siamese", FROZEN / "siamese" / "residual"),
    ):
        nlp = spacy.blank("en")
        nlp.add_pipe(name).load(model)
        docs.append(nlp("A killer shark"))
    command = [sys.executable, "-c", SCRIPT]
    output = subprocess.check_output(command, input=pickle.dumps(docs)).decode()
    vector, *errors = output.splitlines()
    assert vector == str(load_vectors("en").phrase_vector("killer shark").tolist())
    assert len(errors) == 2 and all("is not loaded" in error for error in errors)
