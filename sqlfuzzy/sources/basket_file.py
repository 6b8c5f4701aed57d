"""Files with one basket on each line, as the FIMI data sets and arules have them."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.decoding import decode
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.sources.files.compression import inner_suffix, read_bytes, stem
from sqlfuzzy.sources.files.survey import Line, load
from sqlfuzzy.sources.relation import Relation, filtered, query_relation
from sqlfuzzy.sources.source import Source

if TYPE_CHECKING:
    from sqlfuzzy.sources.data_file import DataFile

S = TypeVar("S", bound=Selection)
_SUFFIXES = {".dat", ".basket", ".baskets"}
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
_SEPARATOR_WORDS = {"\t": "tabs", " ": "spaces", ",": "commas"}


def with_basket_lines(source: Source, selection: S, has_spec: bool) -> S:
    """The options, with those filled in that a file of baskets implies."""
    is_implied = _suffix(source) in _SUFFIXES and not selection.item and not has_spec
    splits_lines = selection.separator is not None and not selection.item
    if selection.one_hot or not (selection.basket_lines or splits_lines or is_implied):
        return selection
    if _suffix(source) is None:
        raise InputError("--basket-lines and --separator are for a text file. For a table, give --basket and --item.")
    if selection.query is None and (selection.basket or selection.item or selection.quantity is not None):
        raise InputError("A file with a basket on each line has no columns: leave out --basket, --item and --quantity.")
    return replace(selection, basket_lines=True, basket=selection.basket or "basket", item=selection.item or "item")


def rows_to_mine(source: Source, db: Database, table: str | None, selection: Selection) -> Relation:
    """The rows of any source, after --query and --where."""
    if file := _as_data_file(source):
        file.encoding = selection.encoding
    elif selection.encoding:
        raise InputError("--encoding is for a text file.")
    if not selection.basket_lines:
        return source.relation(db, table, selection.query, selection.where)
    if table is not None:
        raise InputError(f"A file with one basket on each line has no tables, so leave out {table!r}.")
    relation = _read(db, Path(source.data_file or ""), selection)
    if selection.query is not None:
        relation = query_relation(db, selection.query, relation)
    return filtered(db, relation, selection.where) if selection.where else relation


def is_like(source: Source, mined: str) -> bool:
    """Whether the source has one basket on each line, given that the file `mined` has."""
    return _suffix(source) in {inner_suffix(Path(mined), look_inside=False), *_SUFFIXES}


def _suffix(source: Source) -> str | None:
    return inner_suffix(Path(source.data_file or ""), look_inside=False) if _as_data_file(source) else None


def _as_data_file(source: Source) -> "DataFile | None":
    if source.data_file is None:
        return None
    from sqlfuzzy.sources.data_file import DataFile  # imports DuckDB, which a server's run does not need

    return source if isinstance(source, DataFile) else None


def _read(db: Database, path: Path, selection: Selection) -> Relation:
    """The long table `basket`, `item`, where a basket is the number of its line."""
    text, notes = decode(read_bytes(path), path.name, selection.encoding)
    separator = selection.separator
    if separator is None:
        separator = next((each for each in ",\t" if each in text), " ")
    separator = _SEPARATORS.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator must be one character, or tab or space, not {separator!r}.")
    if not text or text.isspace():
        raise InputError(f"There are no baskets in {path.name}.")
    rows, _ = load(db, path.name, _baskets(text, separator, path.name))
    between = _SEPARATOR_WORDS.get(separator, repr(separator))
    notes.append(f"Each line of {path.name} is a basket, with {between} between its items.")
    sql = db.render("sources/files/basket_lines", rows=rows)
    columns = [Column("basket", "integer"), Column("item", "text")]
    return Relation(stem(path), sql, columns, is_temporary=True, notes=tuple(notes))


def _baskets(text: str, separator: str, name: str) -> Iterator[Line]:
    """The items of each line, joined into one cell as that loads faster. A quote never reaches past its line."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if '"' not in line:
            items = line.split(None if separator == " " else separator)
        else:
            try:
                [items] = csv.reader([line.strip()], delimiter=separator, skipinitialspace=True, strict=True)
            except csv.Error as error:
                raise InputError(f"Line {number:,} of {name} has a fault in its quotes: {error}.") from None
        yield Line(number, ["\x1f".join(map(str.strip, items))])
