"""The compositions "weighted" and "headed" in plain Python, for words that need no folding.

Stored models depend on every number here, so none is imported from the package.
"""

from itertools import combinations, pairwise, product
from math import exp, log, prod, sqrt

import numpy as np

UNTAUGHT_SHARES = (0.35, 0.43, 0.22)


def fnv(text, value=0xCBF29CE484222325):
    for letter in text:
        value = (value ^ ord(letter)) * 0x100000001B3 % 2**64
    return value


def mix(value):
    value = (value ^ value >> 32) * 0x9E3779B97F4A7C15 % 2**64
    return value ^ value >> 29


def signed_column(value, width):
    column = np.zeros(width)
    column[(mix(value) >> 32) * width >> 32] = -1 if mix(value) & 2**20 else 1
    return column


def grams(word, sizes):
    """Each n-gram of <word>, and where it starts."""
    text = f"<{word}>"
    return [(text[at : at + n], at) for n in sizes for at in range(len(text) - n + 1)]


def at_length(vector, length):
    return vector * length / (np.linalg.norm(vector) or 1)


def spelling(word, layout):
    total = sum(
        signed_column(fnv(gram), layout.spelling_size) * sqrt(len(gram)) * (1 + 2 / (1 + at))
        for gram, at in grams(word, [2, 3, 4])
    )
    return at_length(total, sqrt(layout.shares[2]))


class Word:
    """`vector` is None if the word has none, and `is_meant` is false if it is only spelt."""

    def __init__(self, wv, word, taught):
        known = word in wv.key_to_index
        share = wv.get_vecattr(word, "count") / wv.expandos["count"].sum() if known else 0
        letters = sum(map(str.isalnum, word))
        kind = 1 if letters else 0.2
        self.step = kind * 0.003 / (0.003 + share)
        self.weight = kind * max(log(share + 1e-7) / log(1e-7), 0.01)
        self.topic_weight = taught.get(word) or self.weight
        self.spelling_weight = self.weight * max(letters, 1) ** 0.25
        self.identity = wv.key_to_index[word] + 1 if known else fnv(word)
        self.vector, self.is_meant = (wv[word].astype(float), True) if known else unseen(wv, word)


