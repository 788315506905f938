"""A slow, plain NumPy version of the training kernel, in float64 with an exact sigmoid."""

import numpy as np
from scipy.special import expit, log_expit

MASK = 2**64 - 1
END = -2


def splitmix(seed, counter):
    z = (seed + counter * 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ z >> 27) * 0x94D049BB133111EB) & MASK
    return z ^ z >> 31


def negatives(sampling, seed, place):
    for n in range(sampling.negative):
        random = splitmix(splitmix(seed, 0), place * sampling.negative + n)
        row = (random >> 32) * len(sampling.alias) >> 32
        chance, other = sampling.alias[row]
        yield row if random % 2**32 <= chance else int(other)


def output_groups(tables, sampling, seed, place, target, distinct):
    """(table, [(row, sign), ...]) with at most six rows each, in the order that they train."""
    lists, groups = [], []
    if sampling.paths is not None:
        starts, nodes, signs = sampling.paths
        way = slice(starts[target], starts[target + 1])
        lists.append((tables["nodes"], list(zip(nodes[way], signs[way], strict=True))))
    if sampling.negative:
        others = [(row, -1) for row in negatives(sampling, seed, place) if row != target]
        lists.append((tables["outputs"], [(target, 1), *others]))
    for table, rows in lists:
        groups.append((table, group := []))
        for row in rows:
            if len(group) == 6 or (distinct and row in group):
                groups.append((table, group := []))
            group.append(row)
    return groups


def step(inputs, outputs, words, rows, alpha, lockf):
    """Score the words against the rows, and then move both. Returns the loss."""
    scores = [[sign * (outputs[row] @ inputs[word]) for row, sign in rows] for word in words]
    for word, own in zip(words, scores, strict=True):
        x = inputs[word].copy()
        for (row, sign), score in zip(rows, own, strict=True):
            gradient = alpha * sign * expit(-score)
            inputs[word] += (1 if lockf is None else lockf[word]) * gradient * outputs[row]
            outputs[row] += gradient * x
    return -log_expit(scores).sum()


def train_table(tables, offset, ids, sampling, seed, start_alpha, end_alpha, grouped=False):
    """Train one table in place; offset None is the topic table. Returns (pairs, loss)."""
    inputs = tables["inputs"]
    keep = sampling.keep_topic if offset is None else sampling.keep
    randoms = [splitmix(seed, place + 1) for place in range(len(ids))]
    kept = [p for p, word in enumerate(ids) if word >= 0 and randoms[p] % 2**32 <= keep[word]]
    sentence = np.cumsum(ids == END)
    pairs, loss, size = 0, 0.0, 5 if grouped else 1
    for rank, place in enumerate(kept):
        if offset is None:
            span = sampling.topic_window
            if sampling.shrink_windows:
                span = 1 + ((randoms[place] >> 32) * span >> 32)
            near = kept[max(rank - span, 0) : rank + span + 1]
            sources = [p for p in near if 0 < abs(p - place) <= sampling.reach]
        else:
            sources = [place - offset] if place - offset in kept else []
        words = [ids[p] for p in sources if sentence[p] == sentence[place]]
        pairs += len(words)
        alpha = start_alpha + (end_alpha - start_alpha) * place / len(ids)
        groups = output_groups(tables, sampling, seed, place, ids[place], grouped)
        for outputs, rows in groups:
            for first in range(0, len(words), size):
                some = words[first : first + size]
                loss += step(inputs, outputs, some, rows, alpha, sampling.lockf)
    return pairs, loss
