"""Collecting the scorer's lexicon from the sources."""

from __future__ import annotations

import itertools
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import lemminflect
import numpy as np

from gensim_eco._kernels.pairing import RELATION_SHIFT, Relation, Trait
from gensim_eco._kernels.weighing import rarities
from gensim_eco.matching.hashing import hashes_of, short_keys
from gensim_eco.matching.lexicon import SURE, Lexicon, regular_singular
from gensim_eco.matching.words import form_of, split
from gensim_eco.text_rules import UNSPACED

from ..data import is_latin
from . import word_lists
from .material import Material, Thing
from .swaps import find_swaps

ADDRESS_WORDS = ("street_types", "directionals", "unit_types_numbered", "post_office", "number")
MORE_IN_ENGLISH = (
    *("street_names", "place_names", "personal_titles", "personal_suffixes", "synonyms"),
    *("toponyms", "building_types", "level_types_numbered", "company_types", "academic_degrees"),
)
LANGUAGES = ("de", "fr", "es", "it", "pt", "nl")  # whose address words are known too
LEAST_SPELLINGS = 4  # of a person's name that is common enough to be worth its space
MOST_SENSES = 12  # of one phrase
TOKENS = 10**9  # a word's rarity is taken from its count in a text of this size
RAREST_WORD = 5e-8
COMMON_ACRONYM = 1.5e-6  # of English text. "CIA" is seldom a legal form


def is_held_out(thing: Thing) -> bool:
    """Whether the lexicon for training lacks it. Users bring much that no dictionary has."""
    return zlib.crc32(thing[0].encode()) % 3 > 0


def build_lexicon(material: Material, for_training: bool) -> Lexicon:
    """The whole lexicon, or one without the things that are held out."""

    def known(things: list[Thing]) -> list[Thing]:
        return [thing for thing in things if not (for_training and is_held_out(thing))]

    lexicon = _with_words(material)
    things_by_relation = {
        Relation.ABBREVIATION: _abbreviations(material),
        Relation.NICKNAME: _nicknames(material),
        Relation.VARIANT: [
            *material.variants("alternative spelling", "alternative form", "misspelling"),
            *_spellings_in_synsets(material),
            *known(_spellings_of_common_names(material)),
        ],
        Relation.SYNONYM: [
            *known(_synonyms(material)),
            *known(material.diseases),
            *known(material.variants("synonym")),
            *material.dictionaries.places,
        ],
        Relation.DERIVATION: [
            *map(list, material.nouns_of_adjectives),
            *_verb_forms(material),
            *material.name_parts("org_domains").values(),
        ],
        Relation.LEGAL_KIND: _legal_kinds(material),
        Relation.OTHER_NAME: [*material.countries, *known(_cities(material))],
    }
    lexicon = _with_senses(lexicon, things_by_relation)

    named = known([*material.synsets, *material.diseases, *material.organisations])
    named = [list(filter(is_latin, thing)) for thing in named]
    definitions = [[synset.definition] for synset in material.dictionaries.synsets.values()]
    keys, swaps = find_swaps([*named, *definitions], lexicon)
    return replace(lexicon, swap_keys=keys, swaps=swaps)


def legal_forms(material: Material) -> list[Thing]:
    """The folded spellings of each legal form, but none that is more often something else."""
    ordinary = set(material.ordinary_words)

    def is_sure(form: str) -> bool:
        if form in word_lists.SURE_LEGAL_FORMS:
            return True
        is_short = len(form) <= 2 and form.isascii()
        is_a_word = form in ordinary or material.frequencies.get(form, 0) > COMMON_ACRONYM
        return len(form) > 1 and not is_short and not is_a_word

    listed = [*material.name_parts("legal_form").values(), *word_lists.MORE_LEGAL_FORMS]
    things = [list(filter(is_sure, dict.fromkeys(map(_folded, thing)))) for thing in listed]
    return [thing for thing in things if thing]


