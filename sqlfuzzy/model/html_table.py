"""Tables for notebooks. Users' text is escaped, and kept from the notebook's typesetter of mathematics."""

from collections.abc import Iterable, Sequence
from html import escape


def html_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], caption: str, notes: Iterable[str] = ()
) -> str:
    """Returns a table with its caption above it and its notes below."""
    below = "".join(f"<p>{escape(note)}</p>" for note in notes)
    head = "".join(f"<th>{escape(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">'
        f"<p>{escape(caption)}</p><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{below}</div>"
    )


def _cell(value: object) -> str:
    if isinstance(value, str):
        return f'<td style="text-align: left; min-width: {min(len(value), 24)}ch">{escape(value)}</td>'
    if isinstance(value, float):
        value = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f'<td style="white-space: nowrap">{"" if value is None else escape(str(value))}</td>'
