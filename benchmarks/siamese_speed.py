"""Times an epoch of the paper's LSTM, forward and backward, against PyTorch's CPU LSTM.

Both get the same batches, weights and output gradient, and must agree before they are timed.
PyTorch is no dependency of spacy-eco: install it for this script alone.
"""

from __future__ import annotations

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from thinc.api import Model
from threadpoolctl import threadpool_limits

from spacy_eco import read_pairs
from spacy_eco.siamese.layers.architectures import NetworkInput, paper_lstm
from spacy_eco.siamese.projection import initialize
from spacy_eco.siamese.training import RECIPES

STEPS = 5


def make_batches(path: Path, count: int, width: int) -> list[tuple[NetworkInput, torch.Tensor]]:
    """Random word vectors in the real phrases' lengths, as each library takes them."""
    rng, pairs = np.random.default_rng(0), list(read_pairs(path))
    order, size = rng.permutation(len(pairs))[:count], RECIPES["paper_lstm"].batch_size
    batches = []
    for rows in np.array_split(order, -(-len(order) // size)):
        phrases = dict.fromkeys(side for row in rows for side in pairs[row][:2])
        lengths = np.array([min(len(phrase.split()), STEPS) for phrase in phrases])
        words = rng.standard_normal((lengths.sum(), width), np.float32) / 2
        block = np.zeros((len(lengths), STEPS, width), np.float32)
        block[np.arange(STEPS) < lengths[:, None]] = words
        ours = NetworkInput(words, lengths, np.zeros((len(lengths), width), np.float32))
        batches.append((ours, torch.from_numpy(block.swapaxes(0, 1).copy())))
    return batches


def as_torch(matrix: np.ndarray) -> torch.Tensor:
    """PyTorch's matrices are transposed, and its candidate comes before its output gate."""
    i, f, o, g = np.split(matrix.T, 4)
    return torch.from_numpy(np.concatenate([i, f, g, o]))


def torch_twin(network: Model) -> torch.nn.ModuleList:
    twin = torch.nn.ModuleList()
    for layer in network.layers:
        twin.append(torch.nn.LSTM(layer.get_dim("nI"), layer.get_dim("nO")))
        W, U, b = (as_torch(layer.get_param(name)) for name in "WUb")
        twin[-1].load_state_dict(
            {"weight_ih_l0": W, "weight_hh_l0": U, "bias_ih_l0": b, "bias_hh_l0": 0 * b}
        )
    return twin


def our_step(network: Model, batch: NetworkInput) -> None:
    outputs, backprop = network.begin_update(batch)
    backprop(outputs)


def torch_step(twin: torch.nn.ModuleList, states: torch.Tensor) -> None:
    for layer in twin:
        states = layer(states)[0]
    states[-1].backward(states[-1].detach())


def check_agreement(network: Model, twin: torch.nn.ModuleList, batch: tuple) -> None:
    our_step(network, batch[0])
    torch_step(twin, batch[1])
    for ours, theirs in zip(network.layers, twin, strict=True):
        for name, weight in (("W", theirs.weight_ih_l0), ("U", theirs.weight_hh_l0)):
            torch.testing.assert_close(
                as_torch(ours.get_grad(name)), weight.grad, atol=1e-4, rtol=1e-3
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with pairs/")
    parser.add_argument("--pairs", type=int, default=8000, help="in an epoch")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--width", type=int, default=300, help="of the word vectors")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    threadpool_limits(args.threads)
    batches = make_batches(args.data / "pairs/word-phrase.train.tsv", args.pairs, args.width)
    network = initialize(paper_lstm(), args.width, seed=0)
    twin = torch_twin(network)
    check_agreement(network, twin, batches[0])

    epochs: dict[str, Callable[[], object]] = {
        "spacy-eco": lambda: [our_step(network, batch[0]) for batch in batches],
        f"PyTorch {torch.__version__}": lambda: [torch_step(twin, batch[1]) for batch in batches],
    }
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in epochs}
    for _ in range(args.repeats):
        for name, epoch in epochs.items():
            wall, cpu = time.perf_counter(), time.process_time()
            epoch()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    print(f"{args.pairs} pairs, {args.threads} threads, median of {args.repeats}\n")
    print("| | seconds | CPU seconds |\n|---|---|---|")
    medians = [list(map(statistics.median, zip(*runs, strict=True))) for runs in times.values()]
    ratio = [ours / theirs for ours, theirs in zip(*medians, strict=True)]
    for name, (wall, cpu) in zip([*times, "ratio"], [*medians, ratio], strict=True):
        print(f"| {name} | {wall:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