def _with_words(material: Material) -> Lexicon:
    """A lexicon with what is known of single words, and so far no senses and no swaps."""
    traits: dict[str, int] = defaultdict(int)
    for trait, texts in _words_by_trait(material).items():
        for word in map(_folded, texts):
            if " " not in word:
                traits[word] |= int(trait)

    frequencies = material.frequencies
    common = (word for word, share in frequencies.items() if share >= RAREST_WORD)
    words = sorted(traits.keys() | set(filter(str.isalpha, common)))
    counts = np.array([round(frequencies.get(word, 0) * TOKENS) for word in words], np.int64)
    keys, places = np.unique(short_keys(hashes_of(words)), return_index=True)

    endings = sorted({form for thing in legal_forms(material) for form in thing})
    spelled_out = [form for form in endings if len(form.split()) > 2 and len(form) > 15]
    nothing = np.zeros(0, np.uint32)
    return Lexicon(
        phrase_keys=nothing,
        senses=nothing,
        shares=nothing,
        word_keys=keys,
        traits=np.array([traits[word] for word in words], np.uint8)[places],
        rarities=np.rint(255 * rarities(counts)).astype(np.uint8)[places],
        swap_keys=nothing,
        swaps=nothing,
        singulars=_irregular_singulars(material),
        legal_endings=endings,
        legal_openings=sorted([*word_lists.LEGAL_OPENINGS.split(), *spelled_out]),
        ignored=[],
    )


def _words_by_trait(material: Material) -> dict[Trait, Iterable[str]]:
    inflected = (
        form
        for word in material.ordinary_words
        for forms in lemminflect.getAllInflections(word).values()
        for form in forms
    )
    countries = {name for thing in material.countries for name in thing}
    adjectives = (
        adjective for adjective, noun in material.nouns_of_adjectives if noun in countries
    )
    regions = (thing[0] for thing in material.abbreviations("en", "toponyms"))
    ordinary = set(material.ordinary_words)
    cities = (thing[0] for thing in material.cities if thing[0].lower() not in ordinary)
    persons = (
        name
        for thing in material.spellings_of_names
        for name in thing
        if name in material.frequencies or (len(thing) >= LEAST_SPELLINGS and is_latin(name))
    )
    return {
        Trait.ORDINARY: [*ordinary, *inflected],
        Trait.GIVEN_NAME: material.given_names,
        Trait.PERSON: [*material.given_names, *persons],
        Trait.PLACE: [*countries, *adjectives, *regions, *cities],
        Trait.TITLE: word_lists.TITLES.split(),
        Trait.GENERIC: word_lists.GENERIC.split(),
        Trait.STATE: word_lists.STATE.split(),
    }


def _irregular_singulars(material: Material) -> dict[str, str]:
    """Where the rules are wrong: "children", "movies", and "news", which is no plural."""
    singulars = {}
    for word in filter(str.isalpha, material.frequencies):
        lemmas = lemminflect.getAllLemmas(word).get("NOUN", ())
        if regular_singular(word) in lemmas:
            continue
        if word.endswith("s") and word[:-1] in lemmas:
            singulars[word] = word[:-1]
        elif lemmas and word not in lemmas:
            singulars[word] = lemmas[0]
        elif lemmas and "NOUN" not in lemminflect.getAllLemmas(regular_singular(word)):
            singulars[word] = word
        elif not lemmas and word.endswith("es"):
            # Rarer words, such as "smoothies", take the commoner of their two possible singulars.
            options = [regular_singular(word), word[:-1]]
            singulars[word] = max(options, key=lambda one: material.frequencies.get(one, 0))
    return {word: one for word, one in sorted(singulars.items()) if one != regular_singular(word)}


def _with_senses(lexicon: Lexicon, things_by_relation: dict[Relation, list[Thing]]) -> Lexicon:
    """A phrase's share of a sense falls with the senses that it has in the same relation."""
    entries = []
    for relation, things in things_by_relation.items():
        all_keys = iter(lexicon.keys_of(split(name) for thing in things for name in thing).tolist())
        keys_by_thing = [sorted({next(all_keys) for _ in thing} - {0}) for thing in things]
        sense_counts = Counter(key for keys in keys_by_thing for key in keys)
        for number, keys in enumerate(keys_by_thing):
            # A place with one name has no use for a sense, but for being known as a place.
            if len(keys) < 2 and relation != Relation.OTHER_NAME:
                continue
            sense = (int(relation) << RELATION_SHIFT) + number
            for key in keys:
                if sense_counts[key] <= MOST_SENSES:
                    entries.append((key, sense, round(SURE / sense_counts[key] ** 0.5)))

    keys, senses, shares = np.array(sorted(entries)).T
    return replace(
        lexicon,
        phrase_keys=keys.astype(np.uint32),
        senses=senses.astype(np.uint32),
        shares=shares.astype(np.uint8),
    )


