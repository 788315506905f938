import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spacy_eco import SiameseEncoder
from spacy_eco.siamese import dataset, fitting, training
from spacy_eco.siamese.dataset import Paraphrases, usable, with_negatives
from spacy_eco.siamese.layers.architectures import parameters


@pytest.mark.parametrize(
    ("architecture", "sizes", "loss"),
    [
        ("residual", {"hidden": 16}, None),
        ("residual", {"depth": 0}, None),
        ("residual", {"hidden": 16, "strength": 1}, "contrastive"),
        ("paper_lstm", {"hidden": 16, "outputs": 16}, None),
        ("paper_mlp", {"hidden": 32, "outputs": 16}, None),
    ],
)
def test_each_network_learns_what_its_base_can_not_know(small_wv, pairs, architecture, sizes, loss):
    encoder = SiameseEncoder(small_wv, architecture, **sizes)
    options = {"loss": loss, "drift_weight": 0} if loss else {}
    encoder.fit(
        pairs[30:], 30, dev=pairs[:30], patience=None, batch_size=16, learn_rate=0.02, **options
    )
    assert small_wv.layout.spelling_size and encoder.history[0]["dev_auc"] < 0.7
    assert encoder.evaluate(pairs[:30])["auc"] > 0.85


def test_the_seed_alone_decides_the_model(fit):
    np.random.seed(1)
    first = fit(seed=3)
    assert np.random.random() == np.random.RandomState(1).random()
    assert fit(seed=3).fingerprint == first.fingerprint != fit(seed=4).fingerprint


def test_the_threshold_is_the_best_on_dev(fit, pairs):
    dev = [(a, b, True) for a, b in pairs[:20]]
    dev += [(pairs[at][0], pairs[at + 1][1], False) for at in range(20)]
    encoder = fit(dev=dev)
    similar = np.array([pair[2] for pair in dev])
    distance = np.array([1 - encoder.phrase_similarity(a, b) for a, b, _ in dev])
    assert_allclose(encoder.distances(dev), distance, atol=1e-6)
    best = max(((distance <= cut) == similar).mean() for cut in distance)
    assert (encoder.predict(dev) == similar).mean() == best == encoder.evaluate(dev)["accuracy"]


def test_the_papers_networks_judge_by_euclidean_distance(small_wv):
    encoder = SiameseEncoder(small_wv, "paper_mlp", hidden=8, outputs=4)
    a, b = encoder.encode(["police", "security forces"])
    found = encoder.distances([("police", "security forces"), ("", "")])
    assert_allclose(found, [np.linalg.norm(a - b), np.inf], rtol=1e-5)


def test_early_stopping_keeps_the_best_epoch(fit, monkeypatch):
    seen = script_dev_auc(monkeypatch, [0.5, 0.6, 0.9, 0.8, 0.7])
    encoder = fit(epochs=50, patience=2)
    assert [epoch["epoch"] for epoch in encoder.history] == [0, 1, 2, 3, 4]
    assert encoder.threshold == seen[2].threshold
    assert_array_equal(encoder.encode(["police"]), seen[2].encode([("police",)]))
    assert not np.allclose(encoder.encode(["police"]), seen[4].encode([("police",)]))


def script_dev_auc(monkeypatch, areas):
    judged, areas, seen = fitting.Projection.judged, iter(areas), []

    def scripted(self, pairs):
        projection, scores = judged(self, pairs)
        seen.append(projection)
        return projection, {**scores, "auc": next(areas)}

    monkeypatch.setattr(fitting.Projection, "judged", scripted)
    return seen


def test_without_early_stopping_the_last_epoch_is_kept(fit, monkeypatch):
    seen = script_dev_auc(monkeypatch, [0.5, 0.9, 0.8, 0.7, 0.6, 0.5])
    encoder = fit(epochs=5, early_stopping=False)
    assert_array_equal(encoder.encode(["police"]), seen[5].encode([("police",)]))


def test_without_early_stopping_every_pair_is_trained_on(small_wv, pairs, monkeypatch):
    batches = []
    monkeypatch.setattr(fitting, "accumulate_gradients", lambda *a: batches.append(a[2]) or 0.0)
    SiameseEncoder(small_wv, hidden=2).fit(pairs[:4], 1, early_stopping=False)
    assert {(" ".join(a), " ".join(b)) for a, b, _ in batches[0]} == set(pairs[:4])


