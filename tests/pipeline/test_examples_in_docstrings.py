"""The examples of spacy_eco's functions and methods run. test_help.py runs those of its classes."""

import doctest
from importlib import import_module

import pytest

import spacy_eco

MODULES = [
    "component",
    "features",
    "linker",
    "pipeline.extensions",
    "siamese.corpus",
    "siamese.encoder",
    "siamese.layers.architectures",
    "siamese.optimizer",
    "siamese.pipe",
]
EXAMPLES = {
    example.name: example
    for module in MODULES
    for example in doctest.DocTestFinder().find(import_module(f"spacy_eco.{module}"))
    if example.examples and example.name.rpartition(".")[2] not in spacy_eco.__all__
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.DocTestRunner().run(EXAMPLES[name]).failed == 0
