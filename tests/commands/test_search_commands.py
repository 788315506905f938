import json
import shutil

import numpy as np
import pytest
import spacy
from typer.main import get_group

from gensim_eco import PhraseIndex, load_vectors
from spacy_eco.cli import app

HOSTILE = "fire [bold]$x^2$ \x1b[31m<b> \x9b\u202e"


@pytest.fixture
def wv(trained):
    return load_vectors(trained)


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "copy")


@pytest.mark.parametrize("name", list(get_group(app).commands))
def test_every_command_explains_itself(run, refused, name):
    status, out, _ = run(name, "--help")
    assert status == 0 and f"spacy-eco {name}" in out and name in run().out
    assert f"spacy-eco {name} --help" in refused(name, "--no-such-option")


def test_similar_prints_the_indexs_answers(run, trained, wv):
    expected = PhraseIndex.load(trained / "index", wv).search(["Police said"], 4, include="phrases")
    options = ["-n", 4, "--include", "phrases"]
    status, out, err = run("similar", trained, "Police said", *options)
    header, *rows = out.splitlines()
    assert (status, err, header.split()) == (0, "", ["cosine", "phrase", "count", "example"])
    answer = json.loads(run("similar", trained, "--json", *options, stdin=b"Police said\n\n").out)
    for row, record, match in zip(rows, answer["matches"], expected[0].matches, strict=True):
        assert row.lstrip().startswith(f"{match.similarity:.3f}  {match.text}")
        assert row.lower().count(match.text) >= 2, "the excerpt must show the phrase"
        assert (record["text"], record["count"]) == (match.text, match.count)
        assert record["example"] == match.example


def test_similar_names_unknown_words(run, trained):
    status, out, err = run("similar", trained, "okapi fire", "police")
    assert status == 0 and "'okapi'" in err and "# okapi fire" in out and "# police" in out
    status, out, err = run("similar", trained, "okapi")
    assert (status, out) == (1, "") and "no vector" in err and "'okapi'" in err


def test_the_bundled_model_answers_with_words_and_terms(run):
    matches = json.loads(run("similar", "en", "killer shark", "--json").out)["matches"]
    assert len(matches) == 10
    assert {match["kind"] for match in matches} == {"word", "term"}
    assert json.loads(run("info", "en", "--json").out)["words"] == len(load_vectors("en"))


def test_corpus_text_stays_text(run, trained, tmp_path):
    (tmp_path / "list.txt").write_text(f"{HOSTILE}\n\nthe police\n", "utf-8")
    assert "2 phrases" in run("index", trained, tmp_path / "list.txt", "--list", "-o", tmp_path).out
    search = ["similar", trained, HOSTILE + " crews", "--index", tmp_path, "--include", "phrases"]
    table, as_json = run(*search), run(*search, "--json")
    assert r"fire [bold]$x^2$ \x1b[31m<b> \x9b\u202e" in table.out
    assert HOSTILE in [match["text"] for match in json.loads(as_json.out)["matches"]]
    assert not set("\x1b\x9b\u202e") & set(table.out + table.err + as_json.out + as_json.err)


def test_index_collects_another_corpus(run, refused, copy, wv, tmp_path):
    (tmp_path / "more.csv").write_text("id,body\n1,The Fire Service came.\n2,A fire service.\n")
    command = ["index", copy, tmp_path / "more.csv", "--text-field", "body"]
    assert "--force" in refused(*command)
    assert "--min-phrase-count" in run(*command, "--force").err
    assert run(*command, "--force", "--min-phrase-count", 2).status == 0
    [match] = PhraseIndex.load(copy / "index", wv).search(["fire"], include="phrases")[0].matches
    assert (match.text, match.count, match.example) == ("fire service", 2, "The Fire Service came.")
    assert "--output" in refused("index", "en", tmp_path / "more.csv")
    assert "in the way" in refused(*command, "-o", copy, "--force")


