import pytest

from spacy_eco import lists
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


@pytest.fixture(scope="session")
def opened_en():
    return lists.load_any_model("en")


@pytest.fixture(autouse=True)
def en_is_opened_once(opened_en, monkeypatch):
    """Opening it takes longer than most commands on a small table."""
    load = lists.load_any_model
    monkeypatch.setattr(
        lists, "load_any_model", lambda model: opened_en if model == "en" else load(model)
    )
