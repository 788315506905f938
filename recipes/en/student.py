"""The composition "headed" in PyTorch, so that the model's numbers can be fitted through it.

It leaves out the spelling part, which is not trained, and the terms, which are fitted afterwards.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .texts import PADDING

MARKERS = (
    *("from", "to", "into", "for", "by", "with", "without", "of", "in", "on", "at", "about"),
    *("before", "after", "until", "than", "against", "over", "under", "above", "below", "behind"),
    *("via", "as", "not", "("),
)
INNER_SHARE = 0.3  # as in the kernel
HIDDEN = 48


class Numbers(NamedTuple):
    """What the student knows of words besides their rows. The last three are weights."""

    closes: Tensor
    closes_previous: Tensor
    head: Tensor
    slots: Tensor
    topic: Tensor


class Encoded(NamedTuple):
    """Unit parts for each text, its steps, and the log chance of each token to be its head."""

    order: Tensor
    topic: Tensor
    steps: Tensor
    head_chances: Tensor


@dataclass
class WordFacts:
    """What is known of each word before training, and last of an unseen word."""

    topics: np.ndarray  # the unit targets of the words alone
    positional: np.ndarray  # ECO's order part
    clues: np.ndarray  # to its part of speech
    rarities: np.ndarray
    steps: np.ndarray


class RowTable:
    """A matrix of which a batch uses few rows, each moved by Adagrad at a rate of its own."""

    def __init__(self, values: Tensor, damping: float) -> None:
        self.values = values
        self._squares = torch.full((len(values), 1), damping)
        self._taken: tuple[Tensor, Tensor] | None = None

    def take(self, rows: Tensor) -> Tensor:
        """These different rows, which the next `step` moves."""
        taken = self.values[rows].requires_grad_()
        self._taken = rows, taken
        return taken

    def step(self, rate: float) -> None:
        """Move the rows that were taken against their gradient."""
        assert self._taken is not None
        rows, taken = self._taken
        assert taken.grad is not None
        squares = self._squares[rows] + taken.grad.square().sum(dim=1, keepdim=True)
        self._squares[rows] = squares
        self.values[rows] = taken.detach().addcdiv_(taken.grad, squares.sqrt(), value=-rate)


class Student(nn.Module):
    """A word's order part and its numbers are a function of its facts, plus offsets of its own.

    So a rare word profits from what was learned of common words that are like it.
    """

    def __init__(self, facts: WordFacts, order_size: int, marker_numbers: list[int]) -> None:
        super().__init__()
        word_count, topic_size = facts.topics.shape
        self.steps = torch.tensor(facts.steps)
        self.rarities = torch.tensor(facts.rarities)
        self.order_facts = torch.tensor(np.hstack([facts.topics, facts.positional]))
        self.number_facts = torch.tensor(np.hstack([facts.clues, facts.positional]))

        self.topics = RowTable(torch.tensor(facts.topics), damping=1.0)
        self.order_offsets = RowTable(torch.zeros(word_count, order_size), damping=1.0)
        self.number_offsets = RowTable(torch.zeros(word_count, len(Numbers._fields)), damping=1.0)

        self.to_order = nn.Linear(self.order_facts.shape[1], order_size, bias=False)
        nn.init.eye_(self.to_order.weight)
        self.to_hidden = nn.Linear(self.number_facts.shape[1], HIDDEN)
        self.to_numbers = nn.Linear(HIDDEN, len(Numbers._fields))
        nn.init.zeros_(self.to_numbers.weight)
        nn.init.zeros_(self.to_numbers.bias)

        self.role_of_word = torch.full((word_count,), -1)
        self.role_of_word[marker_numbers] = torch.arange(len(marker_numbers))
        self.role_gains = nn.Parameter(0.15 * torch.randn(len(marker_numbers), topic_size))

    def words(self, words: Tensor) -> tuple[Tensor, Tensor, Numbers]:
        """The unit order and topic parts of these different words, and their numbers."""
        topic = functional.normalize(self.topics.take(words))
        order = self.to_order(self.order_facts[words]) + self.order_offsets.take(words)

        hidden = torch.tanh(self.to_hidden(self.number_facts[words]))
        raw = Numbers(*(self.to_numbers(hidden) + self.number_offsets.take(words)).unbind(dim=1))
        rarity = self.rarities[words]
        numbers = Numbers(
            closes=4 * raw.closes,
            closes_previous=4 * raw.closes_previous,
            head=rarity * raw.head.exp(),
            slots=0.3 * rarity * raw.slots.exp(),
            topic=rarity * raw.topic.exp(),
        )
        return functional.normalize(order), topic, numbers

    def forward(self, texts: Tensor) -> Encoded:
        """Encode padded rows of word numbers."""
        is_token = texts != PADDING
        words, token_words = texts[is_token].unique(return_inverse=True)
        order, topic, numbers = self.words(words)

        def by_token(values: Tensor) -> Tensor:
            return values.new_zeros(texts.shape).masked_scatter(is_token, values[token_words])

        # The log chances that each token ends a noun phrase, and that the phrase goes on.
        closing = by_token(numbers.closes) + _shifted(by_token(numbers.closes_previous), -1)
        has_next = _shifted(is_token, -1)
        closes = functional.logsigmoid(closing) * has_next
        goes_on = functional.logsigmoid(-closing) * has_next
        head_chances = closes + _shifted(goes_on, 1).cumsum(dim=1)

        lengths = is_token.sum(dim=1)
        sums = _Sums(token_words, lengths.cumsum(dim=0) - lengths, is_token)
        steps = by_token(self.steps[words])
        order_sums = sums.of(order, by_token(numbers.head) * head_chances.exp())
        order_sums = order_sums + _slots(sums, order, by_token(numbers.slots), steps)

        topic_weights = by_token(numbers.topic)
        roles = by_token(self.role_of_word[words] + 1) - 1
        topic_sums = sums.of(topic, topic_weights)
        topic_sums = topic_sums + self._by_roles(
            sums, topic, topic_weights, roles, goes_on.detach()
        )
        return Encoded(
            order=functional.normalize(order_sums),
            topic=functional.normalize(topic_sums),
            steps=steps.sum(dim=1),
            head_chances=head_chances,
        )

    def _by_roles(
        self, sums: _Sums, topic: Tensor, weights: Tensor, roles: Tensor, goes_on: Tensor
    ) -> Tensor:
        """What the tokens' roles add to each text's topic part."""
        places = torch.arange(roles.shape[1]).expand_as(roles)
        marker_place = torch.where(roles >= 0, places, -1).cummax(dim=1).values
        follows_a_marker = sums.is_token & (marker_place >= 0) & (roles < 0)
        marker_place = marker_place.clamp(min=0)

        so_far = goes_on.cumsum(dim=1)
        strength = (_shifted(so_far, 1) - so_far.gather(1, marker_place)).exp()
        has_role = follows_a_marker & (strength > 0.01)

        rows = functional.embedding(sums.token_words[has_role[sums.is_token]], topic)
        gains = functional.embedding(roles.gather(1, marker_place)[has_role], self.role_gains)
        scaled = rows * gains * (weights[has_role] * strength[has_role]).unsqueeze(1)
        text_of_token = has_role.nonzero()[:, 0]
        return topic.new_zeros(len(roles), topic.shape[1]).index_add(0, text_of_token, scaled)


class _Sums(NamedTuple):
    """The tokens of a batch, for weighted sums of their words' rows."""

    token_words: Tensor
    starts: Tensor
    is_token: Tensor

    def of(self, rows: Tensor, weights: Tensor) -> Tensor:
        return functional.embedding_bag(
            self.token_words,
            rows.contiguous(),
            self.starts,
            mode="sum",
            per_sample_weights=weights[self.is_token],
        )


def _slots(sums: _Sums, order: Tensor, weights: Tensor, steps: Tensor) -> Tensor:
    """The four slots of a window of 2. A word within gives its far part to the near slot too."""
    before = steps.cumsum(dim=1) - steps
    after = steps.sum(dim=1, keepdim=True) - steps.cumsum(dim=1)
    far_left, near_left, near_right, far_right = order.chunk(4, dim=1)

    def side(near: Tensor, far: Tensor, distance: Tensor) -> tuple[Tensor, Tensor]:
        shares = weights * (INNER_SHARE + (1 - INNER_SHARE) * 0.25**distance)
        moved = distance.clamp(0, 1)
        near_slot = sums.of(near, shares * (1 - moved)) + sums.of(far, shares * moved)
        return near_slot, sums.of(far, shares)

    left = side(near_left, far_left, before)
    right = side(near_right, far_right, after)
    return torch.cat([*reversed(left), *right], dim=1)


def _shifted(by_token: Tensor, places: int) -> Tensor:
    """Each token's value moved to the right, or to the left if `places` is negative."""
    return functional.pad(by_token, (places, -places))
