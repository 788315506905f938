"""Installs a wheel, an sdist or a git URL into a new environment, and uses it from elsewhere.

The environment borrows this one's dependencies, which takes seconds instead of a download.
"""

import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

SCRIPT = """
import pathlib, sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("eco_phrase_vectors")
a, b = nlp("killer shark")[:], nlp("shark killer")[:]
assert 0.5 < a._.eco_similarity(b) < 0.999

import gensim_eco, spacy_eco
for package in (gensim_eco, spacy_eco):
    folder = pathlib.Path(package.__file__).parent
    assert folder.is_relative_to(sys.prefix), folder
    assert (folder / "py.typed").exists()
assert gensim_eco.load_vectors("model").coverage("The killer shark") == 1
"""


def main(requirement):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve() / "venv"
        venv.create(home)
        python = home / "bin" / "python"
        site = sysconfig.get_path("purelib", vars={"base": str(home)})
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
        subprocess.run([*pip, "--no-deps", requirement], check=True)
        Path(site, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        Path(folder, "text.txt").write_text("The killer shark swims. A whale dives deep.\n" * 50)
        command = [home / "bin" / "spacy-eco", "train", "text.txt", "model"]
        subprocess.run(command, cwd=folder, check=True)
        subprocess.run([python, "-c", SCRIPT], cwd=folder, check=True)
    print(f"{requirement} works outside the checkout")


if __name__ == "__main__":
    main(sys.argv[1])
