import json

import numpy as np
import pytest
from scipy import stats

from gensim_eco import EcoWord2Vec
from gensim_eco.evaluation import held_out
from spacy_eco.cli import main


@pytest.fixture(scope="module")
def model(small_wv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate") / "model"
    small_wv.export(folder)
    return str(folder)


@pytest.fixture
def rows(lee_sentences):
    return [(" ".join(s[:2]), " ".join(s[2:5]), n % 7) for n, s in enumerate(lee_sentences[:40])]


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main(["evaluate", *map(str, arguments)]) == status
        out, err = capsys.readouterr()
        return err if status else out

    return run


@pytest.mark.parametrize("composition", [None, "edges"])
def test_json_holds_the_score_and_the_mean(run, model, small_wv, write, rows, composition):
    def spearman(composition):
        a, b = (small_wv.encode([row[at] for row in rows], composition) for at in (0, 1))
        cosines = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
        return 100 * stats.spearmanr(cosines, [row[2] for row in rows])[0]

    options = ["--composition", composition] if composition else []
    (record,) = json.loads(run(model, write(rows), "--json", *options))
    assert record["score"] == pytest.approx(spearman(composition))
    assert record["mean"] == pytest.approx(spearman("mean"))
    assert record["score_interval"][0] < record["score"] < record["score_interval"][1]
    phrases = {phrase for row in rows for phrase in row[:2]}
    assert record["coverage"] == pytest.approx(np.mean([small_wv.coverage(p) for p in phrases]))


def test_the_table_shows_the_same_figures(run, model, write, rows):
    path = write([(n, *row) for n, row in enumerate(rows)], "[red]\x1b.tsv")
    (record,) = json.loads(run(model, path, "--columns", "2,3,4", "--json"))
    header, line = run(model, path, "--columns", "2,3,4").splitlines()
    assert header.split()[:6] == ["task", "metric", "rows", "coverage", "score", "95%"]
    low, high = record["score_interval"]
    figures = f"{record['score']:.1f} {low:.1f} to {high:.1f} {record['mean']:.1f}"
    assert " ".join(line.split()).startswith(
        f"[red]\\x1b Spearman 40 {record['coverage']:.1%} {figures}"
    )


def test_text_without_labels(run, model, write, lee_sentences, monkeypatch):
    monkeypatch.setattr(held_out, "MAX_PHRASES", 4000)
    path = write(lee_sentences[:400], "text.txt", " ")
    # "weighted" is not made to predict a phrase's neighbours, and has no lead at it.
    anchored = ["--composition", "anchored", "--json"]
    *_, both = json.loads(run(model, "--text", path, *anchored))
    assert both["name"] == "both sides"
    assert both["lead_interval"][0] > 0
    assert both["mean"] > 10
    lines = "".join(json.dumps({"body": " ".join(s)}) + "\n" for s in lee_sentences[:400])
    options = ["--format", "jsonl", "--text-field", "body", *anchored]
    assert json.loads(run(model, "--text", write(lines, "misnamed.csv"), *options))[-1] == both


def test_a_language_without_spaces(run, write, tmp_path):
    sentences = np.random.default_rng(0).choice(list("猫狗鱼鸟吃追看大小"), (200, 6)).tolist()
    wv = EcoWord2Vec(sentences, vector_size=16, sample=0, epochs=1, preset="paper").wv
    wv.meta["lang"] = "zh"
    wv.export(tmp_path / "zh")
    path = write([("".join(s[:2]), "".join(s[2:]), n) for n, s in enumerate(sentences[:20])])
    (record,) = json.loads(run(tmp_path / "zh", path, "--json"))
    cosines = [wv.phrase_similarity(s[:2], s[2:]) for s in sentences[:20]]
    assert record["score"] == pytest.approx(100 * stats.spearmanr(cosines, range(20))[0])
    assert record["coverage"] == 1
    text = write(sentences, "text.txt", "")
    assert json.loads(run(tmp_path / "zh", "--text", text, "--json"))[0]["coverage"] == 1


def test_an_encoder_of_ones_own(run, write, benchmark_folder):
    script = write(
        "class Same:\n    def encode(self, phrases):\n        return [[1.0]] * len(phrases)\n"
        "same = Same()\n",
        "mine.py",
    )
    last = run(f"{script}:same", benchmark_folder, "--resamples", 0).splitlines()[-1]
    assert last.split()[-4:] == ["n/a", "12.0", "12.0", "+0.0"]
    for name in ("Same", "other"):
        assert "no encoder called" in run(f"{script}:{name}", benchmark_folder, status=1)


def test_a_script_may_print_and_import_its_neighbours(run, write, rows):
    write(
        "def encode(phrases):\n    print('busy')\n    return [[1]] * len(phrases)", "beside_me.py"
    )
    script = write("import beside_me as encoder\nprint('loading')", "mine.py")
    assert json.loads(run(f"{script}:encoder", write(rows), "--json"))[0]["score"] == 0


def test_mistakes_take_one_line(run, model, write, rows):
    path = write(rows)
    for arguments, message in [
        ([model], "--text"),
        ([model, path, "missing.tsv"], "missing.tsv does not exist"),
        ([model, "--text", path, "--columns", "1,2,3"], "files of pairs"),
        ([model, path, "--composition", "sum"], "sum"),
        ([model, path, "--resamples", -1], "out of range"),
        ([model, write("a\tb\t1\nc\td\tx\ne\tf\t2\n", "bad.tsv")], "bad.tsv, line 2"),
        (["mine.py", path], "as in mine.py:encoder"),
        ([model, path, "--text-field", "body"], "apply to --text"),
        (["missing.py:encoder", path], "missing.py"),
    ]:
        (line,) = run(*arguments, status=1).splitlines()
        assert message in line
