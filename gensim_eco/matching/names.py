"""Names as flat arrays for the kernels: their words, and all that is known about those."""

from array import array
from collections.abc import Sequence

import numpy as np
from anyascii import anyascii

from .._kernels.names import word_grams
from .._kernels.pairing import RELATION_SHIFT, Part, Relation
from ..tables import Table
from .hashing import hashes_of, letters_of, places_within
from .lexicon import SURE, Lexicon, Spans
from .reader import Reader
from .reading import Reading, Word, read
from .words import form_of, split_with_commas

NOT_MAIN = int(Part.ASIDE) | int(Part.LEGAL_FORM)  # the parts that a name may do without
_WORDS_AT_ONCE = 1 << 18  # whose senses are looked up, which takes a dozen numbers for each


class Names:
    """Some texts, as `NameView` reads them. Item i of a flat array runs from its start i to i + 1.

    Attributes:
        vocabulary: a number for each different word.
        words, starts: the numbers of each text's words.
        parts: for each of `words`, its `Part` bits.
        by_identity: for each text, the places of its words, sorted by their identities.
        spans, span_starts: the runs of each text's words that have a sense, sorted by that.
        whole_senses: the texts that have a sense as a whole, and for each that sense.
        known: for each text the highest `Relation` of such a sense, or 0.
        vectors: a row for each text.
        main_vectors: the same without its brackets and its tail, once `add_main_vectors` has run.

    The rest have an item for each word of the vocabulary:
        word_list: the word itself.
        letters, letter_starts: its code points.
        latin, latin_starts: those of its spelling in the Latin alphabet.
        grams, gram_starts: the buckets of that spelling's 3-grams, and that of the whole of it.
        hashes, identities: of the word itself, and one that its plural or its value shares.
        roles, traits, rarities, word_vectors: `reading` and `lexicon` explain those.
    """

    def __init__(
        self, texts: Sequence[str], reader: Reader, lexicon: Lexicon, buckets: int
    ) -> None:
        self.vocabulary: dict[Word, int] = {}
        amounts = self._number_words(texts, lexicon)
        self._describe_words(reader, lexicon, buckets)
        if lexicon.ignored:
            texts = [_without_ignored(text, lexicon) for text in texts]
        self.vectors = reader.directions(texts)
        self.main_vectors = self.vectors

        sizes = np.diff(self.starts)
        places = places_within(sizes).astype(np.int32)
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        identities = self.identities[self.words]
        self.by_identity = places[np.lexsort((identities, owners))]

        spans = _all_spans(identities, sizes[owners] - places, lexicon, amounts)
        order = np.lexsort((spans.senses, owners[spans.starts]))
        starts = spans.starts[order]
        self.span_starts = np.searchsorted(owners[starts], np.arange(len(sizes) + 1))
        self.spans = Spans(
            starts=places[starts],
            sizes=spans.sizes[order].astype(np.uint8),
            senses=spans.senses[order].astype(np.uint32),
            shares=spans.shares[order].astype(np.uint8),
        )

        is_main = (self.parts & NOT_MAIN) == 0
        main_sizes = np.bincount(owners[is_main], minlength=len(sizes))
        is_whole = is_main[starts] & (self.spans.sizes >= main_sizes[owners[starts]])
        self.whole_senses = (owners[starts][is_whole], self.spans.senses[is_whole])
        self.known = np.zeros(len(sizes), np.uint8)
        relations = (self.whole_senses[1] >> RELATION_SHIFT).astype(np.uint8)
        np.maximum.at(self.known, self.whole_senses[0], relations)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def add_main_vectors(self, reader: Reader) -> None:
        """Only queries need them, and a long list could not spare the memory."""
        is_main = (self.parts & (int(Part.ASIDE) | int(Part.TAIL))) == 0
        rows = np.unique(np.searchsorted(self.starts, np.flatnonzero(~is_main), "right") - 1)
        texts = []
        for row in rows.tolist():
            places = slice(self.starts[row], self.starts[row + 1])
            words = self.words[places][is_main[places]].tolist()
            texts.append(" ".join(self.word_list[word].spelling for word in words))

        main = reader.directions(texts)
        assert self.vectors.scales is not None
        values = self.vectors.values.copy()
        scales = self.vectors.scales.copy()
        values[rows] = main.values
        scales[rows] = main.scales
        self.main_vectors = Table(values, scales)

    def _number_words(self, texts: Sequence[str], lexicon: Lexicon) -> dict[int, int]:
        """Fill `vocabulary`, `words`, `starts` and `parts`, and give the amount of each unit."""
        # For a million names, lists would take several times the memory.
        starts = array("q", [0])
        words = array("i")
        parts = array("B")
        amounts = {}
        vocabulary = self.vocabulary
        for text in texts:
            reading = read_name(text, lexicon)
            for place, amount in reading.amounts.items():
                amounts[len(words) + place] = amount
            words.extend([vocabulary.setdefault(word, len(vocabulary)) for word in reading.words])
            parts.extend(reading.parts)
            starts.append(len(words))
        self.starts = np.array(starts, np.int64)
        self.words = np.array(words, np.int32)
        self.parts = np.array(parts, np.uint8)
        return amounts

    def _describe_words(self, reader: Reader, lexicon: Lexicon, buckets: int) -> None:
        """Fill the arrays that have an item for each word of the vocabulary."""
        words = list(self.vocabulary)
        self.word_list = words
        spellings = [word.spelling.lower() for word in words]  # folding leaves Ⓐ its case
        self.letters, self.letter_starts = letters_of(spellings)
        self.latin, self.latin_starts = letters_of([_in_latin(word) for word in spellings])
        _, self.grams = word_grams(self.latin, self.latin_starts, buckets)
        # A word has one gram more than it has letters.
        self.gram_starts = self.latin_starts + np.arange(len(words) + 1)

        self.hashes = hashes_of(spellings)
        self.identities = lexicon.word_identities(words)
        self.roles = np.array([word.role for word in words], np.uint8)
        self.traits, self.rarities = lexicon.facts_of(self.hashes)
        if reader.knows_counts:
            # A word is common if it is so in English or in the model's own language and field.
            self.rarities = np.minimum(self.rarities, reader.rarities(spellings))
        self.word_vectors = reader.directions(spellings)