def _abbreviations(material: Material) -> list[Thing]:
    foreign = (material.abbreviations(lang, *ADDRESS_WORDS) for lang in LANGUAGES)
    greek = (chr(code) for code in range(ord("α"), ord("ω") + 1))
    return [
        *material.abbreviations("en", *ADDRESS_WORDS, *MORE_IN_ENGLISH),
        *([name for name in thing if len(name) > 1] for things in foreign for thing in things),
        *material.variants("abbreviation", "clipping", "initialism", "acronym"),
        *material.name_parts("org_symbols").values(),
        *material.name_parts("person_symbols").values(),
        *legal_forms(material),
        *word_lists.SIGNS_IN_WORDS,
        *([letter, unicodedata.name(letter).split()[-1]] for letter in greek),
    ]


def _synonyms(material: Material) -> list[Thing]:
    """WordNet's, but without a word of many senses that only cuts another short: "dog" is in the
    set of "hot dog"."""
    senses = Counter(name for thing in material.synsets for name in thing)
    things = []
    for thing in material.synsets:
        parts = {word for name in thing if " " in name for word in name.split()}
        things.append([name for name in thing if name not in parts or senses[name] <= 2])
    return [thing for thing in things if thing]


def _nicknames(material: Material) -> list[Thing]:
    """The source is generous. It has Harold and Henry under Harry, and Bill under Robert."""
    full_names = {thing[0] for thing in material.nicknames if len(thing) > 3}
    well_known = [
        {name.lower() for name in thing} for thing in material.name_parts("person_nick").values()
    ]

    def fits(name: str, nickname: str) -> bool:
        if nickname in full_names and len(nickname) >= len(name):
            return False
        groups = [group for group in well_known if nickname in group]
        sounds_alike = nickname[0] == name[0] or nickname[1:3] in name
        return sounds_alike or not groups or any(name in group for group in groups)

    return [
        [name, *(nickname for nickname in nicknames if fits(name, nickname))]
        for name, *nicknames in material.nicknames
    ]


def _spellings_in_synsets(material: Material) -> list[Thing]:
    """Synonyms that differ in a vowel, a doubled letter or the like: "colour" and "color"."""

    def outline(word: str) -> str:
        consonants = re.sub("[aeiouy]", "", word[1:]).translate(str.maketrans("zck", "sss"))
        return word[0] + re.sub(r"(.)\1", r"\1", consonants)

    pairs = {
        (first, second)
        for thing in material.synsets
        for first, second in itertools.combinations(sorted(filter(str.isalpha, thing)), 2)
        if outline(first) == outline(second) and abs(len(first) - len(second)) <= 2
    }
    return [list(pair) for pair in sorted(pairs)]


def _legal_kinds(material: Material) -> list[Thing]:
    by_kind = defaultdict(list)
    for row in material.table("rigour-name-parts", kind="legal_form"):
        if row["generic"]:
            by_kind[row["generic"]].append(_folded(row["name"]))
    sure = {form for thing in legal_forms(material) for form in thing}
    return [[form for form in forms if form in sure] for forms in by_kind.values()]


def _spellings_of_common_names(material: Material) -> list[Thing]:
    """Without Chinese characters and kana, which have too many readings."""
    things = (
        [name for name in thing if not UNSPACED.match(name) and len(name) > 2]
        for thing in material.spellings_of_names
    )
    return [thing for thing in things if len(thing) >= LEAST_SPELLINGS]


def _cities(material: Material) -> list[Thing]:
    """Their names, but none that is an ordinary word or a country, as "Mexico" is."""
    taken = {*material.ordinary_words, *(thing[0].lower() for thing in material.countries)}
    things = (
        [name for name in thing if not UNSPACED.match(name) and name.lower() not in taken]
        for thing in material.cities
    )
    return [thing for thing in things if thing]


def _verb_forms(material: Material) -> Iterator[Thing]:
    for word in material.ordinary_words:
        forms = lemminflect.getAllInflections(word, upos="VERB")
        if forms:
            yield sorted({form for listed in forms.values() for form in listed})


def _folded(text: str) -> str:
    return form_of(split(text))
