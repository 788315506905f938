"""gensim's `save` and `load`, checkpoints, and saves that fail."""

import io
import os
import pickle
import signal

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, load_vectors
from gensim_eco.store import pickles

SMALL = {"vector_size": 24, "min_count": 2, "epochs": 3}
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and resource limits")


@pytest.fixture(scope="module")
def model(sentences):
    return EcoWord2Vec(sentences, **SMALL)


@pytest.fixture(scope="module")
def other(sentences):
    return EcoWord2Vec(sentences, seed=2, **SMALL)


@pytest.mark.parametrize(
    ("name", "sep_limit", "mmap"),
    [("model", 10**7, None), ("model", 0, None), ("model", 0, "r"), ("model.gz", 0, None)],
)
def test_round_trip(model, tmp_path, table_bytes, name, sep_limit, mmap):
    model.save(tmp_path / name, sep_limit=sep_limit)
    loaded = EcoWord2Vec.load(tmp_path / name, mmap=mmap)
    assert table_bytes(loaded) == table_bytes(model)
    assert isinstance(loaded.wv.subword_vectors, np.memmap) == bool(mmap)
    assert np.array_equal(loaded.wv.encode(["a Palestinean"]), model.wv.encode(["a Palestinean"]))
    assert table_bytes(Word2Vec.load(str(tmp_path / name))) == table_bytes(model)


def test_a_loaded_model_trains_on_as_the_original_would(sentences, table_bytes):
    model, file = EcoWord2Vec(sentences, hs=1, **SMALL), io.BytesIO()
    model.save(file)
    loaded = pickle.loads(file.getvalue())
    for each in (model, loaded):
        each.train(sentences, total_examples=300, epochs=1)
    assert table_bytes(loaded) == table_bytes(model)


def test_callbacks_and_open_files_are_not_stored(tmp_path):
    class Local(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.save(tmp_path / "during")

    (tmp_path / "corpus").write_text("a b c\n" * 9)
    model = EcoWord2Vec(
        corpus_file=tmp_path / "corpus", callbacks=[Local()], progress=lambda _: None, epochs=1
    )
    model.build_vocab(corpus_file=tmp_path / "corpus", update=True)
    model.save(tmp_path / "after")
    assert [len(EcoWord2Vec.load(tmp_path / name).wv) for name in ("during", "after")] == [3, 3]


def test_plain_gensim_files_are_refused(sentences, tmp_path):
    plain = Word2Vec(sentences, **SMALL)
    plain.save(str(tmp_path / "model"))
    plain.wv.save(str(tmp_path / "wv"))
    with pytest.raises(TypeError, match=r"Word2Vec\.load"):
        EcoWord2Vec.load(tmp_path / "model")
    with pytest.raises(TypeError, match=r"KeyedVectors\.load"):
        EcoKeyedVectors.load(tmp_path / "wv")


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("victim", ["model", "model.*.wv.vectors.npy"])
def test_truncated_and_missing_files(model, tmp_path, victim, mmap):
    model.save(tmp_path / "model", sep_limit=0)
    (file,) = tmp_path.glob(victim)
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(ValueError, match="truncated"):
        EcoWord2Vec.load(tmp_path / "model", mmap)
    file.unlink()
    with pytest.raises(FileNotFoundError, match="is missing"):
        EcoWord2Vec.load(tmp_path / "model", mmap)


def test_a_newer_format_is_refused(model, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pickles, "PICKLE_VERSION", pickles.PICKLE_VERSION + 1)
        model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="Upgrade spacy-eco"):
        EcoWord2Vec.load(tmp_path / "model")


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps files that are mapped")
def test_saving_again_removes_only_its_own_old_arrays(model, other, tmp_path, table_bytes):
    model.save(tmp_path / "model", sep_limit=0)
    model.save(tmp_path / "model.backup", sep_limit=0)
    (tmp_path / "model.wv.vectors.npy").write_text("mine")
    mapped, files = EcoWord2Vec.load(tmp_path / "model", "r"), len(list(tmp_path.iterdir()))
    other.save(tmp_path / "model", sep_limit=0)
    assert len(list(tmp_path.iterdir())) == files
    assert table_bytes(EcoWord2Vec.load(tmp_path / "model")) == table_bytes(other)
    assert table_bytes(EcoWord2Vec.load(tmp_path / "model.backup")) == table_bytes(mapped)


WAYS = {
    "save": (lambda m, path: m.save(path, sep_limit=0), lambda path: EcoWord2Vec.load(path).wv),
    "export": (lambda m, path: m.wv.export(path), load_vectors),
    "word2vec": (
        lambda m, path: m.wv.save_word2vec_format(path, binary=True),
        KeyedVectors.load_word2vec_format,
    ),
}


def reopen(way, path):
    return WAYS[way][1](path, **({"binary": True} if way == "word2vec" else {})).vectors


@needs_fork
@pytest.mark.parametrize("way", WAYS)
def test_a_full_disk_leaves_the_previous_model(model, other, tmp_path, way):
    import resource

    save = WAYS[way][0]
    save(model, tmp_path / "model")
    files, limits = sorted(tmp_path.rglob("*")), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, limits[1]))
    try:
        with pytest.raises(OSError):
            save(other, tmp_path / "model")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert sorted(tmp_path.rglob("*")) == files
    assert np.array_equal(reopen(way, tmp_path / "model"), model.wv.vectors)
    save(other, tmp_path / "model")
    assert np.array_equal(reopen(way, tmp_path / "model"), other.wv.vectors)


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("way", WAYS)
def test_a_save_killed_at_any_write_leaves_the_previous_model(model, other, tmp_path, way):
    save, path = WAYS[way][0], tmp_path / "model"
    save(model, path)
    for survivals in range(20):
        if not (child := os.fork()):
            lives = iter(range(survivals))
            os.fsync = lambda _, lives=lives: (
                next(lives, None) is None and os.kill(os.getpid(), signal.SIGKILL)
            )
            try:
                save(other, path)
            finally:
                os._exit(0)
        if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
            break
        assert np.array_equal(reopen(way, path), model.wv.vectors)
    assert survivals > 0 and not list(tmp_path.rglob(".*"))
    assert len(list(tmp_path.rglob("*.safetensors"))) == (way == "export")
    assert np.array_equal(reopen(way, path), other.wv.vectors)


