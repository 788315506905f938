"""Companies and institutions: legal forms, initials and siblings."""

from __future__ import annotations

from .. import word_lists
from .stock import Case, Stock, replaced

COMMON_FORMS = (
    ["Inc", "Inc.", "Incorporated"],
    ["Corp", "Corp.", "Corporation"],
    ["Co.", "Company", "& Co"],
    ["Ltd", "Ltd.", "Limited"],
    ["LLC", "L.L.C.", "Limited Liability Company"],
    ["plc", "Public Limited Company"],
    ["Co., Ltd.", "Company Limited"],
    ["Pty Ltd", "Pty Limited"],
    ["GmbH", "Gesellschaft mit beschränkter Haftung"],
    ["AG", "Aktiengesellschaft"],
    ["S.A.", "Société Anonyme"],
)
SMALL_WORDS = {"of", "for", "and", "the", "de", "in", "on"}


def legal_form(stock: Stock) -> Case:
    """A legal form may come, go or be spelled out. A distinctive word may not."""
    core = _company(stock)
    words = core.split()
    forms = _forms(stock)
    form = stock.pick(forms)

    def styled(name: str) -> str:
        """Most negatives keep the form, which makes them look alike."""
        if stock.happens(0.25):
            return name
        return f"{name} {form if stock.happens(0.8) else stock.pick(_forms(stock))}"

    name = f"{core} {form}" if stock.happens(0.7) else core
    same = [
        core,
        f"{core} {stock.pick(forms)}",
        f"{core}, {stock.pick(forms)}",
        f"{stock.with_a_slip(core)} {stock.pick(forms)}",
        f"{stock.with_a_slip(core)} {form}",
        stock.pick([f"The {core} {form}", f"{stock.word(word_lists.LEGAL_OPENINGS)} {core}"]),
        styled(f"{core} {stock.word('Group Holdings Group Holding SE AS .com')}"),
        styled(core.replace(" ", "", 1)),
    ]
    if len(words[0]) > 7:
        same.append(styled(replaced(words, 0, stock.mistyped(stock.mistyped(words[0])))))
    if stock.happens(0.25):
        same.append(f"{core} {stock.pick(_forms(stock))}")  # people do get the form wrong

    other = _company(stock).split()
    different = [
        styled(replaced(words, 0, other[0])),
        styled(replaced(words, 0, stock.surname())),
        styled(replaced(words, 0, stock.look_alike(words[0], stock.latin_names))),
        styled(f"{stock.pick([other[0]], stock.nouns).title()} {core}"),
        styled(f"{words[0]} {stock.pick(stock.nouns).title()} {other[-1]}"),
    ]
    if len(words) > 1:
        different.append(styled(replaced(words, len(words) - 1, stock.sibling(words[-1]).title())))
        different.append(styled(" ".join(words[1:])))
    if stock.happens(0.4):
        different.append(styled(f"{core} {stock.pick([other[-1]], stock.nouns).title()}"))
    if len(words) > 1 and stock.happens(0.5):
        # One word that is the end of the other name, run together.
        different.append(words[-1] + form.split()[0].strip(".").lower())
    return Case(name, same, different)


def initials(stock: Stock) -> Case:
    """Three letters or more stand for a name. Two fit too many names to mean one of them."""
    name = stock.pick(stock.organisations, stock.companies, stock.diseases)
    main_words = [word for word in name.split() if word.lower() not in SMALL_WORDS]
    letters = "".join(word[0] for word in main_words).upper()
    form = f" {stock.pick(_forms(stock))}" if stock.happens(0.4) else ""
    if len(letters) < 3:
        return Case(name + form, [], [letters + form, letters])

    place = stock.chance.randrange(len(letters))
    wrong = letters[:place] + stock.chance.choice("BCDFGKLMPRSTV") + letters[place + 1 :]
    if stock.happens(0.3):
        # Two acronyms that differ in a letter are no slip.
        rest = f" {stock.pick(stock.nouns).title()}" if stock.happens(0.6) else ""
        return Case(letters + rest + form, [letters + rest], [wrong + rest + form, letters[::-1]])
    same = [letters, letters + form, ".".join(letters), f"{name} ({letters})"]
    return Case(name + form, same, [wrong + form, letters[:-1] + form, letters[1:]])


def institution(stock: Stock) -> Case:
    """A place has many institutions, which differ in one word."""
    place = stock.pick(stock.regions, stock.cities, [stock.surname()])
    head, short, others = stock.chance.choice(
        [
            ("University", "Univ.", "College Institute Academy School Polytechnic Hospital"),
            ("College", "Coll.", "University Academy School"),
            ("Hospital", "Hosp.", "Clinic University Hospice Airport"),
            ("Institute", "Inst.", "University Museum Society"),
            ("Bank", "Bk", "Insurance Airlines Museum"),
        ]
    )
    kind = stock.word(
        "State State Technical Central Northern Eastern Western Southern Medical Community "
        "Christian Children's National Metropolitan Baptist General City"
    )
    plain = stock.pick([f"{head} of {place}", f"{place} {head}"])
    longer = stock.pick([f"{place} {kind} {head}", f"{place} {kind} {head}", f"{kind} {plain}"])
    name, sibling = (plain, longer) if stock.happens(0.6) else (longer, plain)
    same = [name.replace(head, short), f"The {name}", stock.with_a_slip(name)]
    different = [
        sibling,
        sibling.replace(head, short),
        name.replace(head, stock.word(others)),
        name.replace(place, stock.pick(stock.regions, stock.cities)),
    ]
    return Case(name, same, different)


def _company(stock: Stock) -> str:
    """A real one, or a founder's name with a trade."""
    if stock.happens(0.6):
        return stock.pick(stock.companies)
    if stock.happens(0.3):
        return stock.pick(stock.nouns, stock.common_names).title()
    return f"{stock.surname()} {stock.pick(stock.nouns).title()}"


def _forms(stock: Stock) -> list[str]:
    """The spellings of one legal form."""
    return stock.chance.choice(COMMON_FORMS if stock.happens(0.7) else stock.legal_forms)
