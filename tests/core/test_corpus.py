"""Corpus files as people save them."""

import bz2
import gzip
import lzma
import os
import re
import threading
import tracemalloc
import unicodedata
from collections import Counter
from unittest import mock

import numpy as np
import pytest
from backports import zstd
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_eco import EcoWord2Vec
from gensim_eco.training import corpus
from gensim_eco.training.corpus import SENTENCE_END, FileCorpus

TEXT = "the café is open\nthe 鮫 swims\n"
EXPECTED = [["the", "café", "is", "open"], ["the", "鮫", "swims"]]


def read(*files, **options):
    reader = FileCorpus(list(files), **options)
    counts = reader.count()
    words = list(counts.words)
    lines = [[]]
    for piece in reader.ids({word: i for i, word in enumerate(words)}):
        for i in piece:
            lines.append([]) if i == SENTENCE_END else lines[-1].append(words[i])
    assert lines.pop() == []
    assert counts.words == Counter(word for line in lines for word in line)
    assert (counts.total_words, counts.total_sentences) == (sum(map(len, lines)), len(lines))
    return lines


FORMS = {
    "plain": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "joined files with boms": b"".join(x.encode("utf-8-sig") for x in TEXT.splitlines(True)),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16-be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "no last newline": TEXT.rstrip().encode(),
    "blank lines": ("\n" + TEXT.replace("\n", "\n \n\n")).encode(),
    "tabs": TEXT.replace(" ", "\t").encode(),
    "no-break spaces": TEXT.replace(" ", "\xa0").encode(),
    "ideographic spaces": TEXT.replace(" ", "\u3000").encode(),
    "decomposed": unicodedata.normalize("NFD", TEXT).encode(),
    "gz": gzip.compress(TEXT.encode()),
    "bz2": bz2.compress(TEXT.encode("utf-16")),
    "zstd": zstd.compress(TEXT.encode("utf-32")),
    "xz": lzma.compress(TEXT.encode("utf-8-sig")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(tmp_path, form):
    for name in ("corpus", "misnamed.gz"):
        (tmp_path / name).write_bytes(FORMS[form])
        assert read(tmp_path / name) == EXPECTED


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    text=st.text(
        st.sampled_from("ab \n\r\t\x1c\x85\u2028\u2003\u200be\u0301é…")
        | st.characters(codec="utf-8", exclude_characters="\0"),
        max_size=200,
    ),
    chunk=st.integers(1, 40),
    spool=st.booleans(),
)
def test_reader_agrees_with_str_split(tmp_path_factory, text, chunk, spool):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.encode())
    lines = re.split("\r\n|\r|\n", text.replace("\ufeff", " "))
    expected = [[unicodedata.normalize("NFC", w) for w in line.split()] for line in lines]
    with mock.patch.object(corpus, "CHUNK", chunk):
        assert read(path, spool=spool) == [line for line in expected if line]


def test_many_long_and_similar_words(tmp_path):
    random = np.random.default_rng(0)
    words = [f"{'prefix' * (n % 5)}{n}" for n in random.integers(0, 30_000, 60_000)]
    (tmp_path / "corpus").write_text(" ".join([*words, "x" * 300_000]))
    assert read(tmp_path / "corpus") == [[*words, "x" * 300_000]]


