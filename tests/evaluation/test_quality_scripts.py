"""The benchmark scripts, from corpus to table, on a tiny made-up data folder."""

import importlib
import lzma
import sys
from functools import partialmethod
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module


@pytest.fixture
def run(script, benchmark_folder, write, random_pairs, monkeypatch, capsys):
    """Run a script, and give the cells of every table row that it printed."""
    text = "".join(f"{a} {b}\n" for a, b in random_pairs(300))
    data = write(lzma.compress(text.encode()), "corpus/part.txt.xz").parents[1]

    def run(name, *arguments):
        argv = [name, data, "--cache", data / "cache", *arguments]
        monkeypatch.setattr(sys, "argv", list(map(str, argv)))
        script(name).main()
        lines = capsys.readouterr().out.splitlines()
        return [[c.strip() for c in line.split("|")[1:-1]] for line in lines if line[:2] == "| "]

    return run


def test_quality(run, script, job_folder, meaning_folder, monkeypatch, tmp_path):
    monkeypatch.setattr(FastText, "__init__", partialmethod(FastText.__init__, bucket=100))
    monkeypatch.setitem(script("cache").BASELINE_EPOCHS, "1m", 1)
    monkeypatch.setattr(script("quality"), "RESAMPLES", 100)
    rows = run("quality", "--size", "1m")
    ours, _, _, blind, *others = rows[1:15]
    assert float(blind[2]) == pytest.approx(float(blind[6]) / 2, abs=0.1)
    assert [row[0] for row in others[:2]] == ["ECO, paper preset", "skip-gram, mean"]
    for row in others:
        assert float(row[7]) == pytest.approx(np.mean([float(c) for c in row[1:6]]), abs=0.1)
        assert float(row[8].split()[0]) == pytest.approx(float(ours[7]) - float(row[7]), abs=0.15)

    header, *meanings = rows[30:45]
    assert [cell.split()[0] for cell in header] == ["encoder", "flips", "idioms"]
    assert [row[0] for row in meanings] == [row[0] for row in rows[1:15]]
    averages = [meanings[3], *meanings[5:]]
    assert {row[1] for row in averages} == {"0.0 (0.0 to 0.0)"}

    start = next(at for at, row in enumerate(rows) if "job score" in row)
    jobs = rows[start + 1 : start + 15]
    frames, order = rows[start + 15 : start + 17]
    assert [row[0] for row in jobs] == [row[0] for row in rows[1:15]]
    for row in jobs[1:]:
        assert float(row[7]) == pytest.approx(np.mean([float(c) for c in row[1:7]]), abs=0.1)
        lead = float(jobs[0][7]) - float(row[7])
        assert float(row[8].split()[0]) == pytest.approx(lead, abs=0.15)
    assert order[1] == ours[2]
    assert frames[3] == "lost in a X Y !" and len(order) == len(frames)

    # Scores are kept, but not past the model that earned them.
    (timing,) = tmp_path.glob("cache/Word2Vec*sg=1*/timing.json")
    timing.write_text('{"seconds": 77, "cpu_seconds": 88}')
    scored, averages = [], script("quality").averages
    monkeypatch.setattr(script("quality"), "averages", lambda wv: scored.append(wv) or averages(wv))
    again = run("quality", "--size", "1m")
    assert len(scored) == 1 and again[:45] == rows[:45] and again[start:] == rows[start:]
    assert [row[2:] for row in again if row[0] == "skip-gram"] == [["77", "88"]]


def test_table_1(run, write, random_pairs):
    labels = [(1, "lexical"), (1, "lexical"), (2, "lexical"), (1, "phrasal"), (0, "phrasal")]
    rows = [(a, b, "ba", *label) for (a, b), label in zip(random_pairs(5), labels, strict=True)]
    scores = [f"ppdb{version}_target{n}" for version in (1, 2) for n in (1, 2)]
    header = ["source", "target1", "target2", "label", "kind", *scores]
    write(rows, "benchmarks/eco-ranking.tsv")
    write(
        [header, *[(*row, 1, 1.001, 3, 3) for row in rows]],
        "benchmarks/eco-ranking.ppdb-scores.tsv",
    )
    _, majority, ppdb1, ppdb2, *models = run("paper_table1", "--vector-size", 100, "--window", 2)
    assert majority[3:6] == ["66.7", "50.0", "60.0"]
    assert ppdb1[3:6] == ["33.3", "0.0", "20.0"]
    assert ppdb2[3:6] == ["0.0", "50.0", "20.0"]
    published = [(row[0], row[-1]) for row in models]
    assert published == [("skip-gram", "50.54"), ("ECO", "57.35"), ("ECO, aligned", "")]


def test_table_2_is_the_same_with_alignment(run, script, write, random_pairs):
    for seed, file in enumerate(script("paper_table2").SETS.values()):
        rows = [(*a.split(), n) for n, (a, _) in enumerate(random_pairs(20, seed))]
        write(rows, f"benchmarks/wordsim/{file}")
    _, gensim, eco, aligned = run("paper_table2", "--vector-size", 8, "--window", 2)
    assert gensim[3:] != eco[3:] == aligned[3:]


def test_the_supervised_scorer_uses_ppdb_features(run, script, write, random_pairs):
    rows = [(n % 9, "[NP]", a, b, "1.0") for n, (a, b) in enumerate(random_pairs(100))]
    write(rows, "benchmarks/ppdb-human-scores.tsv")
    rules = [("[NP]", a, b, f"PPDB2.0Score=1 -logp(e1|e2)={s}", "0-0") for s, _, a, b, _ in rows]
    pack = write(rules, "ppdb.txt", " ||| ")
    pair = rows[3][2:4]
    assert script("paper_supervised").ppdb_features(pack, [pair, ("x", "y")]) == [
        {"-logp(e1|e2)": 3},
        {},
    ]
    _, *table = run("paper_supervised", "--vector-size", 8, "--window", 2, "--ppdb", pack)
    assert [row[3] for row in table] == ["on 100 of 100 pairs", "64", "16", "16", "64"]
    assert all(float(row[5].split()[0]) > 95 for row in table)