@pytest.mark.parametrize(("after", "warns"), [(0.7819, False), (0.76, False), (0.6, True)])
def test_a_fall_within_the_noise_of_a_small_dev_set_is_no_harm(
    fit, monkeypatch, caplog, after, warns
):
    script_dev_auc(monkeypatch, [0.782, after])
    fit(epochs=1)
    assert ("lowered the dev AUC" in caplog.text) == warns


def test_progress_and_an_interrupt_that_keeps_the_finished_epoch(small_wv, pairs):
    encoder, reports = SiameseEncoder(small_wv, hidden=4), []

    def interrupt(progress):
        reports.append(progress)
        if progress.epoch == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        encoder.fit(iter(pairs), 2, batch_size=50, progress=interrupt)
    assert [report.fraction for report in reports] == [1 / 6, 2 / 6, 3 / 6, 4 / 6]
    assert encoder.history[-1]["loss"] == reports[2].loss
    assert encoder.threshold is not None


@pytest.mark.parametrize(
    ("architecture", "options", "epochs"),
    [
        ("residual", {"batch_size": 2}, 2),  # 70 batches
        ("residual", {"batch_size": 14}, 10),
        ("residual", {}, 20),
        ("residual", {"epochs": 1}, 1),
        ("paper_lstm", {}, 5),
        ("paper_mlp", {}, 5),
    ],
)
def test_only_few_pairs_get_more_epochs(small_wv, pairs, architecture, options, epochs):
    encoder, reports = SiameseEncoder(small_wv, architecture, hidden=2), []
    encoder.fit(pairs[10:], dev=pairs[:10], patience=None, progress=reports.append, **options)
    assert reports[-1][:3] == (epochs, epochs, 1)