@pytest.mark.parametrize("kind", [str, lambda path: path])
def test_a_folder_is_its_files_in_name_order(tmp_path, table_bytes, kind):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "2.txt.gz").write_bytes(gzip.compress("the 鮫 swims".encode()))
    (tmp_path / "a.txt").write_bytes("the café is open".encode())
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    model = EcoWord2Vec(corpus_file=kind(tmp_path), min_count=1, sample=0)
    assert table_bytes(model) == table_bytes(EcoWord2Vec(EXPECTED, min_count=1, sample=0))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_bad_bytes_name_the_file_the_line_and_the_option(tmp_path, ending):
    path = tmp_path / "latin.txt"
    path.write_bytes((f"plain words{ending}" * 70_000 + f"a café{ending}").encode("cp1252"))
    with pytest.raises(ValueError, match=r"latin\.txt, line 70001: .*`encoding`"):
        EcoWord2Vec(corpus_file=path)
    assert "café" in EcoWord2Vec(corpus_file=path, encoding="cp1252", min_count=1, epochs=1).wv


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gzip.compress(TEXT.encode() * 50)[:-12], "cut short"),
        (lzma.compress(TEXT.encode() * 50)[:-20], "cut short"),
        (bz2.compress(TEXT.encode() * 50)[:-12], "cut short"),
        (TEXT.encode("utf-16-le"), "utf-16-le"),
        (b"x" * (3 << 20), "without a space"),
        (b"\x28\xb5\x2f\xfd...", "cut short"),
    ],
    ids=["gz", "xz", "bz2", "utf-16 without a mark", "no spaces", "zstd"],
)
def test_unreadable_files_are_refused(tmp_path, data, message):
    (tmp_path / "corpus").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        EcoWord2Vec(corpus_file=tmp_path / "corpus")


def test_one_line_of_100_mb_trains_whole_in_bounded_memory(tmp_path):
    words = [f"{n:099}" for n in range(1000)]
    with (tmp_path / "text8").open("w") as file:
        file.writelines([" ".join(words) + " "] * 1000)
    tracemalloc.start()
    try:
        model = EcoWord2Vec(vector_size=8, preset="paper", sample=0)
        model.build_vocab(corpus_file=tmp_path / "text8")
        counts = model.train(corpus_file=tmp_path / "text8", total_words=10**6, epochs=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert counts == (10**6, 10**6)
    assert peak < 20e6


@pytest.mark.parametrize("workers", [1, 4, 9])
def test_every_pair_trains_exactly_once(workers):
    """With outputs at zero and no learning, each pair's hierarchical loss is exactly log 2."""
    lengths = [1, 2, 3, 25_000, 140_000, 5]
    text = [["a", "b"] * n for n in lengths]
    model = EcoWord2Vec(
        text,
        vector_size=4,
        preset="paper",
        hs=1,
        negative=0,
        sample=0,
        alpha=1e-30,
        min_alpha=0,
        epochs=2,
        workers=workers,
        compute_loss=True,
    )
    pairs = sum(2 * (2 * n - 1) + 2 * (2 * n - 2) for n in lengths)
    assert model.get_latest_training_loss() == pytest.approx(2 * pairs * np.log(2), rel=1e-7)
    assert model.loss_history == pytest.approx([np.log(2)] * 2)


def test_a_file_changed_after_build_vocab_is_read_again(tmp_path):
    path = tmp_path / "corpus"
    path.write_text("a b c\n")
    model = EcoWord2Vec(min_count=1, sample=0)
    model.build_vocab(corpus_file=path)
    path.write_text("a b c\nc b a\n")
    assert model.train(corpus_file=path, total_words=6, epochs=1) == (6, 6)


def test_max_vocab_size_bounds_a_files_counts(tmp_path):
    (tmp_path / "corpus").write_text("".join(f"the rare{n} shark\n" for n in range(50_000)))
    model = EcoWord2Vec(corpus_file=tmp_path / "corpus", max_vocab_size=100, min_count=1, epochs=1)
    assert dict(zip(model.wv.index_to_key, model.wv.counts(), strict=True)) == {
        "the": 50_000,
        "shark": 50_000,
    }


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_read_once(tmp_path, table_bytes):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(ValueError, match="pipe"):
        EcoWord2Vec(corpus_file=pipe, max_vocab_size=100)
    threading.Thread(target=pipe.write_bytes, args=[TEXT.encode()], daemon=True).start()
    model = EcoWord2Vec(corpus_file=pipe, min_count=1)
    assert table_bytes(model) == table_bytes(EcoWord2Vec(EXPECTED, min_count=1))