def decoded(values, scales):
    """A byte of uint8 holds a column of the first half, and above it one of the second."""
    if values.dtype == np.uint8:
        values = np.hstack([values % 16, values // 16]) - 7.5
    return values.astype(float) * (1 if scales is None else scales[:, None])


def unseen(wv, word):
    layout, hashes = wv.layout, wv.subword_hashes.tolist()
    table = decoded(wv.subword_vectors, wv.subword_scales)
    own = grams(word, range(3, 6 if layout.spelling_size else 7)) if len(word) <= 100 else []
    rows = [hashes.index(fnv(gram)) for gram, _ in own if fnv(gram) in hashes]
    trained = table[rows].sum(axis=0) / sqrt(len(rows) or 1)
    if not layout.spelling_size:
        return (trained if rows else None), bool(rows)
    parts = map(at_length, np.split(trained, [layout.positional_size]), np.sqrt(layout.shares))
    return np.concatenate([*parts, spelling(word, layout)]), bool(rows)


def slots(parts, distance):
    """What a word gives one side, from its parts for the offsets 1, 2, ... on that side."""
    offsets = np.arange(len(parts))
    moved = np.transpose([np.interp(offsets + distance, offsets, column) for column in parts.T])
    return moved * (0.3 + 0.7 / 4 ** min(distance, 12))


def pair(words, at, layout):
    """What the words at `at` and after it add to the spelling part."""
    first, second = words[at : at + 2]
    before, after = (sum(word.step for word in side) for side in (words[:at], words[at + 2 :]))
    inside, among = min(before, 1) * min(after, 1), min(before + after, 1)
    inside = inside if first.is_meant or second.is_meant else 1
    weight = max(first.spelling_weight, second.spelling_weight)
    weight *= 0.2 * sqrt(layout.shares[2]) * max(inside, among * first.step * second.step)
    value, total = (mix(first.identity) * 31 + second.identity) % 2**64, 0
    for _ in range(4):
        value = fnv("\x01", mix(value))
        total = total + weight * signed_column(value, layout.spelling_size)
    return total


def weighted(wv, tokens, taught=None):
    """`taught` has the weights that a teacher gave to words."""
    layout, words = wv.layout, [Word(wv, token, taught or {}) for token in tokens]
    present = [word for word in words if word.vector is not None]
    if not present:
        return np.zeros(layout.size)
    if len(words) == 1:
        return words[0].vector
    order, topic, spelt = 0, 0, 0
    for at, word in enumerate(words):
        if word.vector is None:
            continue
        left, right = word.vector[: layout.positional_size].reshape(2, layout.window, -1)
        before, after = (sum(w.step for w in side) for side in (words[:at], words[at + 1 :]))
        sides = slots(left[::-1], before)[::-1], slots(right, after)
        order = order + word.weight * np.ravel(sides)
        topic = topic + word.topic_weight * word.vector[layout.topic]
        spelt = spelt + word.spelling_weight * word.vector[layout.trained_size :]
    total_weight = sum(word.weight for word in present)
    if not layout.spelling_size:
        return np.concatenate([order, topic]) / total_weight
    spelt = spelt + sum(pair(words, at, layout) for at in range(len(words) - 1))
    meant = sum(word.weight for word in present if word.is_meant) / total_weight
    lengths = np.sqrt(layout.shares) * [meant, meant, 1]
    return np.concatenate(list(map(at_length, (order, topic, spelt), lengths)))


def heads_and_roles(tokens, traits, gains):
    """Each token's chance of being the head, and the factors of its topic columns."""
    closes = [
        1 / (1 + exp(-traits(token)["closes"] - traits(following)["closes_previous"]))
        for token, following in pairwise(tokens)
    ] + [1]
    heads = [closes[at] * prod(1 - c for c in closes[:at]) for at in range(len(tokens))]
    factors = []
    for at, token in enumerate(tokens):
        markers = [before for before in range(at) if tokens[before] in gains]
        if token in gains or not markers:
            factors.append(1)
        else:
            strength = prod(1 - c for c in closes[markers[-1] + 1 : at])
            factors.append(1 + strength * gains[tokens[markers[-1]]])
    return heads, factors


def term_spans(tokens, rows, bases):
    """(start, stop, expression) of each term that lies within no other, by trying every span."""
    spans = []
    for start, stop in combinations(range(len(tokens) + 1), 2):
        span = tokens[start:stop]
        if "-" in (span[0], span[-1]) or ("-", "-") in pairwise(span):
            continue
        forms = [[word, bases.get(word)] for word in span if word != "-"]
        spans += [(start, stop, form) for form in product(*forms) if form in rows][:1]
    return [a for a in spans if not any(b != a and b[0] <= a[0] and a[1] <= b[1] for b in spans)]


def headed(wv, tokens, traits, gains, reach, rows, bases, lasting):
    """`traits` gives a token's numbers by name. `rows` has the row of each tuple of words."""
    layout, words = wv.layout, [Word(wv, token, {}) for token in tokens]
    if len(words) < 2:
        return weighted(wv, tokens)
    for word, token in zip(words, tokens, strict=True):
        word.step = traits(token)["step"]
    chances, factors = heads_and_roles(tokens, traits, gains)
    heads = [chance * traits(token)["head"] for chance, token in zip(chances, tokens, strict=True)]

    order, topic, spelt = 0, 0, 0
    for at, word in enumerate(words):
        positional = word.vector[: layout.positional_size]
        left, right = positional.reshape(2, layout.window, -1)
        before, after = (sum(w.step for w in side) for side in (words[:at], words[at + 1 :]))
        sides = slots(left[::-1], before)[::-1], slots(right, after)
        order = order + traits(tokens[at])["slots"] * np.ravel(sides) + heads[at] * positional
        topic = topic + word.topic_weight * factors[at] * word.vector[layout.topic]
        spelt = spelt + word.spelling_weight * word.vector[layout.trained_size :]
    spelt = spelt + sum(pair(words, at, layout) for at in range(len(words) - 1))

    weights = np.array([word.topic_weight for word in words])
    for start, stop, expression in term_spans(tokens, rows, bases):
        row, its = rows[expression], weights[start:stop]
        strength = np.linalg.norm(its) * (lasting + (1 - lasting) * its.sum() / weights.sum())
        order = order + sum(heads[start:stop]) * row[: layout.positional_size]
        topic = topic + strength * factors[start] * row[layout.topic]

    meant = sum(w.weight for w in words if w.is_meant) / sum(w.weight for w in words)
    shrunk = reach / max(sum(word.step for word in words), reach)
    lengths = np.sqrt(layout.shares) * [meant * shrunk, meant, 1]
    return np.concatenate(list(map(at_length, (order, topic, spelt), lengths)))
