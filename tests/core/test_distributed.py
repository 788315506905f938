"""Training on a Dask cluster of separate processes on loopback."""

import os
import signal

import pytest

from gensim_eco import EcoWord2Vec

distributed = pytest.importorskip("distributed")

SMALL = {"vector_size": 24, "min_count": 2, "epochs": 2, "compute_loss": True}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, processes=True, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def corpus(tmp_path, sentences):
    for part in range(3):
        lines = map(" ".join, sentences[100 * part : 100 * part + 100])
        (tmp_path / f"{part}.txt").write_text("\n".join(lines), "utf-8")
    return tmp_path


@pytest.mark.parametrize("options", [{}, {"preset": "paper", "window": 3, "hs": 1}])
def test_same_bytes_as_on_one_machine(client, corpus, table_bytes, options):
    local = EcoWord2Vec(corpus_file=corpus, **SMALL, **options)
    spread = EcoWord2Vec(corpus_file=corpus, client=client, **SMALL, **options)
    assert table_bytes(spread) == table_bytes(local)
    assert spread.loss_history == pytest.approx(local.loss_history)

    more = {"corpus_file": corpus, "total_examples": 300, "epochs": 1}
    assert spread.train(**more, client=client) == local.train(**more)
    assert table_bytes(spread) == table_bytes(local)


def test_an_iterable_is_refused(client, sentences):
    with pytest.raises(TypeError, match="shared storage"):
        EcoWord2Vec(sentences, client=client)


@pytest.mark.skipif(not os.path.isdir("/proc/self/cwd"), reason="needs procfs")  # noqa: PTH112
def test_a_corpus_that_a_worker_cannot_see_names_the_worker(client, corpus, monkeypatch):
    monkeypatch.chdir(corpus)  # so this path leads somewhere else in every other process
    with pytest.raises(OSError, match=r"Dask worker \d at tcp://127.0.0.1:\d+ can't read"):
        EcoWord2Vec(corpus_file="/proc/self/cwd/0.txt", client=client)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_killing_a_worker_changes_nothing(client, corpus, table_bytes):
    options = SMALL | {"epochs": 500}
    victims = list(client.run(os.getpid).values())[:1]

    def kill(progress):
        if victims and progress.fraction < 1:
            os.kill(victims.pop(), signal.SIGKILL)

    survivor = EcoWord2Vec(corpus_file=corpus, client=client, progress=kill, **options)
    assert not victims
    assert table_bytes(survivor) == table_bytes(EcoWord2Vec(corpus_file=corpus, **options))


def test_losing_every_worker_is_an_error(client, corpus, monkeypatch):
    """It empties the cluster, so it comes last."""
    monkeypatch.setattr("gensim_eco.training.distributed.PATIENCE_SECONDS", 1)
    with pytest.raises(RuntimeError, match="no workers"):
        EcoWord2Vec(
            corpus_file=corpus,
            client=client,
            progress=lambda _: client.cluster.scale(0),
            **SMALL | {"epochs": 10**5},
        )
