"""Places: official names of countries, cities, and street addresses."""

from __future__ import annotations

from .stock import Case, Stock

OFFICIAL = (
    *("Republic of {}", "Republic of {}", "Kingdom of {}", "State of {}", "Principality of {}"),
    *("Federal Republic of {}", "Islamic Republic of {}", "People's Republic of {}"),
    *("United Republic of {}", "Commonwealth of {}", "Sultanate of {}", "Grand Duchy of {}"),
    *("Federal Democratic Republic of {}", "Socialist Republic of {}", "{}, Republic of"),
    *("{} (Islamic Republic of)", "Union of the {}", "Independent State of {}"),
)
BY_ADJECTIVE = ("{} Republic", "{} Federation", "{} Confederation", "United {} States")
COMMON_STREETS = (
    *(["Street", "St", "St."], ["Avenue", "Ave", "Av."], ["Road", "Rd"], ["Drive", "Dr"]),
    *(["Boulevard", "Blvd"], ["Lane", "Ln"], ["Court", "Ct"], ["Place", "Pl"], ["Highway", "Hwy"]),
)
DIRECTIONS = (["North", "N"], ["South", "S"], ["East", "E"], ["West", "W"], ["Northeast", "NE"])


def country(stock: Stock) -> Case:
    """A country has long names. Those of another country look much the same."""
    countries = stock.material.countries
    thing, other = stock.chance.sample(countries, 2)
    name = thing[0]
    pattern = stock.pick(OFFICIAL)
    same = [stock.pick(thing), pattern.format(name), stock.pick(OFFICIAL).format(name)]
    for adjective in stock.adjectives_of[name][:1]:
        same.append(stock.pick(BY_ADJECTIVE).format(adjective))
    different = [
        f"{stock.word('North South New Western')} {name}",
        f"{name} {stock.pick(stock.nouns)}",
    ]
    starts = {word[:4] for word in name.split() if len(word) > 3}
    for alike in (thing[0] for thing in countries):
        if starts & {word[:4] for word in alike.split()} and stock.happens(0.5):
            different.append(alike)
    if stock.happens(0.25):
        return Case(pattern.format(name), [name], [pattern.format(other[0])])
    return Case(name, same, different)


def city(stock: Stock) -> Case:
    """Two known places are different, however alike they are spelt."""
    places = stock.place_names
    start = stock.chance.randrange(len(places) - 3)
    name, *neighbours = places[start : start + 4]  # in the alphabet
    region = stock.pick(stock.regions)
    if stock.happens(0.25):
        return Case(f"{name}, {region}", [name], [f"{name}, {stock.pick(stock.regions)}"])
    same = [stock.with_a_slip(name), f"{name}, {region}", f"City of {name}"]
    return Case(name, same, neighbours)


def address(stock: Stock) -> Case:
    """Its words may be abbreviated. Its number, direction, name and kind of street must agree."""
    chance = stock.chance
    streets = COMMON_STREETS if stock.happens(0.8) else stock.address_words["street_types"]
    street, other_street = chance.sample(streets, 2)
    direction, other_direction = chance.sample(DIRECTIONS, 2)
    if stock.happens(0.6):
        direction = [""]
    unit = chance.choice([[""], [""], ["Apartment", "Apt", "#"], ["Suite", "Ste"]])
    usual = {
        "number": str(chance.randint(1, 10 ** chance.randint(1, 4))),
        "direction": direction,
        "name": stock.pick(stock.nouns, stock.common_names).title(),
        "street": street,
        "unit": str(chance.randint(1, 400)),
    }

    def written(**changes: str | list[str]) -> str:
        parts = usual | changes
        text = " ".join(
            [
                parts["number"],
                stock.pick(parts["direction"]),
                parts["name"],
                stock.pick(parts["street"]),
            ]
        )
        return f"{text}, {stock.pick(unit)} {parts['unit']}" if unit[0] else text

    same = [written(), written(), written(), written(name=stock.with_a_slip(usual["name"]))]
    different = [
        written(number=str(int(usual["number"]) + chance.choice([1, 2, 10, 100]))),
        written(name=stock.surname()),
        written(street=other_street),
    ]
    if direction[0]:
        different.append(written(direction=other_direction))
    if unit[0]:
        different.append(written(unit=str(int(usual["unit"]) + 1)))
    return Case(written(), same, different)
