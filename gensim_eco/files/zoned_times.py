"""Printing Arrow's timestamps that have a time zone, as local times with their offsets.

Arrow's own text has no summer time after 2037, and drops the seconds of an old offset such as
+00:09:21. So Python's zone data gives the offset, and Arrow prints only the local time, since its
calendar goes on after the year 9999.
"""

import datetime
import zoneinfo

import pyarrow as pa

_DIGITS_OF_FRACTION = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
_SECOND = datetime.timedelta(seconds=1)
# Instants that Python's dates can hold in every zone, in seconds since the epoch.
_EARLIEST = (_EPOCH.replace(year=2) - _EPOCH) // _SECOND
_LATEST = (_EPOCH.replace(year=9999) - _EPOCH) // _SECOND
# Dates and weekdays repeat after 400 years, and so do the rules of summer time.
_CALENDAR_CYCLE = datetime.timedelta(days=146_097) // _SECOND


def zoned_texts(array: pa.TimestampArray) -> list[str | None]:
    """Each time as in "2040-07-02 00:30:00.000+02:00", with all the digits of its unit."""
    zone = _zone_named(array.type.tz)
    digits = _DIGITS_OF_FRACTION[array.type.unit]
    counts = array.cast(pa.int64()).to_pylist()

    local_seconds = []
    endings = []
    for count in counts:
        seconds, fraction = divmod(count or 0, 10**digits)
        offset = _offset_at(seconds, zone)
        local_seconds.append(seconds + offset // _SECOND)
        endings.append(f".{fraction:0{digits}}{_offset_text(offset)}")
    local_times = pa.array(local_seconds, pa.timestamp("s")).cast(pa.string()).to_pylist()

    texts: list[str | None] = []
    for count, local_time, ending in zip(counts, local_times, endings, strict=True):
        if count is None:
            texts.append(None)
        elif local_time.startswith("<"):
            texts.append(f"<value out of range: {count}>")  # as Arrow has it after the year 32767
        else:
            texts.append(local_time + ending)
    return texts


def _zone_named(name: str) -> datetime.tzinfo:
    """The zone of a name such as Europe/Paris, or of a fixed offset: +05:30, +0530 or +05."""
    if name.upper() in ("UTC", "Z"):
        return datetime.timezone.utc
    if name.startswith(("+", "-")):
        digits = name[1:].replace(":", "")
        offset = datetime.timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0))
        return datetime.timezone(-offset if name.startswith("-") else offset)
    try:
        return zoneinfo.ZoneInfo(name)
    except zoneinfo.ZoneInfoNotFoundError:
        raise ValueError(
            f"This computer does not know the time zone {name!r}. To print its times: "
            "pip install tzdata. A .parquet `output` keeps them without it."
        ) from None


def _offset_at(seconds: int, zone: datetime.tzinfo) -> datetime.timedelta:
    """How far the zone's clocks are ahead of UTC, so many seconds after the epoch."""
    if seconds > _LATEST:
        seconds = _LATEST - (_LATEST - seconds) % _CALENDAR_CYCLE
    instant = _EPOCH + max(seconds, _EARLIEST) * _SECOND
    return instant.astimezone(zone).utcoffset() or datetime.timedelta(0)


def _offset_text(offset: datetime.timedelta) -> str:
    """As in +01:00, with seconds only if it has any."""
    sign = "-" if offset < datetime.timedelta(0) else "+"
    minutes, seconds = divmod(abs(offset) // _SECOND, 60)
    hours, minutes = divmod(minutes, 60)
    text = f"{sign}{hours:02}:{minutes:02}"
    if seconds:
        text += f":{seconds:02}"
    return text
