"""Made-up listings of products, jobs and diseases, as two people would word the same entry.

No openly licensed list of such pairs is at hand. These only teach how loosely real lists agree.
"""

from __future__ import annotations

import string

from gensim_eco.evaluation.jobs import LookUp

from .kinds.stock import Stock

COLOURS = "black white silver red blue grey pink stainless_steel"
SELLERS_WORDS = (
    "new series finish digital portable wireless compact premium professional system kit pack "
    "edition retail box complete product standard software full version pc mac win for with"
)
JOB_PREFIXES = "Senior Junior Assistant Lead Trainee Part_time Temporary Urgent: Vacancy_for Chief"
JOB_SUFFIXES = "(Contract) (Remote) Intern (m/f) Executive II -_Full_Time (6_months) Specialist"
DISEASE_PREFIXES = "hereditary familial sporadic severe inherited congenital human classic primary"
DISEASE_SUFFIXES = "disease syndrome disorder patients defect deficiency phenotype"


def product_task(stock: Stock, families: int) -> LookUp:
    """Families of products that differ in a code, a size or a colour, listed by two sellers."""
    brands = [stock.pick(stock.companies).split()[0] for _ in range(families // 8 + 1)]
    has_codes = stock.happens(0.55)
    task = LookUp([], [])
    for _ in range(families):
        for product in _family(stock, stock.pick(brands), has_codes):
            ids = {str(len(task.names))}
            task.names.append((_listing(stock, product, wordy=0.6), ids))
            task.queries.append((_listing(stock, product, wordy=0.3), ids))
    return task


def advertised(stock: Stock, title: str) -> str:
    """A job's title as an advertisement has it."""
    if stock.happens(0.4):
        title = f"{stock.word(JOB_PREFIXES)} {title}"
    if stock.happens(0.25):
        title = f"{title} {stock.word(JOB_SUFFIXES)}"
    if stock.happens(0.35):
        detail = stock.pick(stock.cities, stock.nouns, stock.compounds, stock.companies)
        title = stock.pick(["{} - {}", "{} ({})", "{}, {}"]).format(title, detail)
    return title


def mentioned(stock: Stock, disease: str) -> str:
    """A disease's name as a paper has it."""
    words = disease.split()
    if len(words) > 1 and stock.happens(0.2):
        return f"{words[-1]} of the {' '.join(words[:-1])}"
    if len(words) > 2 and stock.happens(0.25):
        return " ".join(words[:-1])
    if stock.happens(0.7):
        return f"{stock.word(DISEASE_PREFIXES)} {disease}"
    return f"{disease} {stock.word(DISEASE_SUFFIXES)}"


def as_indexed(stock: Stock, name: str) -> list[str]:
    """A name as a thesaurus has it: as it is, and perhaps in the plural and with its head first."""
    *others, head = name.split()
    names = [name]
    if head.isalpha() and stock.happens(0.4):
        names.append(f"{name}s")
    if others and head.isalpha() and stock.happens(0.6):
        names.append(f"{head}, {' '.join(others)}")
    if len(others) > 1 and stock.happens(0.5):
        names.append(f"{' '.join(others[1:])} {head}, {others[0]}")
    return names


def _family(stock: Stock, brand: str, has_codes: bool) -> list[dict[str, str]]:
    chance = stock.chance
    line = stock.pick(stock.nouns, stock.compounds, stock.titles, stock.nouns)
    if has_codes and stock.happens(0.4):
        line = ""
    kind = stock.pick(stock.products)
    letters = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(0, 4)))
    number = chance.randint(1, 10 ** chance.randint(2, 4)) + (0 if letters else 100_000)
    products = []
    for member in range(chance.choice([1, 1, 2, 3, 4])):
        product = {"brand": brand, "line": line, "kind": kind, "code": "", "colour": "", "size": ""}
        if has_codes:
            ending = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(0, 2)))
            product["code"] = f"{letters}-{number + 10 * member}{ending}".lstrip("-")
            product["colour"] = stock.word(COLOURS)
            product["size"] = f"{chance.randint(2, 60)} {stock.word('inch gb w cu._ft.')}"
        elif stock.happens(0.5):
            product["line"] = f"{line} {number % 9 + member + chance.choice([1, 2000])}"
        elif member:
            product["line"] = f"{line} {stock.pick(stock.nouns)}"
        products.append(product)
    return products


def _listing(stock: Stock, product: dict[str, str], wordy: float) -> str:
    """Each seller leaves out some facts, and adds words of their own."""
    code = product["code"].replace("-", stock.pick(["", "-"]))
    if code and stock.happens(0.2):
        code += stock.word("b w bk s")
    middle = [product["line"]]
    if stock.happens(0.85 if code else 0.45):
        middle.append(product["kind"] if stock.happens(0.7) else product["kind"].split()[-1])
    for fact in (product["colour"], product["size"]):
        if stock.happens(0.5):
            middle.insert(stock.chance.randint(0, len(middle)), fact)
    while stock.happens(wordy):
        extra = stock.pick([stock.word(SELLERS_WORDS)], stock.attributes)
        middle.insert(stock.chance.randint(1, len(middle)), extra)
    if stock.happens(0.85):
        middle.insert(stock.chance.choice([0, len(middle)]), code)
    if stock.happens(0.4 * wordy):
        middle.insert(
            stock.chance.choice([0, len(middle)]), str(stock.chance.randint(10**4, 10**7))
        )
    if stock.happens(0.97 if code else 0.3 + wordy):
        middle.insert(0, product["brand"])
    return " ".join(filter(None, middle)).lower()
