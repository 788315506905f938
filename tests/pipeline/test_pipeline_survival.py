"""Each pipe gives the same answers however its pipeline is saved, shipped or run."""

import gc
import json
import multiprocessing
import pickle
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import spacy
from numpy.testing import assert_array_equal
from spacy.cli import app, package
from typer.testing import CliRunner

from gensim_eco import EcoMatcher, PhraseIndex, load_vectors
from spacy_eco.pipeline.phrase_model import installed_model

NAME = "eco_phrase_vectors"
TEXT = "The Foreign Minister"


class Vectors:
    name = NAME

    @staticmethod
    def export(folder, request):
        request.getfixturevalue("train")(seed=31).wv.export(folder, dtype="float16")
        phrases = ["prime minister", "fire fighters", "security forces"]
        index = PhraseIndex.build(wv := load_vectors(folder), phrases)
        index.export(folder / "index")
        nearest = index.most_similar(TEXT, topn=2, include="phrases")
        return [wv.phrase_vector(TEXT).tolist(), [list(hit) for hit in nearest]]

    answers = "[doc._.eco_vector.tolist(), [*map(list, doc._.eco_most_similar(2, 'phrases'))]]"


class Siamese:
    name = "eco_siamese"

    @staticmethod
    def export(folder, request):
        encoder = request.getfixturevalue("fit")(seed=7, epochs=1)
        encoder.export(folder)
        return encoder.phrase_vector(TEXT).tolist()

    answers = "doc._.eco_projection.tolist()"


class Linker:
    name = "eco_linker"

    @staticmethod
    def export(folder, request):
        terms = {"PM": "prime minister", "FM": ["Minister, Foreign", "foreign ministers"]}
        matcher = EcoMatcher(terms, request.getfixturevalue("small_wv"))
        matcher.export(folder)
        return [["Foreign Minister", "FM", matcher.match(["Foreign Minister"])[0][0].score]]

    answers = "[[span.text, span.kb_id_, span._.eco_score] for span in doc.spans['eco_terms']]"


@pytest.fixture(params=[Vectors, Siamese, Linker], ids=lambda pipe: pipe.name)
def pipe(request):
    """`answers` is an expression, so that another process can read the same attributes."""
    return request.param


@pytest.fixture
def answers(pipe):
    return lambda nlp: eval(pipe.answers, {"doc": nlp(TEXT)})


@pytest.fixture
def expected(pipe, request, tmp_path):
    gc.collect()
    return pipe.export(tmp_path / "source", request)


@pytest.fixture
def source(expected, tmp_path):
    """A model that no live pipeline uses, so none can answer in a restored one's place."""
    return tmp_path / "source"


@pytest.fixture
def piped(english, pipe):
    def piped(model=None):
        nlp = type(english)(english.vocab, create_tokenizer=lambda _: english.tokenizer)
        component = nlp.add_pipe(pipe.name)
        if model is not None:
            component.load(model)
        return nlp

    return piped


def test_to_disk(piped, answers, source, expected, tmp_path, forget):
    piped(source).to_disk(tmp_path / "pipeline")
    forget(source)
    nlp = spacy.load(tmp_path / "pipeline")
    nlp.to_disk(tmp_path / "pipeline")  # over the files that it has mapped
    nlp.initialize()
    assert answers(nlp) == expected


def test_to_bytes(piped, answers, source, expected, forget):
    data = piped(source).to_bytes(exclude=["vocab", "tokenizer"])
    forget(source)
    assert answers(piped().from_bytes(data)) == expected


def test_pickle(piped, answers, source, expected, forget):
    data = pickle.dumps(piped(source))
    forget(source)
    assert answers(pickle.loads(data)) == expected


def test_sourcing_the_component(pipe, piped, answers, source, expected, forget):
    nlp = spacy.blank("en")
    nlp.add_pipe(pipe.name, source=piped(source))
    forget(source)
    assert answers(nlp) == expected


def test_spacy_assemble(pipe, answers, source, expected, tmp_path, forget):
    config = tmp_path / "config.cfg"
    config.write_text(f"""
[nlp]
lang = "en"
pipeline = ["eco"]
[components]
[components.eco]
factory = "{pipe.name}"
[initialize]
[initialize.components]
[initialize.components.eco]
path = {json.dumps(str(source))}
""")
    result = CliRunner().invoke(app, ["assemble", str(config), str(tmp_path / "pipeline")])
    assert result.exit_code == 0, result.output
    forget(source)
    assert answers(spacy.load(tmp_path / "pipeline")) == expected


