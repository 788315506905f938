"""The units that names give sizes and doses in. A word is one only if it follows a number."""

from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    """A unit, and how many of its measure's base unit it is."""

    name: str
    measure: str
    size: Fraction


# For each measure, each unit's size and its folded spellings. Plurals in "s" go without saying.
# Sizes that convert only roughly, such as inches and centimetres, are measures of their own.
_SPELLINGS = {
    "mass": [
        ("1e-9", "ng, nanogram"),
        ("1e-6", "mcg, ug, μg, microgram, microgramme"),
        ("1e-3", "mg, milligram, milligramme"),
        ("1", "g, gm, gr, gram, gramme"),
        ("1e3", "kg, kilo, kilogram, kilogramme"),
        ("1e6", "tonne, metric ton"),
    ],
    "weight": [("1", "oz, ounce"), ("16", "lb, pound")],
    "volume": [
        ("1e-6", "ul, μl, microliter, microlitre"),
        ("1e-3", "ml, cc, milliliter, millilitre"),
        ("1e-2", "cl, centiliter, centilitre"),
        ("1e-1", "dl, deciliter, decilitre"),
        ("1", "l, lt, ltr, liter, litre"),
    ],
    "capacity": [
        ("1/6", "tsp, teaspoon"),
        ("1/2", "tbsp, tablespoon"),
        ("1", "fl oz, floz, fluid ounce"),
        ("16", "pt, pint"),
        ("32", "qt, quart"),
        ("128", "gal, gallon"),
    ],
    "length": [
        ("1e-9", "nm, nanometer, nanometre"),
        ("1e-6", "um, μm, micron, micrometer, micrometre"),
        ("1e-3", "mm, millimeter, millimetre"),
        ("1e-2", "cm, centimeter, centimetre"),
        ("1", "m, meter, metre"),
        ("1e3", "km, kilometer, kilometre"),
    ],
    "distance": [
        ("1", "in, inch, inches"),
        ("12", "ft, foot, feet"),
        ("36", "yd, yard"),
        ("63360", "mi, mile"),
    ],
    "floor area": [("1", "sq ft, sqft, square foot, square feet")],
    "area": [("1", "sq m, sqm, square meter, square metre")],
    "data": [
        ("1e3", "kb, kilobyte"),
        ("1e6", "mb, megabyte"),
        ("1e9", "gb, gig, gigabyte"),
        ("1e12", "tb, terabyte"),
    ],
    "frequency": [
        ("1", "hz, hertz"),
        ("1e3", "khz, kilohertz"),
        ("1e6", "mhz, megahertz"),
        ("1e9", "ghz, gigahertz"),
    ],
    "time": [
        ("1e-3", "msec, millisecond"),
        ("1", "sec, seconds"),  # "45 Second Street" has an ordinal
        ("60", "min, minute"),
        ("3600", "h, hr, hour"),
        ("86400", "day"),
        ("604800", "wk, week"),
    ],
    "calendar time": [("1", "mo, mth, month"), ("12", "yr, year")],
    "power": [("1", "w, watt"), ("1e3", "kw, kilowatt")],
    "horsepower": [("1", "hp, horsepower")],
    "voltage": [("1", "v, volt"), ("1e3", "kv, kilovolt")],
    "current": [("1e-3", "ma, milliamp"), ("1", "amp, ampere")],
    "charge": [("1e-3", "mah"), ("1", "ah")],
    "activity": [("1", "iu, international unit")],
    "pixels": [("1", "mp, megapixel")],
    "share": [("1", "%, pct, percent, per cent")],
    "pieces": [("1", "pc, piece, ct, count, pk, pack")],
}


def _units_by_spelling() -> dict[str, Unit]:
    units = {}
    for measure, sizes in _SPELLINGS.items():
        for size, listed in sizes:
            spellings = listed.split(", ")
            unit = Unit(spellings[0], measure, Fraction(size))
            units.update(dict.fromkeys(spellings, unit))
            units.update({f"{spelling}s": unit for spelling in spellings if len(spelling) > 1})
    return units


UNITS = _units_by_spelling()
LONGEST_UNIT = 2  # words
