import re
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_the_demo_trains_and_finds_phrases(capsys):
    runpy.run_path(str(ROOT / "examples" / "demo.py"), run_name="__main__")
    out, err = capsys.readouterr()
    assert "Training: 100%" in err
    assert re.search(r"Israeli troops: \[.*\n  0\.\d\d  troops\n  0\.\d\d  israeli \w+", out)


def test_the_search_pages_example_runs(tmp_path, monkeypatch):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/search.md").read_text("utf-8"), re.S)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    assert names["index"].most_similar("air strike", 1, include="phrases")[0][0] == "air raid"


def test_gensim_eco_needs_no_spacy():
    script = "import sys, gensim_eco.evaluation; sys.exit('spacy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_help_needs_neither_spacy_nor_gensim():
    command = [sys.executable, "-X", "importtime", "-m", "spacy_eco", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "similar" in result.stdout and "typer" in imported
    assert not imported & {"spacy", "gensim"}
