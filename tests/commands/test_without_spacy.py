"""Commands that need no spaCy don't import it, since with PyTorch that takes seconds."""

import json
import subprocess
import sys

import pytest
import spacy

from spacy_eco.corpus.languages import language_code

COMMANDS = [
    "--help",
    "train --help",
    "match names.csv names.csv --on name --model model",
    "dedupe names.csv --on name --model model",
    "info",
    "info model",
    "encode model names.csv --on name -o vectors.npy",
    "index model names.csv --list --on name",
    "similar model police",
    "evaluate model scored.tsv --resamples 0",
    "evaluate model --text news.txt --resamples 0",
    "plot model police -o map.svg",
    "add-language model translations.tsv extended --lang sv",
]
# One process runs them all, as each new one would import gensim again.
PROGRAM = """
import gc, json, pathlib, sys
from spacy_eco.cli import main

outcomes = {}
for command in sys.argv[1:]:
    status = main(command.split())
    imported = [name for name in ("spacy", "thinc", "torch") if name in sys.modules]
    outcomes[command] = {"status": status, "imported": imported}
assert gc.isenabled(), "starting up left the garbage collector off"
pathlib.Path("outcomes.json").write_text(json.dumps(outcomes))
"""


def test_commands_on_eco_vectors_import_no_spacy(tmp_path, write, small_wv, news):
    words = [word for word in small_wv.index_to_key[50:100] if word.isalpha()]
    small_wv.export(tmp_path / "model")
    write("id,name\n1,police force\n2,Police Force\n3,bush fire\n", "names.csv")
    write([(word, "police", place % 5) for place, word in enumerate(words)], "scored.tsv")
    write([(f"{word[::-1]}ä", word) for word in words], "translations.tsv")
    write(news.read_bytes(), "news.txt")

    program = [sys.executable, "-c", PROGRAM, *COMMANDS]
    subprocess.run(program, cwd=tmp_path, check=True)

    outcomes = json.loads((tmp_path / "outcomes.json").read_text())
    assert outcomes == {command: {"status": 0, "imported": []} for command in COMMANDS}


@pytest.mark.parametrize("lang", ["en", "xx", "dsb", "eng"])
def test_a_language_has_the_code_that_spacy_gives_it(lang):
    assert language_code(lang) == spacy.util.get_lang_class(lang).lang


@pytest.mark.parametrize("lang", ["elvish", "punctuation", "__pycache__", "*", ""])
def test_what_is_no_language_has_no_code(lang):
    with pytest.raises(ValueError, match="spaCy has no language"):
        language_code(lang)