@pytest.mark.parametrize("binary", [False, True])
def test_keys_with_spaces_never_reach_a_word2vec_file(make_vectors, tmp_path, binary):
    with pytest.raises(ValueError, match=r"'new york'.*export"):
        make_vectors(["a", "new york"]).save_word2vec_format(tmp_path / "v", binary=binary)
    assert not list(tmp_path.iterdir())


class Crash(CallbackAny2Vec):
    def __init__(self, after):
        self.left = after

    def on_epoch_begin(self, model):
        if not self.left:
            raise KeyboardInterrupt
        self.left -= 1


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize("after", [1, 2])
def test_resume_reaches_the_same_bytes(model, sentences, tmp_path, table_bytes, from_file, after):
    def corpus(text):
        (tmp_path / "corpus").write_text("\n".join(map(" ".join, text)), "utf-8")
        return {"corpus_file": tmp_path / "corpus"} if from_file else {"sentences": text}

    checkpoint = tmp_path / "checkpoint"
    options = {"checkpoint": checkpoint, "callbacks": [Crash(after)], "compute_loss": True}
    with pytest.raises(KeyboardInterrupt):
        EcoWord2Vec(**corpus(sentences), **options, **SMALL)
    with pytest.raises(ValueError, match="not the corpus"):
        EcoWord2Vec.resume(checkpoint, **corpus(sentences[::-1] if from_file else sentences[1:]))
    for workers in (1, 3):  # the second resumes from the last epoch's checkpoint
        resumed = EcoWord2Vec.resume(checkpoint, **corpus(sentences), workers=workers)
        assert table_bytes(resumed) == table_bytes(model)
        assert len(resumed.loss_history) == 3
    EcoWord2Vec.remove_checkpoint(checkpoint)
    assert [file.name for file in tmp_path.iterdir()] == ["corpus"]


def test_a_continued_run_with_locks_resumes_too(sentences, tmp_path, table_bytes):
    straight, stopped = (EcoWord2Vec(sentences, **SMALL) for _ in range(2))
    for each in (straight, stopped):
        each.wv.vectors_lockf = np.arange(len(each.wv)) % 2
    straight.train(sentences, total_examples=300, epochs=2)
    with pytest.raises(KeyboardInterrupt):
        stopped.train(
            sentences, None, 300, None, 2, callbacks=[Crash(1)], checkpoint=tmp_path / "c"
        )
    assert table_bytes(EcoWord2Vec.resume(tmp_path / "c", sentences)) == table_bytes(straight)


def test_a_finished_model_is_not_a_checkpoint(model, sentences, tmp_path):
    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match=r"train\(\)"):
        EcoWord2Vec.resume(tmp_path / "model", sentences)


class Saver(CallbackAny2Vec):
    def __init__(self, path):
        self.path = path

    def on_epoch_end(self, model):
        model.save(self.path)


def test_a_model_saved_by_a_callback_warns_and_can_be_finished(
    model, sentences, tmp_path, table_bytes, caplog
):
    EcoWord2Vec(sentences, callbacks=[Saver(tmp_path / "epoch")], **SMALL)
    assert not caplog.text
    loaded = EcoWord2Vec.load(tmp_path / "epoch")
    loaded.wv.export(tmp_path / "early")
    assert caplog.text.count("align_tables()") == 2
    loaded.align_tables()
    loaded.wv.export(tmp_path / "late")
    assert caplog.text.count("align_tables()") == 2
    assert table_bytes(loaded) == table_bytes(model)


def test_a_callback_may_finish_the_vectors_to_look_at_them(model, sentences):
    class Peek(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.align_tables()
            assert model.wv.phrase_vector("ministerial").any()

    peeked = EcoWord2Vec(sentences, callbacks=[Peek()], **SMALL)
    np.testing.assert_allclose(peeked.wv.vectors, model.wv.vectors, atol=0.02)


def test_locked_rows_survive_a_save_by_a_callback(sentences, tmp_path):
    model = EcoWord2Vec(sentences, **SMALL)
    model.wv.vectors_lockf = np.arange(len(model.wv)) >= 50
    locked = model.wv.vectors[:50].copy()
    model.train(sentences, total_examples=300, epochs=1, callbacks=[Saver(tmp_path / "epoch")])
    loaded = EcoWord2Vec.load(tmp_path / "epoch")
    loaded.train(sentences, total_examples=300, epochs=1)
    assert np.array_equal(loaded.wv.vectors[:50], locked)


@pytest.mark.parametrize("way", WAYS)
def test_paths_may_start_at_home_or_be_links(model, other, tmp_path, monkeypatch, way):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))  # which Windows reads instead
    (tmp_path / "runs").mkdir()
    WAYS[way][0](model, "~/runs/model")
    (tmp_path / "latest").symlink_to("runs/model")
    WAYS[way][0](other, "~/latest")
    for path in ("~/latest", tmp_path / "runs" / "model"):
        assert np.array_equal(reopen(way, path), other.wv.vectors)


def test_loaded_vectors_are_saved_once(small_wv, tmp_path):
    small_wv.save(tmp_path / "wv", sep_limit=10)
    assert (tmp_path / "wv").stat().st_size < small_wv.vectors.nbytes / 2
