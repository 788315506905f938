import json
import shutil
import socket
import sys
from unittest.mock import Mock

import numpy as np
import pytest
import spacy

from gensim_eco import EcoWord2Vec, PhraseIndex, load_vectors
from spacy_eco import load_model, train_model
from spacy_eco.corpus import trainer


def test_raw_text_becomes_a_model_that_spacy_reads(trained):
    assert sorted(path.name.split("-")[0] for path in trained.iterdir()) == [
        "index",
        "manifest.json",
        "tables",
    ]
    wv = load_vectors(trained)
    assert {"sydney", ",", "'s"} <= set(wv.index_to_key) and "Sydney" not in wv
    assert wv.meta["lang"] == "en" and len(wv.meta["loss_history"]) == 2
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors").load(trained)
    span = nlp("Fires near Sydney")[:]
    np.testing.assert_allclose(span._.eco_vector, wv.phrase_vector("fires near sydney"))
    index = PhraseIndex.load(trained / "index", wv)
    assert span._.eco_most_similar(3) == index.most_similar("fires near sydney", 3)


def test_tokenized_text_gives_the_librarys_model_with_its_defaults(run, tmp_path, news):
    status, out, err = run(
        "train", news, tmp_path, "--tokenized", "--no-index", "--epochs", 1, "--vector-size", 24
    )
    assert status == 0 and "Saved" in out and "tokenizing" not in err
    expected = EcoWord2Vec(corpus_file=news, epochs=1, vector_size=24).wv
    wv = load_vectors(tmp_path)
    assert wv.index_to_key == expected.index_to_key and "Sydney" in wv
    np.testing.assert_array_equal(wv.vectors, expected.vectors)
    assert not (tmp_path / "index").exists()


def test_progress_speed_and_loss_go_to_stderr(run, tmp_path, news, tiny):
    _, out, err = run("train", news, tmp_path, *tiny)
    for shown in ("Training: ", "epoch 2/2", "words/s", ", loss ", "times as long"):
        assert shown in err and shown not in out


def test_records_quantised_and_approximate(run, tmp_path, news, tiny, trained):
    records = [json.dumps({"body": line}) for line in news.read_text("utf-8").splitlines()]
    (tmp_path / "a.jsonl").write_text("\n".join(records))
    options = ["--text-field", "body", "--dtype", "int8", "--approximate"]
    assert run("train", tmp_path / "a.jsonl", tmp_path / "out", *tiny, *options).status == 0
    wv, original = load_vectors(tmp_path / "out"), load_vectors(trained)
    assert wv.index_to_key == original.index_to_key
    np.testing.assert_allclose(wv.vectors, original.vectors, atol=abs(original.vectors).max() / 100)
    facts = json.loads(run("info", tmp_path / "out", "--json").out)
    assert (facts["dtype"], facts["index"]["search"]) == ("int8", "approximate")


def test_a_language_without_spaces_is_searched_with_plain_strings(run, tmp_path, tiny):
    (tmp_path / "zh.txt").write_text("我们喜欢北京大学。他们喜欢上海大学。\n" * 20, "utf-8")
    assert run("train", tmp_path / "zh.txt", tmp_path / "out", "--lang", "zh", *tiny).status == 0
    answer = json.loads(run("similar", tmp_path / "out", "北京大学", "--json", "-n", 99).out)
    texts = [match["text"] for match in answer["matches"]]
    assert "喜欢北京" in texts and "北京大学" not in texts and not answer["unknown_words"]


def test_a_stopped_run_resumes_to_the_same_bytes(
    run, refused, tmp_path, news, tiny, trained, monkeypatch
):
    class Stopped(EcoWord2Vec):
        def __new__(cls, progress=None, **arguments):
            def stop(state):
                progress(state)
                if state.epoch == 2:
                    raise KeyboardInterrupt

            return EcoWord2Vec(progress=stop, **arguments)

    out = tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "EcoWord2Vec", Stopped)
        status, _, err = run("train", news, out, *tiny)
    assert status == 130 and "--resume" in err
    assert [path.name for path in out.iterdir()] == ["checkpoint"]

    assert "--resume" in refused("train", news, out, *tiny)
    assert "epochs = 2, not 3" in refused("train", news, out, "--resume", "--epochs", 3)
    (tmp_path / "other.txt").write_text(news.read_text("utf-8")[500:], "utf-8")
    assert "corpus" in refused("train", tmp_path / "other.txt", out, "--resume")

    assert run("train", news, out, "--resume").status == 0
    assert load_vectors(out).fingerprint == load_vectors(trained).fingerprint
    assert not (out / "checkpoint").exists()
    assert "no unfinished run" in refused("train", news, out, "--resume")


def test_a_run_that_failed_to_save_loses_no_training(
    run, tmp_path, news, tiny, trained, monkeypatch
):
    def full_disk(*arguments, **options):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("gensim_eco.EcoKeyedVectors.export", full_disk)
        assert run("train", news, tmp_path, *tiny).status == 1
    assert run("train", news, tmp_path, *tiny, "--resume").status == 0
    assert load_vectors(tmp_path).fingerprint == load_vectors(trained).fingerprint


def test_a_run_stopped_while_indexing_resumes(run, tmp_path, news, tiny, trained, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            "spacy_eco.corpus.indexing.Indexer.index_corpus", Mock(side_effect=KeyboardInterrupt)
        )
        status, _, err = run("train", news, tmp_path, *tiny)
    assert status == 130 and "--resume" in err
    assert run("train", news, tmp_path, *tiny, "--resume").status == 0
    for part in ("manifest.json", "index/manifest.json"):
        assert (tmp_path / part).read_text() == (trained / part).read_text()
    assert not (tmp_path / "checkpoint").exists()


