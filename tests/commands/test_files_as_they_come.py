"""Mixed folders, every kind of table, standard input, and odd terminals."""

import gzip
import io
import json
import shutil
import sys
import zipfile

import numpy as np
import pytest
import spacy

from gensim_eco import EcoWord2Vec, PhraseIndex, load_vectors
from gensim_eco.evaluation.readers import read_dataset
from spacy_eco import SiameseEncoder, read_pairs
from spacy_eco.cli import main

pandas = pytest.importorskip("pandas")

TEXTS = ["The police said so.", "AT&T, the café; a\u00a0strike."] * 10
NAMES = ["red tape", "café, ltd", "007"]
PAIRS = [("red tape", "bureaucracy", 4.5), ("AT&amp;T", "telecom", 1.0), ("a b", "c", 2.0)]


def docx():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ("[Content_Types].xml", "_rels/.rels", "word/document.xml"):
            archive.writestr(name, "<a/>")
    return file.getvalue()


OTHERS = {
    "report.pdf": (b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n", "a PDF.*pdftotext"),
    "letter.docx": (docx(), "Word.*plain text"),
    "scan.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "an image.*OCR"),
    "~$letter.docx": (b"\x04Anna" + b" " * 49 + b"\x04\0A\0n\0", "lock file"),
}


def saved(texts, column, path):
    table = pandas.DataFrame({"id": range(len(texts)), column: texts})
    {
        ".xlsx": lambda: table.to_excel(path, index=False),
        ".parquet": lambda: table.to_parquet(path),
        ".json": lambda: table.to_json(path, orient="records", indent=2),
        ".jsonl": lambda: table.to_json(path, orient="records", lines=True),
        ".csv": lambda: table.to_csv(path, index=False),
    }[path.suffix]()
    return path


@pytest.fixture
def train(run, tiny, tmp_path):
    """Train on a source, and give the model's fingerprint and what was said."""

    def train(source, *options, stdin=b""):
        out = tmp_path / "out"
        flags = [*tiny, "--no-index", "--force", *options]
        status, _, err = run("train", source, out, *flags, stdin=stdin)
        assert status == 0, err
        wv = load_vectors(out)
        return (wv.index_to_key, wv.vectors.tobytes()), err

    return train


def test_a_folders_other_files_are_skipped_with_one_warning(train, write):
    plain = write("\n".join(TEXTS), "folder/a.txt")
    for name, (content, _) in OTHERS.items():
        write(content, f"folder/{name}")
    model, err = train(plain.parent)
    assert model == train(plain)[0]
    (warning,) = [line for line in err.splitlines() if "Skipped" in line]
    assert "4 of the 5" in warning and all(name in warning for name in OTHERS)
    assert EcoWord2Vec(corpus_file=plain.parent, epochs=1).corpus_count == len(TEXTS)


@pytest.mark.parametrize("name", OTHERS)
def test_such_a_file_alone_is_named_for_what_it_is(write, name):
    content, message = OTHERS[name]
    path = write(content, f"folder/{name}")
    for source in (path, path.parent):
        with pytest.raises(ValueError, match=message):
            EcoWord2Vec(corpus_file=source)


@pytest.mark.parametrize(
    "start", ["BM25 ranks", "ID3 tags", "GIF89a is", "PAR1 =", "BZh9 is", "%PDF-1.4 is", "PK is"]
)
def test_text_that_starts_like_a_signature_is_text(write, start):
    model = EcoWord2Vec(corpus_file=write(f"{start} here\n" * 9, "a.txt"), epochs=1)
    assert start.split()[0] in model.wv


def test_one_file_in_another_encoding_is_to_be_converted(run, write, tmp_path):
    write("café\n", "folder/a.txt")
    other = write("café au lait\n".encode("cp1252"), "folder/b.txt")
    advice = run("train", other.parent, tmp_path / "out").err
    assert "b.txt" in advice and "Convert that file" in advice and "--encoding" not in advice
    assert "--encoding" in run("train", other, tmp_path / "out").err


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".json", ".jsonl", ".csv"])
def test_train_and_index_take_any_table(run, train, write, tmp_path, suffix, piped):
    def source(texts):
        path = saved(texts, "Body", tmp_path / f"table{suffix}")
        return ("-", path.read_bytes()) if piped else (path, b"")

    path, stdin = source(TEXTS)
    assert train(path, "--on", "body", stdin=stdin)[0] == train(write("\n".join(TEXTS), "a.txt"))[0]
    path, stdin = source(NAMES)
    flags = "--list", "--no-words", "--on", "2nd", "-o", tmp_path / "index"
    assert run("index", "en", path, *flags, stdin=stdin).status == 0
    index = PhraseIndex.load(tmp_path / "index", load_vectors("en"))
    assert {name for name, _ in index.most_similar("police", include="phrases")} == set(NAMES)


