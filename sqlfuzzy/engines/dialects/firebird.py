from dataclasses import replace

from sqlfuzzy.engines.dialect import Dialect, single_quoted
from sqlfuzzy.model.chunks import chunks

_PIECE = 8000  # characters, as a literal holds 32 KB


def _quote_text(text: str) -> str:
    if len(text) <= _PIECE:
        return single_quoted(text)
    pieces = (single_quoted(str(piece)) for piece in chunks(text, _PIECE))
    return f"({' || '.join(f'CAST({piece} AS BLOB SUB_TYPE TEXT)' for piece in pieces)})"


def adapt(generic: Dialect) -> Dialect:
    text = {kind: f"{generic.types[kind]} CHARACTER SET UTF8" for kind in ("text", "document")}
    types = {**generic.types, **text, "double": "DOUBLE PRECISION"}
    return replace(generic, quote_text=_quote_text, types=types, max_values=100)
