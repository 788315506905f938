import itertools
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from gensim_eco import PhraseIndex, load_vectors
from spacy_eco.plots.map_layout import flatten, place_labels

pytest.importorskip("matplotlib")


def texts(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_map_labels_phrases_and_neighbours_as_plain_text(run, trained, tmp_path):
    odd = "fire $\\bad{$ <b> \x1b"
    status, _, err = run("plot", trained, "police said", odd, "okapi", "-o", tmp_path / "map.svg")
    assert status == 0 and "'okapi' has no vector" in err
    neighbours = PhraseIndex.load(trained / "index", load_vectors(trained)).most_similar
    expected = {"police said", "fire $\\bad{$ <b> \\x1b", *dict(neighbours("police said", 8))}
    assert expected <= set(texts(tmp_path / "map.svg")) - {"okapi"}


def test_a_lone_phrase_makes_a_png(run, refused, trained, tmp_path):
    command = ["plot", trained, "fire 火", "-n", 0, "-o", tmp_path / "map.png"]
    assert ".svg" in run(*command).err
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert "--force" in refused(*command)


def test_the_loss_curve_draws_the_recorded_losses(run, trained, tmp_path):
    from matplotlib.figure import Figure

    from spacy_eco.plots.figures import loss_curve

    assert run("plot", trained, "--loss", "-o", tmp_path / "loss.svg").status == 0
    assert "epoch" in texts(tmp_path / "loss.svg")
    loss_curve(figure := Figure(), [3.0, 2.5])
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[1, 3], [2, 2.5]]


def test_plot_mistakes(refused, trained, small_wv, tmp_path, monkeypatch):
    output = ["-o", tmp_path / "a.png"]
    assert "--loss" in refused("plot", trained, *output)
    assert ".png" in refused("plot", trained, "fire", "-o", tmp_path / "a.gif")
    assert "--topn" in refused("plot", trained, "fire", "-n", 500, *output)
    assert "nothing to draw" in refused("plot", trained, "okapi", *output)
    small_wv.export(tmp_path / "bare")
    assert "no record of its loss" in refused("plot", tmp_path / "bare", "--loss", *output)
    monkeypatch.delattr("spacy_eco.plots.figures")
    monkeypatch.delitem(sys.modules, "spacy_eco.plots.figures")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "spacy-eco[plot]" in refused("plot", trained, "fire", *output)
    assert not (tmp_path / "a.png").exists()


def test_three_points_keep_their_distances():
    vectors = np.array([[1, 0, 0], [0.6, 0.8, 0], [0.5, 0.5, 0.5**0.5]])
    np.testing.assert_allclose(pdist(flatten(vectors)), pdist(vectors), atol=1e-4)


def test_labels_of_a_heap_of_points_do_not_overlap():
    dots = np.random.default_rng(0).normal(500, 30, size=(25, 2))
    centres = place_labels(dots, np.tile([90.0, 14], (25, 1)), np.array([[0, 0], [1000, 1000]]))
    assert all((abs(a - b) >= [90, 14]).any() for a, b in itertools.combinations(centres, 2))