def test_a_pipeline_without_a_parser_falls_back_to_ngrams(run, refused, trained, news, tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    command = ["index", trained, news, "--pipeline", tmp_path / "blank", "-o", tmp_path / "index"]
    assert "language" in refused(*command, "--lang", "de")
    assert "Collecting n-grams" in run(*command).err
    manifests = [folder / "index" / "manifest.json" for folder in (tmp_path, trained)]
    assert manifests[0].read_text() == manifests[1].read_text()


def test_another_models_index_is_refused(refused, trained):
    assert "another encoder" in refused("similar", "en", "fire", "--index", trained / "index")


def test_encode_gives_a_row_for_every_line(run, refused, trained, wv, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_eco.cli.encode._PHRASES_AT_ONCE", 3)
    phrases = ["Police said", "", "okapi", "okapi fire"] * 3
    text = "\r\n".join(phrases)
    (tmp_path / "in.txt").write_bytes(text.encode("utf-16"))
    command = ["encode", trained, tmp_path / "in.txt", "-o", tmp_path / "out.npy"]
    status, out, err = run(*command)
    assert (status, out) == (0, "") and "12 phrases; 6 got zeros" in err
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), wv.encode(phrases))
    assert "--force" in refused(*command)
    run(*command, "--force", "--composition", "edges")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), wv.encode(phrases, "edges"))

    out = run("encode", trained, stdin=text.encode("utf-8-sig")).out
    records = [json.loads(line) for line in out.splitlines()]
    assert [record["phrase"] for record in records] == phrases
    assert [record["coverage"] for record in records[:4]] == [1, 0, 0, 0.5]
    vectors = np.array([record["vector"] for record in records], np.float32)
    np.testing.assert_array_equal(vectors, wv.encode(phrases))
    run("encode", trained, "-", "-o", tmp_path / "out.jsonl", stdin=text.encode())
    assert (tmp_path / "out.jsonl").read_text() == out


def test_a_bom_on_stdin_is_no_part_of_the_first_phrase(run, trained):
    out = run("encode", trained, "--encoding", "UTF8", stdin="fire".encode("utf-8-sig")).out
    assert json.loads(out)["phrase"] == "fire"


def test_a_list_is_never_cut_or_read_as_a_table_in_silence(run, refused, trained, tmp_path):
    (tmp_path / "names.csv").write_text("id,name\n1,police station\n")
    command = ["index", trained, tmp_path / "names.csv", "--list", "-o", tmp_path / "out"]
    assert "--max-phrases" in refused(*command, "--max-phrases", 1)
    assert "whole line" in run(*command).err


def test_encode_of_nothing_is_an_empty_matrix(run, trained, tmp_path):
    run("encode", trained, "-o", tmp_path / "out.npy")
    assert np.load(tmp_path / "out.npy").shape == (0, 24)


def test_encode_mistakes(refused, trained, tmp_path):
    assert ".npy" in refused("encode", trained, "-o", tmp_path / "out.txt")
    assert "edges" in refused("encode", trained, "--composition", "sum")
    for not_a_file in ("killer shark", tmp_path):
        assert f"no file {not_a_file}. Give" in refused("encode", trained, not_a_file)
    assert "--encoding" in refused("encode", trained, "-o", tmp_path / "a.npy", stdin=b"caf\xe9\n")
    assert "not an exported model" in refused("encode", tmp_path)
    assert not list(tmp_path.iterdir())


def test_info_describes_the_model_and_its_index(run, trained, wv):
    facts = json.loads(run("info", trained, "--json", "--verify").out)
    assert (facts["words"], facts["vector_size"], facts["verified"]) == (len(wv), 24, True)
    assert (facts["fingerprint"], facts["training"]["epochs"]) == (wv.fingerprint, 2)
    assert facts["index"]["phrases"] == len(PhraseIndex.load(trained / "index", wv))
    assert json.loads(run("info", trained / "index", "--json").out)["index"] == facts["index"]
    assert "not checked" in run("info", trained).out


@pytest.mark.parametrize("part", [".", "index"])
def test_info_verify_finds_an_altered_byte(refused, copy, part):
    [tables] = (copy / part).glob("*.safetensors")
    data = bytearray(tables.read_bytes())
    data[len(data) // 2] ^= 1
    tables.write_bytes(data)
    assert "checksum" in refused("info", copy, "--verify")