def test_the_default_is_the_one_epoch_that_was_measured():
    assert training.RECIPES["residual"].epochs_for(226_317 // 256) == 1


def test_dev_pairs_are_not_trained_on(fit, pairs, monkeypatch):
    batches = []
    monkeypatch.setattr(fitting, "accumulate_gradients", lambda *a: batches.append(a[2]) or 0.0)
    fit(epochs=1, dev=[(b.upper(), a) for a, b in pairs[:10]])
    trained = {(" ".join(a), " ".join(b)) for batch in batches for a, b, _ in batch}
    assert trained == set(pairs[10:])


def crowded_pairs():
    """Nearly every word goes with nearly every phrase, so a blind draw would hit a paraphrase."""
    return [((a,), (b, b), True) for a in range(8) for b in range(8) if a != b]


def test_sampled_negatives_are_never_known_paraphrases():
    pairs, rng = crowded_pairs(), np.random.default_rng(0)
    known = Paraphrases([(b, a, True) for a, b, _ in pairs])
    negatives = with_negatives(pairs, known, rng)[len(pairs) :]
    assert negatives == [(a, a + a, False) for a, _, _ in pairs]

    linked = known.among([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    rows, columns = training.draw_negatives(np.ones(len(pairs), bool), linked, rng)
    assert [
        (pairs[r][0], pairs[c][1], False) for r, c in zip(rows, columns, strict=True)
    ] == negatives


def test_labelled_negatives_take_the_place_of_sampled_ones():
    pairs = [((0,), (1,), True), ((2,), (3,), True), ((4,), (5,), False)]
    rng = np.random.default_rng(0)
    assert len(with_negatives(pairs, Paraphrases(pairs), rng)) == 4
    assert len(with_negatives(pairs[1:], Paraphrases(pairs), rng)) == 2
    rows, _ = training.draw_negatives(np.array([True, True, False]), np.eye(3, dtype=bool), rng)
    assert len(rows) == 1


@pytest.mark.parametrize("loss", training.LOSSES)
def test_a_batch_of_mutual_paraphrases_has_no_negatives(small_wv, loss):
    projection = SiameseEncoder(small_wv, hidden=4)._projection
    batch = [(("police",), ("the", "army"), True), (("police",), ("army", "the"), True)]
    recipe = training.Recipe(loss, 1, 2, 0.1, order_weight=1)
    found = training.accumulate_gradients(
        projection.network,
        projection.base,
        batch,
        Paraphrases(batch),
        recipe,
        np.random.default_rng(0),
    )
    gaps = projection.encode([pair[1] for pair in batch]) - projection.encode([("police",)])
    assert found == pytest.approx(0 if loss == "in_batch" else (gaps**2).sum() / 4, abs=1e-6)


@pytest.mark.parametrize("loss", training.LOSSES)
def test_a_step_sums_the_gradients_of_a_repeated_phrase(small_wv, loss, slopes):
    projection = SiameseEncoder(small_wv, hidden=2)._projection
    network, base = projection.network, projection.base
    batch = usable(base, [("police", "the army"), ("police", "a man"), ("fire", "the army", 0)])
    recipe = training.Recipe(loss, 1, 2, 0.1, order_weight=1, drift_weight=1)

    def step():
        rng = np.random.default_rng(0)
        return training.accumulate_gradients(network, base, batch, Paraphrases(batch), recipe, rng)

    step()
    *_, (_, layer, name), _ = parameters(network)
    found = layer.get_grad(name)[0].copy()
    assert_allclose(found, slopes(step, layer.get_param(name)[0], 1e-2), atol=3e-4)
    assert abs(found).max() > 3e-3


def test_the_order_loss_teaches_word_order(fit, pairs):
    def gap(encoder):
        backwards = [(a, b.split()[::-1]) for a, b in pairs]
        return (encoder.distances(backwards) - encoder.distances(pairs)).mean()

    options = {"epochs": 8, "patience": None, "learn_rate": 0.03}
    assert gap(fit(order_weight=3, **options)) > gap(fit(order_weight=0, **options)) + 0.02


def test_the_drift_loss_keeps_other_words_near_the_base(fit, small_wv, pairs):
    words = small_wv.index_to_key[500:600]
    start = SiameseEncoder(small_wv).encode(words)
    held, free = (np.linalg.norm(fit(drift_weight=w).encode(words) - start) for w in (10, 0))
    assert held < free / 2
    with pytest.raises(ValueError, match="Leave drift_weight out"):
        SiameseEncoder(small_wv, "paper_mlp", hidden=2).fit(pairs, drift_weight=1)


def test_repeats_contradictions_and_pairs_without_vectors(small_wv, caplog):
    base = SiameseEncoder(small_wv)._projection.base
    given = [("police", "army", 0), ("Army", "police", 1), ("police", ""), ("man", "fire", False)]
    assert usable(base, given) == [(("police",), ("army",), True), (("man",), ("fire",), False)]
    assert "1 pairs have both labels" in caplog.text
    assert "Left out 1 of 3" in caplog.text


def test_training_that_does_harm_says_so(small_wv, pairs, caplog):
    encoder = SiameseEncoder(small_wv, hidden=4)
    # Dev labels that the base gets all right leave training only one way to go.
    distance = encoder.distances(pairs[:60])
    dev = [(*pair, far < np.median(distance)) for pair, far in zip(pairs, distance, strict=False)]
    encoder.fit(pairs, 1, dev=dev, batch_size=8, learn_rate=0.1)
    assert "lowered the dev AUC" in caplog.text


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"pairs": "pairs.tsv"}, TypeError, "read_pairs"),
        ({"pairs": ["ab"]}, ValueError, "Pair 1 is"),
        ({"pairs": [("a", "b", "0")]}, ValueError, "label '0'"),
        ({"pairs": [("a", "b", 0.7)]}, ValueError, "label 0.7"),
        ({"pairs": [("a", None)]}, TypeError, "A phrase is"),
        ({"pairs": []}, ValueError, "Only 0 similar"),
        ({"dev": [("police", "army")]}, ValueError, "dev pairs"),
        ({"pairs": [], "dev": [("man", "army"), ("a", "the")]}, ValueError, "Check the labels"),
        ({"epochs": 0}, ValueError, "epochs"),
        ({"batch_size": 1}, ValueError, "batch_size"),
        ({"learn_rate": float("nan")}, ValueError, "learn_rate"),
        ({"patience": 0}, ValueError, "patience"),
        ({"loss": "hinge"}, ValueError, "loss must"),
        ({"order_weight": -1}, ValueError, "order_weight"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(siamese, pairs, change, error, message):
    before = siamese.fingerprint
    with pytest.raises(error, match=message):
        siamese.fit(**{"pairs": pairs, **change})
    assert siamese.fingerprint == before


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_divergence_is_an_error(fit):
    with pytest.raises(FloatingPointError, match="learn_rate"):
        fit(learn_rate=1e38, loss="contrastive")
    with pytest.raises(FloatingPointError, match="learn_rate"):
        fit(learn_rate=1e38, epochs=1, batch_size=256)  # in the last update


def test_too_many_pairs_are_refused_while_reading(siamese, monkeypatch):
    monkeypatch.setattr(dataset, "MAX_PAIRS", 20)
    with pytest.raises(ValueError, match="at most 20"):
        siamese.fit(("police", str(number)) for number in range(10**12))
