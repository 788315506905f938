import json

import pytest
from thinc.api import Config

from gensim_eco import load_vectors
from spacy_eco import SiameseEncoder
from spacy_eco.cli import main
from spacy_eco.siamese import fitting
from spacy_eco.siamese.layers.architectures import residual
from spacy_eco.siamese.training import RECIPES


@pytest.fixture
def command(small_wv, pairs_file, tmp_path):
    small_wv.export(tmp_path / "base")
    return ["siamese", str(tmp_path / "base"), str(pairs_file), str(tmp_path / "out")]


def test_it_trains_what_the_library_trains_and_other_commands_read_it(command, fit, capsys):
    options = ["--hidden=8", "--epochs=2", "--batch-size=16", "--learn-rate=0.01", "--seed=3"]
    assert main([*command, *options, "--strength=1", "--drift-weight=0.5"]) == 0
    out, err = capsys.readouterr()
    expected = fit(seed=3, strength=1, drift_weight=0.5)
    assert SiameseEncoder.load(command[3]).fingerprint == expected.fingerprint
    assert f"{expected.history[2]['dev_auc']:.4f}" in out
    assert "Read 150 pairs" in err
    assert main(["info", command[3], "--verify", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["fingerprint"] == expected.fingerprint
    assert main(["similar", command[3], "police"]) == 0
    assert expected.word_vectors().most_similar("police")[0][0] in capsys.readouterr().out


def test_info_gives_the_bases_loss_with_the_bases_training(command, capsys):
    base = load_vectors(command[1])
    base.meta["loss_history"] = [9.0, 7.0]
    base.export(command[1])
    assert main([*command, "--epochs=1"]) == 0
    capsys.readouterr()
    assert main(["info", command[3], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["last_loss"] == 7.0


def test_ppdb_filters_and_a_dev_file(command, pairs, pairs_file, tmp_path, capsys):
    rules = [f"[X] ||| {b} ||| {a} ||| PPDB2.0Score=4 ||| 0-0 ||| Equivalence" for a, b in pairs]
    rules += [rules[0].replace("=4", "=2"), rules[1].replace("Equivalence", "Exclusion")]
    rules += ["[X] ||| a [NN,1] ||| [NN,1] ||| PPDB2.0Score=4 ||| 0-0 ||| Equivalence"]
    pairs_file.write_text("\n".join(rules))
    (tmp_path / "dev.txt").write_text("".join(f"{a}|||{b}\n" for a, b in pairs[:5]))
    options = ["--min-score=3", "--entailment=Equivalence", "--word-phrase", "--epochs=1"]
    options += ["--architecture=paper_mlp", "--hidden=4", f"--dev={tmp_path / 'dev.txt'}"]
    assert main(command + options) == 0
    assert "150 pairs; 2 more were filtered out, and 1 had nonterminals" in capsys.readouterr().err
    assert SiameseEncoder.load(command[3]).architecture == "paper_mlp"


def test_a_dev_file_with_scores(command, pairs, tmp_path, capsys):
    dev = tmp_path / "dev.tsv"
    dev.write_text("".join(f"{a}\t{b}\t{at}.5\n" for at, (a, b) in enumerate(pairs[:9])))
    assert main([*command, f"--dev={dev}"]) == 1
    assert "is --dev-min-score" in capsys.readouterr().err
    assert main([*command, "--dev-min-score=3"]) == 1
    assert "Give both" in capsys.readouterr().err
    assert main([*command, f"--dev={dev}", "--dev-min-score=3", "--epochs=1"]) == 0
    assert "Read 6 pairs; 3 more were filtered out" in capsys.readouterr().err


def test_earlier_output_needs_force(command, capsys):
    assert main([*command, "--limit=40"]) == 0
    first = SiameseEncoder.load(command[3]).fingerprint
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err
    assert SiameseEncoder.load(command[3]).fingerprint == first
    assert main([*command, "--force", "--columns=1,0"]) == 0
    assert SiameseEncoder.load(command[3]).fingerprint != first


def test_a_bad_row_is_one_line_and_writes_nothing(command, pairs_file, tmp_path, capsys):
    pairs_file.write_text("police\tthe army\nlonely\n")
    assert main(command) == 1
    out, err = capsys.readouterr()
    assert f"Error: {pairs_file}, line 2: " in err.splitlines()[-1]
    assert not out
    assert not (tmp_path / "out").exists()


def test_an_interrupted_run_keeps_its_best_epoch(command, monkeypatch):
    def stop_in_epoch_two(epoch, *rest, progress=fitting.FitProgress):
        if epoch == 2:
            raise KeyboardInterrupt
        return progress(epoch, *rest)

    monkeypatch.setattr(fitting, "FitProgress", stop_in_epoch_two)
    assert main(command) != 0
    assert SiameseEncoder.load(command[3]).history[-1]["epoch"] == 1


def test_the_printed_config_has_the_librarys_defaults(capsys):
    assert main(["siamese", "--print-config"]) == 0
    config, recipe = Config().from_str(capsys.readouterr().out), RECIPES["residual"]
    assert (
        residual().attrs["settings"].items() <= config["components"]["eco_siamese"]["model"].items()
    )
    training = config["training"]
    assert training["dropout"] == recipe.dropout
    assert training["optimizer"]["learn_rate"] == recipe.learn_rate
    assert training["batcher"]["size"] == recipe.batch_size
