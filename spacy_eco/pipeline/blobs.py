"""Serializing a component, with a clear message where it is too large for spaCy's format."""

import logging

import srsly

logger = logging.getLogger(__name__)

LIMIT = 2**32 - 1  # of one string of bytes in msgpack, which spaCy serializes with
_CURE = "Use `to_disk`, which has no limit, or a model exported as float16 or int8."


def pack(parts: dict[str, bytes | None]) -> bytes:
    """A component's parts as one blob. A part that is over the limit is refused."""
    for name, part in parts.items():
        if part is not None and len(part) > LIMIT:
            raise ValueError(
                f"The component's {name} would take {len(part) / 2**30:.1f} GiB, and `to_bytes` "
                f"and pickle hold under 4 GiB. {_CURE}"
            )
    return warn_if_large(srsly.msgpack_dumps(parts))


def warn_if_large(blob: bytes) -> bytes:
    """Return the blob, with a warning if it is over the limit.

    It will do by itself, but `nlp.to_bytes` packs it again, and then fails without a reason.
    """
    if len(blob) > LIMIT:
        logger.warning(
            "The component takes %.1f GiB, and `nlp.to_bytes` holds under 4 GiB for each. %s",
            len(blob) / 2**30,
            _CURE,
        )
    return blob