def test_spacy_package_in_a_new_venv(pipe, piped, source, expected, tmp_path):
    saved, built, env = tmp_path / "pipeline", tmp_path / "built", tmp_path / "env"
    piped(source).to_disk(saved)
    built.mkdir()
    package(saved, built, name="eco", version="1.0.0", create_sdist=False, create_wheel=True)
    (wheel,) = built.glob("*/dist/*.whl")

    # The venv borrows spaCy and spacy-eco from this one, so that the test needs no network.
    venv.create(env, symlinks=sys.platform != "win32")
    scheme = "nt" if sys.platform == "win32" else "posix_prefix"
    paths = sysconfig.get_paths(scheme, {"base": env, "platbase": env})
    borrow = (f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
    Path(paths["purelib"], "borrowed.pth").write_text("".join(borrow))
    python = str(Path(paths["scripts"], "python"))
    install = ["install", "--no-deps", "--no-index", "--no-compile", "--quiet", str(wheel)]
    subprocess.run([python, "-m", "pip", *install], check=True)
    for folder in (source, saved, built):
        shutil.rmtree(folder)

    script = f"""
import importlib.metadata, json, sys, spacy
spacy.blank("en")
assert "gensim" not in sys.modules
doc = spacy.load("en_eco")({TEXT!r})
print(json.dumps([importlib.metadata.requires("en_eco"), {pipe.answers}]))
"""
    output = subprocess.check_output([python, "-I", "-c", script], cwd=env)
    requires, found = json.loads(output)
    assert found == expected
    assert any(name.replace("_", "-").startswith("spacy-eco") for name in requires)


def test_the_bundled_model_is_saved_too(pipeline, tmp_path):
    pipeline().get_pipe(NAME).to_disk(tmp_path / "not" / "yet")
    assert load_vectors(tmp_path / "not" / "yet").fingerprint == load_vectors("en").fingerprint


def test_saving_without_an_index_drops_the_old_one_alone(nlp, pipeline, small_wv, tmp_path):
    nlp.get_pipe(NAME).to_disk(tmp_path)
    (tmp_path / "index" / "notes.txt").write_text("mine")
    pipeline(small_wv).get_pipe(NAME).to_disk(tmp_path)
    assert nlp.get_pipe(NAME).from_disk(tmp_path).index is None
    assert [path.name for path in (tmp_path / "index").iterdir()] == ["notes.txt"]


def test_a_damaged_save_never_falls_back(nlp, tmp_path):
    component = nlp.get_pipe(NAME)
    with pytest.raises(FileNotFoundError):
        component.from_disk(tmp_path / "en")
    component.to_disk(tmp_path)
    (tmp_path / "index" / "manifest.json").unlink()
    with pytest.raises(FileNotFoundError):
        component.from_disk(tmp_path)
    for data in (b"", b"\x01", b"\xc1", component.to_bytes()[:-10]):
        with pytest.raises(ValueError, match="not a whole"):
            component.from_bytes(data)


@pytest.fixture
def start_method(request, monkeypatch):
    if request.param not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system can't {request.param}")
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context(request.param))


@pytest.mark.parametrize("start_method", ["fork", "spawn"], indirect=True)
def test_n_process(
    pipe, piped, answers, source, expected, pipeline, small_wv, start_method, forget
):
    nlp, _later = piped(source), pipeline(small_wv)
    forget(source)
    nlp.add_pipe("answer_in_worker", config={"expression": pipe.answers})
    docs = list(nlp.pipe([TEXT] * 4, n_process=2, batch_size=1))
    assert len(docs) == 4
    for doc in docs:
        assert answers(lambda _, doc=doc: doc) == json.loads(doc.user_data["in worker"]) == expected


@spacy.Language.factory("answer_in_worker")
class AnswerInWorker:
    def __init__(self, nlp, name, expression):
        self.expression = expression

    def __call__(self, doc):
        doc.user_data["in worker"] = json.dumps(eval(self.expression, {"doc": doc}))
        return doc


@pytest.mark.parametrize("start_method", ["fork"], indirect=True)
def test_n_process_when_only_the_workers_opened_the_bundled_model(pipeline, start_method):
    installed_model.cache_clear()
    gc.collect()
    (doc,) = pipeline().pipe([TEXT], n_process=2)
    assert_array_equal(doc._.eco_vector, load_vectors("en").phrase_vector(TEXT))


@pytest.mark.parametrize("start_method", ["fork", "spawn"], indirect=True)
def test_override_vectors_is_refused_under_n_process(pipeline, small_wv, start_method):
    nlp = pipeline(small_wv, override_vectors=True)
    with pytest.raises(ValueError, match="does not work with `n_process`"):
        list(nlp.pipe([TEXT], n_process=2))
