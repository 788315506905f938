"""Two commands with one output, and commands that are stopped."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import spacy

from gensim_eco import PhraseIndex, load_vectors
from gensim_eco.store import locks
from spacy_eco import loading, wheels, workers
from spacy_eco.corpus import training

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "copy")


@contextmanager
def claimed_by_another(path):
    claim = locks.claiming(path)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(claim.__enter__).result()
        try:
            yield
        finally:
            pool.submit(claim.__exit__, None, None, None).result()


def test_a_second_training_is_refused_while_the_first_lives(
    run, refused, trained, news, tiny, write, tmp_path, monkeypatch
):
    out, real, errors = tmp_path / "out", training.tokenize_corpus, []
    other, pairs = write("zebra okapi\n" * 99, "other.txt"), write([("fire", "blaze")])

    def tokenize_and_be_rivalled(*arguments):
        sentences = real(*arguments)
        with ThreadPoolExecutor(1) as pool:
            for command in (
                ["train", other, out, "--force"],
                ["train", other, out, "--resume"],
                ["siamese", trained, pairs, out, "--force"],
                ["index", trained, other, "-o", out / "index", "--force"],
            ):
                errors.append(pool.submit(refused, *command).result())
        return sentences

    monkeypatch.setattr(training, "tokenize_corpus", tokenize_and_be_rivalled)
    assert run("train", news, out, *tiny).status == 0
    assert len(errors) == 4 and all(f"Another job is writing {out}" in line for line in errors)
    assert loading.load_index(out, None).phrases() == loading.load_index(trained, None).phrases()
    assert not list(out.rglob(".*"))


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("a.npy", "encode -o a.npy"),
        ("a.png", "plot fire -o a.png"),
        ("a.jsonl", "similar fire --patterns a.jsonl"),
        ("en_a-0.1.0-py3-none-any.whl", "package . --name a"),
    ],
)
def test_a_second_writer_of_a_file_is_refused(
    refused, trained, tmp_path, monkeypatch, file, command
):
    monkeypatch.chdir(tmp_path)
    name, *options = command.split()
    with claimed_by_another(tmp_path / file):
        assert f"Another job is writing {file}" in refused(name, trained, *options, "--force")
    assert not list(tmp_path.iterdir())


def test_an_unfinished_index_does_not_cost_the_model(run, refused, copy):
    (copy / "index" / "manifest.json").unlink()
    status, out, err = run("similar", copy, "fire")
    assert status == 0 and out and "unfinished" in err
    assert spacy.blank("en").add_pipe("eco_phrase_vectors").load(copy).index is None
    assert "manifest.json" in refused("info", copy, "--verify")


def test_the_old_index_is_left_out_only_while_a_writer_is_at_it(run, refused, copy, small_wv):
    small_wv.export(copy)
    with claimed_by_another(copy / "manifest.json"):
        assert "unfinished" in run("similar", copy, "fire").err
    assert "another encoder" in refused("similar", copy, "fire")


def test_a_reader_gets_a_model_with_its_own_index(copy, small_wv, monkeypatch):
    index, real = PhraseIndex.build(small_wv, ["bush fire"]), loading.index_folder_of

    def overtaken(model):
        monkeypatch.undo()
        loading.save_model(copy, small_wv.export, index)
        return real(model)

    monkeypatch.setattr(loading, "index_folder_of", overtaken)
    found = loading.load_with_index(copy)
    assert [each.fingerprint for each in found] == [small_wv.fingerprint, index.fingerprint]


@pytest.mark.parametrize("exported", [False, True])
def test_ctrl_c_leaves_no_model_with_anothers_index(copy, small_wv, exported):
    def export(folder):
        if exported:
            small_wv.export(folder)
        raise KeyboardInterrupt

    expected = (small_wv if exported else load_vectors(copy)).fingerprint
    with pytest.raises(KeyboardInterrupt):
        loading.save_model(copy, export)
    model, index = loading.load_with_index(copy, strict=True)
    assert model.fingerprint == expected and (index is None) == exported


def test_package_clears_killed_builds_and_leaves_live_ones(run, trained, tmp_path, monkeypatch):
    def build(nlp, work, model_folder):
        assert not list(work.iterdir())
        (work / "built").touch()
        return work / "built"

    monkeypatch.setattr(wheels, "_build", build)
    own, killed, live = (f"en_{name}-0.1.0-py3-none-any.whl" for name in "abc")
    for wheel in (own, killed, live):
        (tmp_path / f".{wheel}.eco-work" / "pipeline").mkdir(parents=True)
    (tmp_path / f".{killed}.eco-claim").touch()
    with claimed_by_another(tmp_path / live):
        assert run("package", trained, tmp_path, "--name", "a").status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [f".{live}.eco-work", own]


@posix
def test_sigterm_clears_up(tmp_path):
    command = [sys.executable, "-m", "spacy_eco", "encode", "en", "-o", tmp_path / "out.npy"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"more than a pipe holds, so it has begun\n" * 10_000)
        process.stdin.flush()
        assert list(tmp_path.iterdir())
        process.terminate()
        assert process.wait(120) == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


@posix
def test_a_signal_between_two_reads_of_a_pipe_is_handled():
    # Sent to another thread, the signal interrupts no read. The pipe then stays open and quiet.
    script = """
import os, signal, sys, threading, time
from gensim_eco.files.streams import open_bytes

signal.signal(signal.SIGTERM, lambda *_: os._exit(7))
reader, writer = os.pipe()
sys.stdin = open(reader)

def write():
    os.write(writer, b"more than a pipe holds, so it has begun\\n" * 10_000)
    time.sleep(0.2)
    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
    os.write(writer, b"a little more\\n")

threading.Thread(target=write).start()
with open_bytes("-") as data:
    data.read(1 << 20)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 7


@posix
def test_workers_end_when_their_parent_is_killed():
    script = (
        "import itertools, os\n"
        "from spacy_eco.workers import map_in_order\n"
        "for result in map_in_order(abs, itertools.count(), 2): os.kill(os.getpid(), 9)"
    )
    # The workers share the pipe, which closes only when the last of them has ended.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGKILL


def test_windows_gets_at_most_61_workers(monkeypatch):
    sizes = []

    def pool(size, *_):
        sizes.append(size)
        return ThreadPoolExecutor(1)

    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(sys, "platform", "win32")
    assert list(workers.map_in_order(abs, iter(range(99)), 64)) == list(range(99))
    assert sizes == [61]
