import json
import sys
import zipfile

import pytest
import spacy
from numpy.testing import assert_allclose
from spacy.training import Example
from thinc.api import Config

from gensim_eco import EcoWord2Vec, PhraseIndex, load_vectors
from gensim_eco.index import Phrase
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


PHRASES = [Phrase("prime minister", 7, "The Prime Minister spoke."), Phrase("fire fighters")]


def index_of(folder):
    return PhraseIndex.load(f"{folder}/index", SiameseEncoder.load(folder))


@pytest.fixture
def index_base(command):
    def index_base(**options):
        index = PhraseIndex.build(load_vectors(command[1]), PHRASES, **options)
        index.export(f"{command[1]}/index")

    return index_base


def test_it_says_how_many_pairs_were_learned(command, pairs, capsys):
    assert main([*command, "--epochs=2", "--no-early-stopping"]) == 0
    out, err = capsys.readouterr()
    missed = SiameseEncoder.load(command[3]).missed(pairs)
    assert missed and f"Learned {150 - len(missed)} of 150 pairs" in out
    assert "--glossary" in err and "last epoch" in err


def test_the_bases_index_is_carried_over(command, index_base, tmp_path):
    index_base()
    assert main([*command, "--epochs=1"]) == 0
    index, encoder = index_of(command[3]), SiameseEncoder.load(command[3])
    assert index.phrases() == PHRASES and not index.approximate
    for match in index.search(["foreign minister"], 5)[0].matches:
        cosine = encoder.phrase_similarity("foreign minister", match.text)
        assert match.similarity == pytest.approx(cosine, abs=1e-5)
        if match.kind == "word":
            assert match.count == encoder.wv.get_vecattr(match.text, "count")
    assert main([*command, "--epochs=2", "--force", "--no-index"]) == 0
    assert not list((tmp_path / "out" / "index").iterdir())


def test_an_approximate_index_stays_so_if_it_can(command, index_base, monkeypatch, capsys):
    pytest.importorskip("usearch")
    index_base(approximate=True)
    assert main([*command, "--epochs=1"]) == 0
    assert index_of(command[3]).approximate
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    assert main([*command, "--epochs=1", "--force"]) == 0
    assert "The new index is exact" in capsys.readouterr().err
    assert index_of(command[3]).phrases() == PHRASES


def test_a_damaged_index_does_not_cost_the_model(command, index_base, tmp_path, capsys):
    index_base()
    (tmp_path / "base" / "index" / "manifest.json").write_text("{")
    assert main([*command, "--epochs=1"]) == 0
    assert "The base's index is left out" in capsys.readouterr().err
    assert SiameseEncoder.load(command[3]).history


def test_phrases_without_spaces_are_split_again(command, pairs_file):
    wv = EcoWord2Vec([list("猫吃鱼狗吃肉")] * 20, vector_size=12, min_count=1, workers=1).wv
    wv.meta["lang"] = "zh"
    wv.export(command[1])
    PhraseIndex.build(wv, [["狗", "吃", "肉"]]).export(f"{command[1]}/index")
    pairs_file.write_text("喵\t猫吃鱼\n", encoding="utf-8")
    assert main([*command, "--glossary"]) == 0
    found = dict(index_of(command[3]).most_similar(["肉"], include="phrases"))
    for text, tokens in {"狗吃肉": "狗吃肉", "喵": "猫吃鱼"}.items():
        assert found[text] == pytest.approx(wv.phrase_similarity(["肉"], list(tokens)), abs=1e-5)


def test_a_glossary_on_top_of_a_tuned_model(command, index_base, tmp_path, capsys):
    index_base()
    assert main([*command, "--epochs=1", "--seed=5"]) == 0
    tuned, out, terms = command[3], str(tmp_path / "terms"), tmp_path / "terms.tsv"
    terms.write_text("NSWP\tNew South Wales Police\nRFS\trural fire service\nXX\t\u200b\n")
    again = ["siamese", tuned, str(terms), out, "--glossary"]
    capsys.readouterr()
    assert main(again) == 0
    printed, notes = capsys.readouterr()
    assert "Learned 2 of 3 pairs" in printed and "Not learned: XX" in notes
    before, after = SiameseEncoder.load(tuned), SiameseEncoder.load(out)
    assert_allclose(after.encode(["RFS"]), before.encode(["rural fire service"]), atol=1e-6)
    assert (after.seed, after.threshold) == (5, before.threshold)
    assert index_of(out).phrases()[:2] == PHRASES
    assert main(["similar", out, "nswp", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["matches"][0]["text"] == "New South Wales Police"
    assert main(["info", out, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["glossary_terms"] == 2

    for arguments, message in [
        ([*again, "-f", "--epochs=3"], "Leave out --epochs"),
        ([*again[:4], "-f", "--hidden=3"], "has its network already"),
        (["siamese", out, str(terms), out, "-f"], "is the base"),
    ]:
        assert main(arguments) == 1
        assert message in capsys.readouterr().err
    assert SiameseEncoder.load(out).fingerprint == after.fingerprint


@pytest.fixture
def packaged(command, index_base, tmp_path, monkeypatch, capsys):
    def packaged(name, *options):
        index_base()
        assert main([*command, "--epochs=1"]) == 0
        capsys.readouterr()
        assert (
            main(["package", command[3], str(tmp_path), "--lang=en", f"--name={name}", *options])
            == 0
        )
        with zipfile.ZipFile(capsys.readouterr().out.strip()) as wheel:
            wheel.extractall(tmp_path / "site")
        monkeypatch.syspath_prepend(tmp_path / "site")
        doc, index = spacy.load(f"en_{name}")("police said"), index_of(command[3])
        for vector in (doc._.eco_vector, doc._.eco_projection):
            assert_allclose(vector, index.encoder.phrase_vector("police said"), atol=1e-6)
        assert doc._.eco_most_similar(2, "phrases") == index.most_similar(doc, include="phrases")
        return doc

    return packaged


def test_a_package_keeps_the_index(packaged):
    assert len(packaged("indexed")._.eco_most_similar(5, "phrases")) == len(PHRASES)


def test_a_package_leaves_trained_components_their_vectors(packaged, small_wv, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors").load(small_wv)
    embed = {"@architectures": "spacy_eco.EcoEmbed.v1", "width": 8}
    nlp.add_pipe(
        "tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": embed}}
    )
    examples = [Example.from_dict(nlp.make_doc("police said"), {"tags": ["N", "V"]})]
    nlp.initialize(lambda: examples)
    nlp.update(examples, annotates=["eco_phrase_vectors"])
    nlp.to_disk(tmp_path / "tagger")
    doc = packaged("tagged", f"--pipeline={tmp_path / 'tagger'}")
    assert [token.tag_ for token in doc] == [token.tag_ for token in nlp("police said")]
