import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_the_demo_does_each_job(capsys, xx_by_name):
    runpy.run_path(str(ROOT / "examples" / "demo.py"), run_name="__main__")
    out = capsys.readouterr().out
    for line in [
        "heart attack -> myocardial infarction",
        "hot dog -> hotdog",
        "asprin tablets 80 mg -> aspirin 80mg tablet",
        "garden hose -> no match",
        "group 0: Smith, John",
        "Hartley, Bill -> William Hartley (name is nearly the same; town is missing)",
        "The Paint People -> no match",
        "The Paint People -> Marlowe Decorating (1.00)",
        "group 0: Smith, John; 12 Main St",
        "group 1: Mary Smith; 12 Main Street",
        "jus de pomme -> apple juice",
        "zumo de naranja -> orange juice",
        "renal failure -> D1",
        "  solar panels (",
    ]:
        assert line in out
    changes = re.findall(r"(\S+) before, (\S+) after", out)
    assert len(changes) == 2 and all(float(new) > float(old) + 0.3 for old, new in changes)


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


def test_an_uncompiled_clone_says_why_it_cant_be_imported(tmp_path):
    compiled_or_large = shutil.ignore_patterns("*.so", "*.pyd", "models", "__pycache__")
    shutil.copytree(ROOT / "gensim_eco", tmp_path / "gensim_eco", ignore=compiled_or_large)
    command = [sys.executable, "-c", "import gensim_eco"]
    error = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "Run Python from another folder" in error.splitlines()[-1]
