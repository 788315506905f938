import io
import sys
from typing import NamedTuple

import pytest
from gensim.test.utils import datapath

from spacy_eco.cli import main

TINY = ["--vector-size", "24", "--window", "2", "--epochs", "2", "--workers", "1", "--no-subwords"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch):
    """Run a command in this process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        return Outcome(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def refused(run):
    """Run a command that must fail with one line and no output, and return the line."""

    def refused(*arguments, **options):
        status, out, err = run(*arguments, **options)
        assert status != 0 and out == ""
        assert err.startswith("Error: ") and err.count("\n") == 1
        return err

    return refused


@pytest.fixture(scope="session")
def tiny():
    """Options that make training take no time."""
    return TINY


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    """Sixty raw news stories."""
    path = tmp_path_factory.mktemp("news") / "news.txt"
    with open(datapath("lee_background.cor"), encoding="utf-8") as file:  # noqa: PTH123
        path.write_text("".join(file.readlines()[:60]), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def trained(tmp_path_factory, news):
    """The folder that `train` makes of the news. Tests must not change it."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    assert main(["train", str(news), str(folder), *TINY]) == 0
    return folder
