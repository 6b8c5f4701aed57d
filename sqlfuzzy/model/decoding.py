"""Bytes to text, for data files and specs."""

from typing import NamedTuple

from sqlfuzzy.model.errors import InputError

# Among all code pages, a few accents are too little to tell Windows-1252 from its neighbours.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, name: str) -> Decoded:
    from charset_normalizer import from_bytes

    # Its statistics are made for prose and misjudge tables, so they get next to nothing to look at.
    best = from_bytes(
        data, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=100, preemptive_behaviour=False
    ).best()
    if best is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return Decoded(str(best), best.encoding)
