"""Encoding lets other threads run, and keeps nothing of the text that it has met."""

import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gensim_eco import EcoKeyedVectors


@pytest.fixture(scope="module")
def texts(lee_sentences):
    return [" ".join(sentence) for sentence in lee_sentences]


@pytest.fixture
def switch_interval():
    before = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(before)


def test_a_large_batch_releases_the_gil(small_wv, texts, switch_interval):
    def lets_a_thread_run(work):
        go, ran = threading.Event(), threading.Event()
        thread = threading.Thread(target=lambda: go.wait() and ran.set())
        thread.start()
        go.set()
        # The system may be slow to wake the thread, so it gets many chances.
        answer = any(work() is not None and ran.is_set() for _ in range(200))
        thread.join()
        return answer

    switch_interval(1000)  # Python itself now never takes the GIL from this thread
    assert not lets_a_thread_run(lambda: sum(range(10_000)))
    assert lets_a_thread_run(lambda: small_wv.encode(texts))


def test_threads_share_a_model(small_wv, texts, switch_interval):
    # Each has unseen words of its own, in letters that the kernel has yet to look up.
    batches = [
        [f"{text} q{n}z{at % 200} {chr(0x20000 + 500 * n + at)}" for at, text in enumerate(part)]
        for n, part in enumerate(texts[start::8] for start in range(8))
    ]
    wv = EcoKeyedVectors.from_bytes(small_wv.to_bytes("int8"))
    switch_interval(1e-6)
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(wv.encode, batches * 3))
    expected = [[wv.phrase_vector(text) for text in batch] for batch in batches]
    for rows, alone in zip(found, expected * 3, strict=True):
        np.testing.assert_array_equal(rows, alone)


def test_a_phrase_has_the_same_vector_in_a_batch_of_any_size(small_wv, lee_sentences):
    phrases = [sentence[at : at + 9] for sentence in lee_sentences for at in range(0, 20, 2)]
    expected = [small_wv.phrase_vector(phrase) for phrase in phrases]
    np.testing.assert_array_equal(small_wv.encode(phrases), expected)


@pytest.mark.parametrize(
    ("count", "phrase"),
    [
        (30_000, "(zq{}x),".format),
        (10_000, lambda n: ["the", f"Zé{n}x."]),
        (200, lambda n: f"{n}{'x' * 20_000},"),
        (200, lambda n: [f"{n}{'x' * 20_000},"]),
    ],
    ids=["words at marks", "accented tokens", "huge words", "huge tokens"],
)
def test_unseen_words_leave_no_memory_behind(small_wv, count, phrase):
    small_wv.encode([phrase(-1)])
    tracemalloc.start()
    try:
        for start in range(0, count, 100):
            batch = [phrase(n) for n in range(start, start + 100)]
            assert small_wv.encode(batch).any(axis=1).all()
            assert all(map(small_wv.unknown_words, batch))
        del batch
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 100_000