def test_a_checkpoint_of_the_users_own_is_left_alone(run, refused, tmp_path, news, tiny):
    (tmp_path / "checkpoint").write_text("mine")
    assert "in the way" in refused("train", news, tmp_path, *tiny)
    theirs = tmp_path / "out" / "checkpoint" / "options.json"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    assert run("train", news, tmp_path / "out", *tiny, "--no-index").status == 0
    assert list(theirs.parent.iterdir()) == [theirs] and theirs.read_text() == "mine"


def test_half_an_index_goes_with_its_model(run, tmp_path, news, tiny, trained):
    out = shutil.copytree(trained, tmp_path / "out")
    (out / "index" / "manifest.json").unlink()
    (out / "index" / "mine.safetensors").touch()
    assert run("train", news, out, *tiny, "--force", "--no-index").status == 0
    assert [path.name for path in (out / "index").iterdir()] == ["mine.safetensors"]
    assert run("similar", out, "fire").status == 0


def test_another_code_for_a_language_is_recorded_as_spacys_own(run, tmp_path, news, tiny):
    assert run("train", news, tmp_path, *tiny, "--lang", "eng", "--no-index").status == 0
    assert load_vectors(tmp_path).meta["lang"] == "en"


def test_a_model_is_replaced_only_on_request(run, refused, tmp_path, news, tiny):
    (tmp_path / "notes.txt").write_text("mine")
    run("train", news, tmp_path, *tiny)
    first = load_vectors(tmp_path).fingerprint
    assert "--force" in refused("train", news, tmp_path, *tiny, "--seed", 5)
    assert load_vectors(tmp_path).fingerprint == first
    assert run("train", news, tmp_path, *tiny, "--seed", 5, "--force", "--no-index").status == 0
    assert load_vectors(tmp_path).fingerprint != first
    assert run("similar", tmp_path, "fire").status == 0, "the old model's index must be gone"
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_mistakes_are_one_line_and_leave_nothing(refused, tmp_path, news, tiny):
    out = tmp_path / "out"
    assert "does not exist" in refused("train", tmp_path / "missing", out)
    assert "--epochs" in refused("train", news, out, "--epochs", 0)
    assert "no language" in refused("train", news, out, "--lang", "elvish")
    assert "spacy download" in refused("train", news, out, "--pipeline", "missing_pipeline")
    for package in ("numpy", "pytest"):
        assert "does not load" in refused("train", news, out, "--pipeline", package)
    assert "Errno" not in refused("train", __file__, news / "out", *tiny)
    assert "min_count" in refused("train", news, out, *tiny, "--min-count", 10**6)
    (tmp_path / "empty.txt").touch()
    assert "no words" in refused("train", tmp_path / "empty.txt", out, "--tokenized")
    assert "is a file" in refused("train", news, news)
    assert "inside the corpus" in refused("train", news.parent, news.parent / "out")
    assert not out.exists()
    (tmp_path / "manifest.json").write_text("{}")
    assert "in the way" in refused("train", news, tmp_path, "--force")


def test_a_dask_cluster_trains_the_same_model(run, tmp_path, news, tiny, trained):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        status, _, err = run(
            "train", news, tmp_path, *tiny, "--scheduler", cluster.scheduler_address
        )
        assert status == 0, err
        assert cluster.scheduler.n_tasks > 0
    np.testing.assert_array_equal(load_vectors(tmp_path).vectors, load_vectors(trained).vectors)


def test_the_library_takes_a_client_and_leaves_it_open(tmp_path, news, trained):
    distributed = pytest.importorskip("distributed")
    settings = {"vector_size": 24, "epochs": 2, "subwords": False, "index": False}
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        wv = train_model(news, tmp_path, client=client, **settings)
        assert client.status == "running" and client.cluster.scheduler.n_tasks > 0
    np.testing.assert_array_equal(wv.vectors, load_vectors(trained).vectors)


def test_settings_may_be_numpy_numbers(tmp_path, news):
    settings = {"vector_size": np.int64(24), "epochs": 1, "sample": np.float32(0.5)}
    wv = train_model(news, tmp_path, index=False, subwords=False, **settings)
    assert settings.items() <= wv.meta["training"].items()


def test_a_missing_scheduler_or_dask_is_one_line(refused, tmp_path, news, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(trainer, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        command = [
            "train",
            news,
            tmp_path,
            "--scheduler",
            "{}:{}".format(*not_listening.getsockname()),
        ]
        assert "No Dask scheduler answers" in refused(*command)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "spacy-eco[dask]" in refused(*command)


def test_the_library_trains_what_the_command_trains(tmp_path, news, trained, capsys):
    settings = {"vector_size": 24, "epochs": 2, "subwords": False}
    wv = train_model(str(news), str(tmp_path / "out"), **settings)
    assert capsys.readouterr() == ("", "")
    assert wv.fingerprint == load_model(tmp_path / "out").fingerprint
    for part in ("manifest.json", "index/manifest.json"):
        assert (tmp_path / "out" / part).read_text() == (trained / part).read_text()
    with pytest.raises(FileExistsError, match="`force`"):
        train_model(news, tmp_path / "out", **settings)


@pytest.mark.parametrize(
    "mistake",
    [{"epoch": 2}, {"dtype": "int4"}, {"format": "xls"}, {"max_phrases": 0}, {"corpus_file": "x"}],
)
def test_the_library_refuses_a_mistake_before_any_work(tmp_path, news, mistake):
    with pytest.raises((TypeError, ValueError), match=next(iter(mistake))):
        train_model(news, tmp_path / "out", **mistake)
    assert not (tmp_path / "out").exists()
