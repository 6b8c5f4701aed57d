"""Files with one basket on each line, as the FIMI data sets and arules have them."""

import csv
import glob
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.scratch import scratch_table
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.sources.relation import Relation, filtered, query_relation
from sqlfuzzy.sources.source import Source

S = TypeVar("S", bound=Selection)
_SUFFIXES = {".dat", ".basket", ".baskets"}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_WORDS = {"\t": "tabs", " ": "spaces", ",": "commas"}


def with_basket_lines(source: Source, selection: S, has_spec: bool) -> S:
    """The options, with those filled in that a file of baskets implies."""
    by_suffix = source.data_file and _is_text_file(source) and _suffix(source.data_file) in _SUFFIXES
    if not (
        selection.basket_lines or selection.separator is not None or (by_suffix and not selection.item and not has_spec)
    ):
        return selection
    if not _is_text_file(source):
        raise InputError("--basket-lines and --separator are for a text file. For a table, give --basket and --item.")
    if selection.query is None and (selection.basket, selection.item, selection.quantity) != (None, None, None):
        raise InputError(
            "A file with one basket on each line has no columns: leave out --basket, --item and --quantity."
        )
    return replace(selection, basket_lines=True, basket=selection.basket or "basket", item=selection.item or "item")


def rows_to_mine(source: Source, db: Database, table: str | None, selection: Selection) -> Relation:
    if not selection.basket_lines:
        return source.relation(db, table, selection.query, selection.where)
    if table is not None:
        raise InputError(f"A file with one basket on each line has no tables, so leave out {table!r}.")
    relation = _read(db, Path(source.data_file or ""), selection.separator)
    if selection.query is not None:
        relation = query_relation(db, selection.query, relation)
    return filtered(db, relation, selection.where) if selection.where else relation


def is_like(source: Source, mined: str) -> bool:
    """Whether this is a file with one basket on each line, given that the file `mined` is."""
    return _is_text_file(source) and _suffix(source.data_file or "") in {_suffix(mined), *_SUFFIXES}


def _suffix(file: str) -> str:
    from sqlfuzzy.sources.files.packing import inner_suffix

    return inner_suffix(Path(file), look_inside=False)


def _is_text_file(source: Source) -> bool:
    from sqlfuzzy.sources.data_file import DataFile

    return isinstance(source, DataFile)


def _read(db: Database, path: Path, separator: str | None) -> Relation:
    """The long table `basket`, `item`, where a basket is the number of its line."""
    from tempfile import TemporaryDirectory

    from sqlfuzzy.model.decoding import decode
    from sqlfuzzy.sources.files.packing import unpacked
    from sqlfuzzy.sources.files.reader import stem

    text = decode(unpacked(path), path.name).text
    if separator is None:
        separator = next((each for each in ",\t" if each in text), " ")
    separator = _SEPARATOR_NAMES.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator must be one character, or tab or space, not {separator!r}.")
    if not text or text.isspace():
        raise InputError(f"There are no baskets in {path.name}.")
    table = scratch_table(db, "baskets")
    with TemporaryDirectory(prefix="sqlfuzzy") as folder:
        tidy = Path(folder, "baskets.csv")
        with tidy.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(_baskets(io.StringIO(text, newline=None), separator, path.name))
        db.run("sources/files/load", table=table, path=glob.escape(str(tidy)), width=1)
    note = f"Each line of {path.name} is a basket, with {_WORDS.get(separator, repr(separator))} between its items."
    columns = [Column("basket", "integer"), Column("item", "text")]
    return Relation(
        stem(path), db.render("sources/files/basket_lines", table=table), columns, is_temporary=True, notes=(note,)
    )


def _baskets(lines: Iterable[str], separator: str, name: str) -> Iterator[tuple[int, str]]:
    """Each line's number, and its items joined by the unit separator. A quote never reaches past its line."""
    for number, line in enumerate(lines, 1):
        if '"' not in line:
            items = line.split(None if separator == " " else separator)
        else:
            try:
                [items] = csv.reader([line.strip()], delimiter=separator, skipinitialspace=True, strict=True)
            except csv.Error as error:
                raise InputError(f"Line {number:,} of {name} has a fault in its quotes: {error}.") from None
        yield number, "\x1f".join(map(str.strip, items))