@pytest.mark.parametrize("command", [("encode", "en"), ("similar", "en"), ("train", "-", "out")])
def test_standard_input_gets_a_files_checks(run, monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    assert "stdin is damaged" in run(*command, stdin=gzip.compress(b"police\n" * 99)[:-9]).err
    assert "not valid utf-8" in run(*command, stdin="café au lait".encode("cp1252")).err


def test_evaluate_names_the_column_that_it_used(run, write):
    path = write([("one", "other", "similarity"), *PAIRS])
    assert "the 3rd column ('similarity')" in run("evaluate", "en", path).err


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("AT&amp;T,telecom\nR&amp;D,research\n", {}),
        ('"the\nfirst",second\nAT&amp;T,telecom\nR&amp;D,research\n', {"header": True}),
        ('AT&amp;T\t"telecom"\nR&amp;D\t"\nresearch"\n', {}),
        ("AT&amp;T#telecom\nR&amp;D#research\n", {"delimiter": "#"}),
    ],
)
def test_fields_part_where_they_should(write, content, options):
    pairs = read_pairs(write(content, "pairs.txt"), **options)
    assert [pair[:2] for pair in pairs] == [("AT&amp;T", "telecom"), ("R&amp;D", "research")]


def test_places_agree_where_numbers_do_not(write, caplog):
    path = write([(f"note {a}", a, b, score, 1) for a, b, score in PAIRS])
    places = ["2nd", "3rd", "4th"]
    assert read_dataset(path, places).rows == read_dataset(path, [2, 3, 4]).rows == PAIRS
    assert "read the 2nd column, the 3rd column, the 4th column" in caplog.text
    caplog.clear()
    for columns in (places, [1, 2, 3]):
        pairs = read_pairs(path, columns=columns, min_score=0)
        assert [pair[:2] for pair in pairs] == [pair[:2] for pair in PAIRS]
    assert "read the 2nd column, the 3rd column, the 4th column" in caplog.text


@pytest.mark.parametrize("binary", [False, True])
def test_a_word2vec_key_that_was_cut_within_a_character(write, binary):
    rows = {b"one": [1, 2], "café".encode()[:-1]: [3, 4], b"two": [5, 6]}
    lines = (
        key + b" " + (np.float32(row).tobytes() if binary else b"%d %d" % tuple(row)) + b"\n"
        for key, row in rows.items()
    )
    path = write(b"3 2\n" + b"".join(lines), "vectors.bin" if binary else "v.txt")
    assert SiameseEncoder(path, hidden=8).coverage("one two") == 1


def test_a_path_may_start_at_home(run, trained, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))  # which Windows reads instead
    shutil.copytree(trained, tmp_path / "m")
    found = []
    for path in ("~/m", trained):
        nlp = spacy.blank("en")
        nlp.add_pipe("eco_phrase_vectors").load(path)
        found.append(nlp("the police")[:]._.eco_most_similar(5, include="phrases"))
    assert found[0] == found[1] != []
    assert run("encode", "~/m", "--output=~/v.npy", stdin=b"air").status == 0
    assert np.load(tmp_path / "v.npy").shape == (1, 24)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "utf-8"])
def test_json_is_valid_on_any_stdout(write, monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(out := io.BytesIO(), encoding))
    assert main(["encode", "en", str(write("café 😀", "a.txt"))]) == 0
    sys.stdout.flush()
    assert json.loads(out.getvalue())["phrase"] == "café 😀"


def test_a_path_is_printed_without_its_control_codes(run, trained, write, tmp_path):
    folder = tmp_path / "a\x1b[31mb"
    out = run("index", trained, write("air", "a.txt"), "--list", "-o", folder).out
    assert folder.is_dir() and "\x1b" not in out and "[31mb" in out


def test_prose_on_stdin_is_no_table(train, write):
    prose = "Voice, text, and video work\nSo does prose, with a comma\nand without\n" * 9
    assert train("-", stdin=prose.encode())[0] == train(write(prose, "a.txt"))[0]


def test_a_table_may_have_no_header(run, train, write):
    path, flags = write(enumerate(["a b", *["c d"] * 4]), "a.tsv"), ["--on", "2nd", "--no-header"]
    assert "a" in train(path, *flags, "--min-count", 1)[0][0]
    assert len(run("encode", "en", path, *flags).out.splitlines()) == 5
