import gc
import io
import re
import shutil
import signal
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from gensim.test.utils import datapath

from gensim_eco import EcoWord2Vec
from spacy_eco import SiameseEncoder
from spacy_eco.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def pytest_configure():
    # A shell starts background jobs with Ctrl-C ignored, and the tests of Ctrl-C would then hang.
    signal.signal(signal.SIGINT, signal.default_int_handler)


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


@pytest.fixture
def forget():
    """Delete a model's folder, and collect the models that nothing holds any more."""

    def forget(folder):
        (folder / "manifest.json").unlink()
        # Windows can't delete matrices that are mapped, but without a manifest they won't open.
        shutil.rmtree(folder, ignore_errors=sys.platform == "win32")
        gc.collect()

    return forget


@pytest.fixture
def xx_by_name(tmp_path_factory, monkeypatch):
    """Make the name "xx" known, as pip would, whether or not its package is installed."""
    project = Path(__file__).parent.parent / "models" / "xx"
    if not project.is_dir():
        pytest.skip("models/xx is in the repository, and not in the sdist")
    record = tmp_path_factory.mktemp("site") / "spacy_eco_xx-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: spacy-eco-xx\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[spacy_eco_models]\nxx = spacy_eco_xx\n")
    monkeypatch.syspath_prepend(record.parent)
    monkeypatch.syspath_prepend(project)


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    """Sixty raw news stories."""
    path = tmp_path_factory.mktemp("news") / "news.txt"
    with open(datapath("lee_background.cor"), encoding="utf-8") as file:  # noqa: PTH123
        path.write_text("".join(file.readlines()[:60]), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def lee_sentences():
    """The news text in gensim's test data: lower case, with punctuation as tokens."""
    text = Path(datapath("lee_background.cor")).read_text("utf-8").lower()
    token = re.compile(r"\w+(?=n't)|n't|'s\b|\w+|\S")
    return [token.findall(sentence) for sentence in re.split(r"(?<=[.!?])\s+", text.strip())]


@pytest.fixture(scope="session")
def small_wv(lee_sentences):
    return EcoWord2Vec(lee_sentences, vector_size=48, min_count=2, epochs=10).wv.snapshot()


@pytest.fixture
def write(tmp_path):
    def write(content, name="pairs.tsv", separator="\t"):
        if not isinstance(content, str | bytes):
            content = "".join(separator.join(map(str, row)) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def random_pairs():
    """Different pairs of two-word phrases."""

    def random_pairs(count, seed=0):
        words = [a + b for a in "bcdfghjk" for b in "aeiou"]
        draws = np.random.default_rng(seed).permuted(np.tile(words, (count, 1)), axis=1)
        return [(f"{a} {b}", f"{c} {d}") for a, b, c, d in draws[:, :4]]

    return random_pairs


@pytest.fixture
def benchmark_folder(write, random_pairs):
    """Made-up rows in the layout of each public benchmark."""
    rng = np.random.default_rng(1)

    def scored(seed):
        return [(a, b, round(rng.uniform(1, 5), 1)) for a, b in random_pairs(40, seed)]

    def labelled(seed):
        return [(a, b, row % 2) for row, (a, b) in enumerate(random_pairs(40, seed))]

    header = ["pair", "term1", "term2", "term2: kind", "source", "relation", "relatedness score"]
    bird = [(f"({a}, {b})", a, b, "bigram", "wiki", "None", s) for a, b, s in scored(1)]
    turney = [(a, b.split()[0], *a.split(), "w", "x", "y", "z") for a, b in random_pairs(40, 2)]
    write([header, *bird], "benchmarks/bird.tsv")
    write(turney, "benchmarks/turney.txt", " | ")
    write(scored(3), "benchmarks/annotated-ppdb.dev.txt", "|||")
    write(scored(4), "benchmarks/annotated-ppdb.test.txt", "|||")
    write(
        [(s, "[NP]", a, b, "1.0,2.0") for a, b, s in scored(5)], "benchmarks/ppdb-human-scores.tsv"
    )
    write(labelled(6), "benchmarks/semeval2013-5a.train.tsv")
    return write(labelled(7), "benchmarks/semeval2013-5a.test.tsv").parent


@pytest.fixture
def meaning_folder(write):
    """A few flips and idioms, in the layout of the public files."""
    flips = [
        ("compound", "meaning", "reverse_meaning"),
        ("boat house", "a shed by a lake", "a floating home"),
        ("game table", "furniture for playing", "a pastime such as chess"),
        ("lamp oil", "a fuel", "an old light"),
        ("juice orange", "a citrus fruit", "a breakfast drink"),
    ]
    compounds = [
        ("lang", "compound", "class", "synonym", "word_by_word"),
        ("en", "red tape", "NC", "bureaucracy", "crimson ribbon"),
        ("en", "cold feet", "NC", "nervousness", "chilly toes"),
        ("en", "oak door", "C", "wooden entrance", "timber gate"),
        ("en", "night cap", "PC", "late drink", "evening hat"),
        ("pt", "pé frio", "NC", "azarado", "pata gelada"),
    ]
    write(flips, "meanings/flips.tsv")
    return write(compounds, "meanings/compounds.tsv").parent


@pytest.fixture
def job_folder(write, random_pairs, tmp_path):
    """Made-up rows in the layout of the six jobs."""
    for seed, job in enumerate(["autofj", "job-titles", "diseases", "banking77"]):
        names = [name for name, _ in random_pairs(20, seed)]
        write([("id", "name"), *enumerate(names)], f"jobs/{job}/list.tsv")
        for split, word in (("dev", 0), ("test", 1)):
            queries = [name.split()[word] for name in names]
            write([("id", "query"), *enumerate(queries)], f"jobs/{job}/{split}.tsv")
    for seed, file in enumerate(["patent/dev", "patent/test", "stsb/dev", "stsb/test"]):
        rows = [(a, b, row % 5) for row, (a, b) in enumerate(random_pairs(20, seed))]
        write([("a", "b", "score"), *rows], f"jobs/{file}.tsv")
    return tmp_path / "jobs"


@pytest.fixture(scope="session")
def pairs(small_wv):
    """Made-up synonyms that the base can't know: each word, and two others in several frames."""
    words = [word for word in small_wv.index_to_key[100:400] if word.isalpha()]
    frames = ["{} {}", "the {} {}", "a {} {}", "{} of {}", "{} {} here"]
    return [
        (words[at], frame.format(words[at + 30], words[at + 60]))
        for frame in frames
        for at in range(30)
    ]


@pytest.fixture(scope="session")
def fit(small_wv, pairs):
    def fit(seed=0, strength=0.6, **options):
        options = {"epochs": 2, "batch_size": 16, "learn_rate": 0.01, **options}
        return SiameseEncoder(small_wv, hidden=8, seed=seed, strength=strength).fit(
            pairs, **options
        )

    return fit
