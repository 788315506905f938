"""The parts of a model's build that need neither the data folder nor PyTorch."""

import hashlib

import pytest

from gensim_eco import load_vectors
from gensim_eco.named_models import BUNDLED
from recipes import sources
from recipes.en import licence
from recipes.leaks import Leaks
from recipes.work import Work


@pytest.fixture
def leaks():
    phrase_pairs = [("spate", "sudden rush"), ("double star", "binary")]
    other_pairs = [("pipe dream", "fantasy"), ("Flu", "influenza"), ("hot dog", "dog")]
    return Leaks(phrase_pairs, other_pairs, ["Acme Institute"])


def test_a_pair_is_a_leak_in_either_order_and_any_spelling(leaks):
    assert leaks.is_pair("Binary", "double-star") and leaks.is_pair("flu", "Influenza.")
    assert not leaks.is_pair("binary", "spate")


def test_an_entry_that_mentions_both_sides_is_a_leak(leaks):
    assert leaks.is_within_entry(["spate", "flood", "a sudden rush of water"])
    assert leaks.is_within_entry(["pipe dream", "a hopeless fantasy"])
    assert not leaks.is_within_entry(["spate", "a rush that is sudden"])
    assert not leaks.is_within_entry(["hot dog", "a sausage"])


def test_a_definition_is_a_leak_if_a_benchmark_was_cut_from_it_or_scores_it(leaks):
    assert leaks.is_within_definition("spate", "a sudden rush of water")
    assert leaks.is_within_definition("pipe dream", "Fantasy")
    assert not leaks.is_within_definition("pipe dream", "a hopeless fantasy")


def test_no_third_name_can_join_a_pair(leaks):
    assert leaks.without_paired(["flu", "grippe", "influenza"]) == ["grippe"]
    assert leaks.without_paired(["flu", "grippe"]) == ["flu", "grippe"]


def test_a_build_goes_on_from_its_finished_steps(tmp_path):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    assert Work(tmp_path).result("first", lambda: [1]) == [1]
    with pytest.raises(KeyboardInterrupt):
        Work(tmp_path).file("second", interrupted)

    assert Work(tmp_path).result("first", lambda: [2]) == [1]
    assert Work(tmp_path).file("second", lambda path: path.write_text("all")).read_text() == "all"


def test_a_missing_or_changed_source_is_refused(tmp_path):
    files = {"list.txt": hashlib.sha256(b"shark").hexdigest()}
    source = sources.Source("A list", "its authors", "https://example.org", "1", "CC0", [], files)
    with pytest.raises(SystemExit, match=r"is missing.*example\.org"):
        sources.check_files([source], tmp_path)
    (tmp_path / "list.txt").write_text("whale")
    with pytest.raises(SystemExit, match="is not the file"):
        sources.check_files([source], tmp_path)
    (tmp_path / "list.txt").write_text("shark")
    sources.check_files([source], tmp_path)


def test_the_shipped_model_is_the_one_that_the_list_describes():
    assert load_vectors("en").meta == licence.about()
    assert (BUNDLED / "en" / "LICENSE.txt").read_text("utf-8") == licence.licence_text()
