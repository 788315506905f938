"""Installs a wheel, an sdist or a git URL into a new environment, and uses it from elsewhere.

The environment borrows this one's dependencies, which takes seconds instead of a download. With
--lowest it gets the lowest declared version of each.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.metadata import requires
from pathlib import Path

from packaging.requirements import Requirement

MODELS = Path(__file__).parents[1] / "models"
EXTRAS = ["dask", "plot", "sklearn", "tables", "usearch"]
FILES = {
    "texts/a.txt": "The killer shark swims. A blue whale dives deep.\n" * 50,
    "texts/b.html": "<html><p>A sea lion <b>barks</b>.</p></html>",
    "names.csv": "id,name\n1,killer shark\n2,blue whale\n3,Blue Whale\n",
    "pairs.tsv": "".join(f"shark {n}\twhale {n * n}\t{n % 2}\n" for n in range(40)),
}
COMMANDS = """
--help
train texts model --epochs 2 --approximate
similar model "killer shark"
info model --verify
match names.csv names.csv --on name -o matched.xlsx
dedupe matched.xlsx --on name --on id --explain -o grouped.parquet
encode model grouped.parquet --on name -o vectors.npy
index model names.csv --list --on name -o names
evaluate model pairs.tsv
siamese model pairs.tsv tuned --epochs 1
plot model shark -o map.svg
package model dist
"""
SCRIPT = """
import pathlib, sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("eco_phrase_vectors")
nlp.add_pipe("eco_linker").load(["aspirin"])
a, b = nlp("killer shark")[:], nlp("shark killer")[:]
assert 0.5 < a._.eco_similarity(b) < 0.999
doc = nlp("Take an asprin.")
assert [span.text for span in doc.spans["eco_terms"]] == ["asprin"]

import gensim_eco, spacy_eco
for package in (gensim_eco, spacy_eco):
    folder = pathlib.Path(package.__file__).parent
    assert folder.is_relative_to(sys.prefix), folder
    assert (folder / "py.typed").exists()
wv = gensim_eco.load_vectors("model")
assert wv.coverage("The killer shark") == 1
index = gensim_eco.PhraseIndex.load("model/index", wv)
assert index.approximate and index.most_similar("killer sharks", 1)[0][0] == "killer shark"
assert gensim_eco.EcoVectorizer().fit_transform(["shark"]).any()

import dask.dataframe, pyarrow
table = pyarrow.table({"name": ["Acme Ltd", "Globex", "ACME Ltd."], "zip": [501, 7, 501]})
assert gensim_eco.dedupe_table(table, ["name", "zip"])["group"].to_pylist() == [0, 1, 0]
matched = gensim_eco.match_tables(table, table[:1], ["name", "zip"], one_to_one=True)
assert matched["match_zip"].null_count == 2
lazy = dask.dataframe.from_pandas(table.to_pandas(), npartitions=2)
assert gensim_eco.match_tables(lazy, table, ["name", "zip"])["match"].count().compute() == 3

from distributed import Client
with Client(processes=False, dashboard_address=None) as client:
    assert "shark" in gensim_eco.EcoWord2Vec(corpus_file="texts/a.txt", client=client).wv
"""


def lowest_versions():
    for needed in map(Requirement, requires("spacy-eco")):
        if not needed.marker or any(needed.marker.evaluate({"extra": name}) for name in EXTRAS):
            (bound,) = (spec.version for spec in needed.specifier if spec.operator == ">=")
            yield f"{needed.name}{sorted(needed.extras) or ''}=={bound}".replace("'", "")


def main(requirement, lowest):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve() / "venv"
        venv.create(home)
        python = home / "bin" / "python"
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", requirement]
        subprocess.run([*pip, *(lowest_versions() if lowest else ["--no-deps"])], check=True)
        if not lowest:
            site = sysconfig.get_path("purelib", vars={"base": str(home)})
            Path(site, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        Path(folder, "texts").mkdir()
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        for line in COMMANDS.strip().splitlines():
            subprocess.run([home / "bin" / "spacy-eco", *shlex.split(line)], cwd=folder, check=True)
        subprocess.run([python, "-c", SCRIPT], cwd=folder, check=True)

        # These models are packages of their own, which their entry points make known.
        install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
        for name in ("en-v2", "xx"):
            project = shutil.copytree(MODELS / name, Path(folder, "projects", name))
            subprocess.run([*install, project], check=True)
            subprocess.run([home / "bin" / "spacy-eco", "info", name], cwd=folder, check=True)
    print(f"{requirement} works outside the checkout")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requirement")
    parser.add_argument("--lowest", action="store_true")
    main(**vars(parser.parse_args()))
