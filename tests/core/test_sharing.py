"""Two writers of one path, or a writer and a reader. One is stopped at the step that matters."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import filelock
import numpy as np
import pytest
from gensim import utils
from gensim.models.callbacks import CallbackAny2Vec

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, load_vectors
from gensim_eco.store import locks, storage

WAYS = {
    "save": (lambda wv, path: wv.save(path, sep_limit=0), EcoKeyedVectors.load),
    "export": (EcoKeyedVectors.export, load_vectors),
}


@pytest.fixture
def first(make_vectors):
    return make_vectors(["a", "b"], seed=1)


@pytest.fixture
def second(make_vectors):
    return make_vectors(["c", "d"], seed=2)


def same(loaded, wv):
    return loaded.index_to_key == wv.index_to_key and np.array_equal(loaded.vectors, wv.vectors)


def hidden(folder):
    return [path.name for path in folder.rglob(".*")]


def in_a_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


@pytest.mark.parametrize("way", WAYS)
def test_a_second_save_waits_and_is_the_one_that_stays(first, second, tmp_path, monkeypatch, way):
    (save, load), path = WAYS[way], tmp_path / "model"
    fsync, acquire, stuck = os.fsync, filelock.FileLock.acquire, threading.Event()

    def watched_acquire(lock, *arguments, **options):
        try:
            return acquire(lock, timeout=0)
        except TimeoutError:
            stuck.set()
            return acquire(lock, *arguments, **options)

    def start_second(file):
        monkeypatch.setattr(os, "fsync", fsync)
        other.append(pool.submit(save, second, path))
        other[0].add_done_callback(lambda _: stuck.set())
        stuck.wait()

    monkeypatch.setattr(filelock.FileLock, "acquire", watched_acquire)
    monkeypatch.setattr(os, "fsync", start_second)
    other = []
    with ThreadPoolExecutor(1) as pool:
        save(first, path)
        other[0].result()
    assert same(load(path), second) and not hidden(tmp_path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("way", WAYS)
def test_a_reader_among_writing_processes_gets_whole_models(first, second, tmp_path, way):
    (save, load), path = WAYS[way], tmp_path / "model"
    save(first, path)
    children = []
    for wv in (first, second, first):
        if not (child := os.fork()):
            status = 1
            try:
                for _ in range(15):
                    save(wv, path)
                status = 0
            finally:
                os._exit(status)
        children.append(child)
    while children:
        loaded = load(path)
        assert same(loaded, first) or same(loaded, second)
        if (ended := os.waitpid(children[-1], os.WNOHANG))[0]:
            assert children.pop() and ended[1] == 0
    assert not hidden(tmp_path)


@pytest.mark.parametrize(
    ("way", "module", "step"), [("save", utils, "unpickle"), ("export", storage, "read_manifest")]
)
def test_a_reader_that_is_overtaken_starts_again(
    first, second, tmp_path, monkeypatch, way, module, step
):
    (save, load), path, real = WAYS[way], tmp_path / "model", getattr(module, step)
    save(first, path)

    def overtaken(*arguments):
        result = real(*arguments)
        monkeypatch.undo()
        save(second, path)
        return result

    monkeypatch.setattr(module, step, overtaken)
    assert same(load(path), second)


@pytest.mark.parametrize("way", WAYS)
def test_a_reader_writes_nothing(first, tmp_path, way):
    """So a read-only folder will do, which a test run by root can't show."""
    (save, load), path = WAYS[way], tmp_path / "model"
    save(first, path)
    for place in (tmp_path, path):
        os.utime(place, (0, 0))
    assert same(load(path), first) and tmp_path.stat().st_mtime == path.stat().st_mtime == 0


def test_a_jobs_claim_refuses_every_other_writer(first, second, tmp_path):
    with locks.claiming(tmp_path / storage.MANIFEST):
        first.export(tmp_path)
        with pytest.raises(BlockingIOError, match="Another job is writing"):
            in_a_thread(second.export, tmp_path)
        assert same(load_vectors(tmp_path), first)
    in_a_thread(second.export, tmp_path)
    assert same(load_vectors(tmp_path), second) and not hidden(tmp_path)


def test_two_runs_cannot_share_a_checkpoint(tmp_path):
    def train(*callbacks):
        options = {"epochs": 1, "vector_size": 8, "checkpoint": tmp_path / "checkpoint"}
        return EcoWord2Vec([["a", "b"]] * 9, callbacks=callbacks, **options)

    class Rival(CallbackAny2Vec):
        def on_epoch_end(self, model):
            with pytest.raises(BlockingIOError, match="checkpoint"):
                in_a_thread(train)

    train(Rival())
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint"]


def test_ctrl_c_before_the_manifest_leaves_no_tables(first, second, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    first.export(tmp_path / "old")
    before = sorted(tmp_path.rglob("*"))
    monkeypatch.setattr(Path, "write_text", interrupt)
    for name in ("old", "new/deep"):
        with pytest.raises(KeyboardInterrupt):
            second.export(tmp_path / name)
    assert sorted(tmp_path.rglob("*")) == before and same(load_vectors(tmp_path / "old"), first)


@contextmanager
def as_on_windows(monkeypatch):
    """Files of tables count as mapped, so they can be neither replaced nor deleted."""

    def guarded(real, place):
        def call(*paths, **options):
            path = Path(paths[place])
            if path.suffix in (".safetensors", ".npy") and path.exists():
                raise PermissionError(13, "Access is denied", str(path))
            return real(*paths, **options)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", guarded(Path.replace, 1))
        patch.setattr(Path, "unlink", guarded(Path.unlink, 0))
        yield


@pytest.mark.parametrize("way", WAYS)
def test_mapped_files_do_not_stop_a_save(first, second, tmp_path, monkeypatch, way):
    (save, load), path = WAYS[way], tmp_path / "model"
    save(first, path)
    count = len(list(tmp_path.rglob("*")))
    with as_on_windows(monkeypatch):
        save(load(path), path)
        save(second, path)
    assert same(load(path), second) and len(list(tmp_path.rglob("*"))) > count
    save(second, path)
    assert len(list(tmp_path.rglob("*"))) == count


def test_exporting_again_mends_damaged_tables(first, tmp_path):
    first.export(tmp_path)
    [file] = tmp_path.glob("*.safetensors")
    file.write_bytes(file.read_bytes()[:-1] + b"?")
    first.export(tmp_path)
    assert same(load_vectors(tmp_path, verify=True), first)
