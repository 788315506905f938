"""`help()` and `--help` are enough: their examples run, and their defaults are the real ones."""

import ast
import doctest
import inspect
import re
import shlex
from pathlib import Path

import pytest
import typer

import gensim_eco
import spacy_eco
from gensim_eco import EcoWord2Vec, evaluation, load_vectors
from gensim_eco.index import Match, Phrase, SearchResult
from gensim_eco.training import Progress
from spacy_eco.cli import app, main
from spacy_eco.corpus import trainer
from spacy_eco.siamese.layers.architectures import residual
from spacy_eco.siamese.training import RECIPES

PUBLIC = {
    name: getattr(module, name)
    for module in (gensim_eco, evaluation, spacy_eco)
    for name in module.__all__
} | {kind.__name__: kind for kind in (Phrase, Match, SearchResult, Progress)}
CLASSES = {name: value for name, value in PUBLIC.items() if inspect.isclass(value)}
WITH_EXAMPLES = CLASSES | {name: PUBLIC[name] for name in ("distill", "load_model", "train_model")}


def public_methods():
    """Those that we wrote, also in a base class, and not those that gensim or spaCy did."""
    for class_name, kind in CLASSES.items():
        for name, method in inspect.getmembers(kind, inspect.isroutine):
            package = (getattr(method, "__module__", None) or "").partition(".")[0]
            is_public = not name.startswith("_") or name == "__call__"
            if package in ("gensim_eco", "spacy_eco") and is_public:
                yield f"{class_name}.{name}", method


METHODS = dict(public_methods())
WITH_EXAMPLES |= {name: PUBLIC[name] for name in ("dedupe_table", "match_tables")}
WITH_EXAMPLES |= {name: PUBLIC[name] for name in ("benchmark_pairs", "check_held_out", "evaluate")}
# pipeline/test_examples_in_docstrings.py runs those of spacy_eco's methods.
WITH_EXAMPLES |= {
    name: method for name, method in METHODS.items() if method.__module__.startswith("gensim_eco")
}
COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_example_runs(
    name, benchmark_folder, job_folder, meaning_folder, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    names = vars(inspect.getmodule(WITH_EXAMPLES[name])) | {
        "benchmark_folder": benchmark_folder,
        "job_folder": job_folder,
        "meaning_folder": meaning_folder,
        "load_vectors": load_vectors,
        "EcoKeyedVectors": gensim_eco.EcoKeyedVectors,
    }
    example = doctest.DocTestParser().get_doctest(WITH_EXAMPLES[name].__doc__, names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


@pytest.mark.parametrize("name", CLASSES)
def test_every_public_method_has_help(name):
    our_bases = [base for base in CLASSES[name].__mro__ if "_eco." in base.__module__]
    methods = [m for base in our_bases for m in vars(base) if not m.startswith("_")]
    members = {method: getattr(CLASSES[name], method) for method in methods}
    own = {m: f for m, f in members.items() if inspect.isroutine(f) or isinstance(f, property)}
    assert [method for method, function in own.items() if not inspect.getdoc(function)] == []


@pytest.mark.parametrize("name", METHODS)
def test_a_public_method_has_its_arguments_its_result_and_an_example(name):
    help = METHODS[name].__doc__
    signature = inspect.signature(METHODS[name])
    if set(signature.parameters) - {"self"}:
        assert "Args:" in help
    if signature.return_annotation not in (None, "None"):
        assert "Returns:" in help or "Yields:" in help
    assert ">>>" in help


@pytest.mark.parametrize(
    "name", ["EcoWord2Vec", "SiameseEncoder", "distill", "read_pairs", "train_model"]
)
def test_every_argument_is_described(name):
    described = set(re.findall(r"\w+", PUBLIC[name].__doc__))
    assert set(inspect.signature(PUBLIC[name]).parameters) <= described


@pytest.mark.parametrize("method", [EcoWord2Vec.build_vocab, gensim_eco.EcoKeyedVectors.get_vector])
def test_gensims_main_methods_describe_their_own_arguments(method):
    described = {"self", *re.findall(r"\w+", method.__doc__)}
    assert set(inspect.signature(method).parameters) <= described


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_example_parses(command, capsys):
    assert main([command, "--help"]) == 0
    example = " ".join(capsys.readouterr().out.split("Example:")[1].split("\n\n")[0].split())
    program, name, *arguments = shlex.split(example)
    assert (program, name) == ("spacy-eco", command)
    COMMANDS[command].make_context(command, arguments)


def shown_defaults(command):
    shown = {}
    for option in COMMANDS[command].params:
        found = re.search(r"\[default: ([\d.]+)\]", option.help or "")
        if found or type(option.default) in (int, float):
            shown[option.name] = float(found[1]) if found else option.default
    return shown


def test_the_defaults_of_train_are_the_librarys():
    parameters = inspect.signature(spacy_eco.train_model).parameters
    real = vars(EcoWord2Vec(vector_size=trainer.VECTOR_SIZE))
    real |= {name: parameter.default for name, parameter in parameters.items()}
    shown = shown_defaults("train")
    assert len(shown) == 10 and shown.items() <= real.items()


def test_the_defaults_of_siamese_are_the_librarys():
    real = vars(RECIPES["residual"]) | residual().attrs["settings"]
    for function in (spacy_eco.SiameseEncoder, spacy_eco.SiameseEncoder.fit):
        parameters = inspect.signature(function).parameters.items()
        real |= {name: p.default for name, p in parameters if p.default is not None}
    shown = shown_defaults("siamese")
    assert len(shown) == 7 and shown.items() <= real.items()


def test_only_the_command_line_names_flags():
    packages = (Path(module.__file__).parent for module in (gensim_eco, spacy_eco))
    files = [file for package in packages for file in package.rglob("*.py")]
    assert not [
        (file.name, node.value)
        for file in files
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if file.parent.name != "cli" and re.search(r"--[a-z]", str(vars(node).get("value")))
    ]
