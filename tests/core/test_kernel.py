"""The compiled loops against slow references. `make test` also runs these with bounds checks."""

import os
import sys
from dataclasses import replace

import numpy as np
import pytest
from reference_kernel import END, train_table

from gensim_eco._kernels.train import Trainer, alias_table, simd_paths
from gensim_eco.layout import Layout
from gensim_eco.training import threads
from gensim_eco.training.blocks import Block, moved_into_blocks, share_tables
from gensim_eco.training.sampling import Sampling, as_uint32, huffman_paths
from gensim_eco.training.vocabulary import huffman_codes

WORDS = 40


def problem(
    offsets, width, negative=5, hs=False, locks=False, shrink=True, length=1300, grouped=False
):
    random = np.random.default_rng(7)
    ids = random.integers(-2, WORDS, length).astype(np.int32)
    counts = 2 ** (np.arange(WORDS) // 4)  # skewed, so that some tree paths need two steps
    codes = huffman_codes(counts)
    sampling = Sampling(
        as_uint32(random.uniform(0.5, 1, WORDS)),
        as_uint32(random.uniform(0.2, 1, WORDS)),
        negative,
        alias_table(counts**0.25),
        huffman_paths(codes, len(codes["code"])) if hs else None,
        random.choice([0, 0.5, 1], WORDS).astype(np.float32) if locks else None,
        3,
        shrink,
    )
    block = Block(offsets, [slice(i * width, (i + 1) * width) for i in range(len(offsets) or 1)])
    block.grouped = grouped
    for name in ("inputs", "outputs", "nodes"):
        array = block.allocate(name, WORDS)
        for _, inside in block.places():
            array[:, inside] = random.normal(size=(WORDS, width)) / width**0.25
    return ids, sampling, block


def trainer(block, sampling, simd="portable"):
    return Trainer(block, sampling, simd, True, np.zeros(1, np.uint8))


@pytest.mark.parametrize("simd", simd_paths())
@pytest.mark.parametrize(
    ("offsets", "width", "options"),
    [
        ([-3, -1, 1, 2], 10, {}),
        ([1], 1, {"negative": 2}),
        ([-2], 24, {"negative": 13, "locks": True}),
        ([-1, 1], 30, {"negative": 0, "hs": True}),
        ([3], 40, {"hs": True}),
        ([2], 70, {}),
        ([], 52, {"locks": True}),
        ([], 9, {"shrink": False, "hs": True, "length": 300}),
        ([], 80, {"grouped": True, "locks": True}),
        ([], 9, {"grouped": True, "shrink": False, "hs": True, "negative": 13, "length": 300}),
    ],
)
def test_kernel_agrees_with_numpy(simd, offsets, width, options):
    ids, sampling, block = problem(offsets, width, **options)
    expected = [
        {name: array[:, inside].astype(np.float64) for name, array in block.arrays.items()}
        for _, inside in block.places()
    ]
    totals = [
        train_table(tables, offset, ids, sampling, 99, 0.05, 0.01, block.grouped)
        for tables, offset in zip(expected, offsets or [None], strict=True)
    ]
    _, pairs, loss = trainer(block, sampling, simd).train(ids, 0, len(ids), 0, 99, 0.05, 0.01)

    assert pairs == sum(total[0] for total in totals) > 100
    assert loss == pytest.approx(sum(total[1] for total in totals), rel=1e-5)
    for tables, (_, inside) in zip(expected, block.places(), strict=True):
        for name, table in tables.items():
            np.testing.assert_allclose(block.arrays[name][:, inside], table, atol=1e-4)
            assert not block.arrays[name][:, inside.stop : inside.start + block.padded_width].any()


@pytest.mark.parametrize("offsets", [[-3, 1], []])
@pytest.mark.parametrize("size", [7, 100, 1100])
def test_batch_edges_lose_no_pair(monkeypatch, offsets, size):
    length = 9000  # the whole is trained in three pieces
    ids, sampling, whole = problem(offsets, 8, length=length)
    ids[ids == END] = 0
    trainer(whole, sampling).train(ids, 0, len(ids), 0, 5, 0.05, 0.05)
    monkeypatch.setattr(threads, "BATCH", size)
    cut = problem(offsets, 8, length=length)[2]
    kernel = trainer(cut, sampling)
    for batch in threads.batches(np.array_split(ids, 9), sampling.reach):
        kernel.train(batch.ids, batch.start, batch.stop, batch.position, 5, 0.05, 0.05)
    assert np.array_equal(cut.arrays["inputs"], whole.arrays["inputs"])


def test_alias_table_draws_each_word_at_its_weight():
    weights = np.random.default_rng(0).pareto(1, 500) + 1e-3
    chance, other = alias_table(weights).T
    share = chance / 2**32
    drawn = share + np.bincount(other, 1 - share, len(weights))
    np.testing.assert_allclose(drawn / len(weights), weights / weights.sum(), atol=1e-9)


def test_ids_beyond_the_table_are_refused():
    _, sampling, block = problem([1], 8)
    with pytest.raises(IndexError):
        trainer(block, sampling).train(np.array([0, WORDS], np.int32), 0, 2, 0, 1, 0.1, 0.1)


def test_unknown_simd_path_is_refused():
    _, sampling, block = problem([1], 8)
    with pytest.raises(ValueError, match="portable"):
        trainer(block, sampling, "neon")


@pytest.mark.parametrize("workers", [1, 2, 3, 7])
@pytest.mark.parametrize("layout", [Layout(100, 3, 9, 46), Layout(100, 3, 16, 0)])
def test_lent_tables_come_back_whole_even_after_an_error(layout, workers):
    table = np.random.default_rng(0).random((25_000, 100), np.float32)  # several pieces
    before = table.copy()
    blocks = [block for blocks in share_tables(layout, workers) for block in blocks]
    with pytest.raises(ZeroDivisionError), moved_into_blocks({"inputs": table}, blocks):
        for block in blocks:
            for columns, inside in block.places():
                assert np.array_equal(block.arrays["inputs"][:, inside], before[:, columns])
        raise ZeroDivisionError
    assert np.array_equal(table, before)


@pytest.mark.skipif(not os.environ.get("ECO_BOUNDSCHECK"), reason="run by `make test-checked`")
def test_the_checked_build_really_checks(monkeypatch):
    assert "checked-lib" in threads.__file__
    ids, sampling, block = problem([1], 8)
    too_short = replace(sampling, keep=sampling.keep[:3])
    reports = []
    monkeypatch.setattr(sys, "unraisablehook", reports.append)
    trainer(block, too_short).train(ids, 0, len(ids), 0, 1, 0.1, 0.1)
    assert reports[0].exc_type is IndexError
