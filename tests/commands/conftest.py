import pytest

from spacy_eco.cli import main

TINY = ["--vector-size", "24", "--window", "2", "--epochs", "2", "--workers", "1", "--no-subwords"]


@pytest.fixture(scope="session")
def tiny():
    """Options that make training take no time."""
    return TINY


@pytest.fixture(scope="session")
def trained(tmp_path_factory, news):
    """The folder that `train` makes of the news. Tests must not change it."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    assert main(["train", str(news), str(folder), *TINY]) == 0
    return folder