def read_name(text: str, lexicon: Lexicon) -> Reading:
    """A name's words without the ignored ones, and with its legal form marked."""
    tokens = split_with_commas(text)
    if lexicon.ignored:
        tokens = lexicon.without_ignored(tokens)
    reading = read(tokens)

    # A legal form may stand before a qualifier, as in "Acme Inc. (USA)".
    size = len(reading.words)
    while size > 1 and reading.parts[size - 1] & Part.ASIDE:
        size -= 1
    if size > 1:
        # The "kg" of "Rice 5 kg" is no Kommanditgesellschaft.
        spellings = ["" if word.value else word.spelling for word in reading.words[:size]]
        start, end = lexicon.bounds_without_legal_form(spellings)
        for place in (*range(start), *range(end, size)):
            reading.parts[place] |= Part.LEGAL_FORM
    return reading


def _without_ignored(text: str, lexicon: Lexicon) -> str:
    """The text itself, unless it has such words."""
    tokens = split_with_commas(text)
    kept = lexicon.without_ignored(tokens)
    return text if len(kept) == len(tokens) else form_of(kept)


def _in_latin(word: str) -> str:
    """The word in Latin letters and digits alone, or as it is if it has no such spelling."""
    if word.isascii():
        return word.replace(" ", "")
    if not word[0].isalnum():
        return word  # a sign or an emoji
    return "".join(filter(str.isalnum, anyascii(word).lower())) or word


def _all_spans(
    identities: np.ndarray, words_left: np.ndarray, lexicon: Lexicon, amounts: dict[int, int]
) -> Spans:
    """The lexicon's senses in a row of words, and one for each number with its unit."""
    units = np.array(list(amounts), np.int64)
    amount_bits = np.array(list(amounts.values()), np.int64) % (1 << RELATION_SHIFT)
    senses = (int(Relation.AMOUNT) << RELATION_SHIFT) + amount_bits
    found = [Spans(units - 1, np.full(len(units), 2), senses, np.full(len(units), SURE))]

    start = 0
    while start < len(identities):
        last = min(start + _WORDS_AT_ONCE, len(identities)) - 1
        end = last + words_left[last]  # of that word's name
        spans = lexicon.find_senses(identities[start:end], words_left[start:end])
        found.append(spans._replace(starts=spans.starts + start))
        start = end
    return Spans(*(np.concatenate(arrays) for arrays in zip(*found, strict=True)))
