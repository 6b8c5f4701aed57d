"""Reads a file with one basket on each line, as FIMI, arules and SPMF write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.decoding import decode
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.compression import is_arff, read_bytes, read_head, stem
from sqlfuzzy.sources.files.first_line import SAMPLE_LINES, is_table, numbered_headings
from sqlfuzzy.sources.files.origin import ReadOptions
from sqlfuzzy.sources.files.survey import Line, load
from sqlfuzzy.sources.relation import Relation

_SEPARATOR_WORDS = {"\t": "tabs", " ": "spaces", ",": "commas", ";": "semicolons"}
_ITEM_MARK = "\x1f"  # joins the items of a line that Python has split
_LINES_PER_ROW = 20  # fewer rows load faster
_QUOTED_LINE = re.compile(r'"((?:[^"]|"")*)"')
_SPMF_COMMENT = ("@", "#", "%")
_SPMF_BASKET = re.compile(r"-?\d[-\d \t]*(:[-\d. ]+:[-\d. ]+(:\d+)?)?")
_SPMF_NAME = re.compile(r"@ITEM=(\d+)=(.+)")


def holds_table(path: Path) -> bool:
    """Returns whether a file whose suffix suggests baskets holds a table."""
    if is_arff(path):
        return True
    head = read_head(path)
    lines = [line.strip() for line in head.splitlines() if line.strip() and not line.startswith("# ")]
    if _is_spmf(lines):
        return False
    separator = _likely_separator(head)
    try:
        return is_table([_items(line, separator) for line in lines])
    except csv.Error:
        return False


def read_basket_lines(db: Database, path: Path, separator: str | None, options: ReadOptions) -> Relation:
    """Returns the long table `basket`, `item`, where a basket is the number of its line."""
    if is_arff(path):
        raise InputError(f"{path.name} is an ARFF or KEEL table, so leave out --basket-lines. See also --one-hot.")
    text, notes = decode(read_bytes(path), path.name, options.encoding)
    lines = [line.strip() for line in io.StringIO(text, newline=None)]
    if not any(lines):
        raise InputError(f"There are no baskets in {path.name}.")
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"--separator must be one character, or tab or space, not {separator!r}.")
    if separator in (None, " ") and _is_spmf(lines):
        lines, separator = _joined(_spmf_baskets(lines, path.name), len(lines)), _ITEM_MARK
        notes.append(f"{path.name} is read as SPMF writes it: each line is a basket, and any utilities are left out.")
    else:
        separator = separator or _likely_separator(text)
        if '"' in text and _are_wholly_quoted(lines, separator):
            lines = [line[1:-1].replace('""', '"') if line.startswith('"') else line for line in lines]
        _refuse_header(_baskets(lines, separator, path.name), path.name)
        between = _SEPARATOR_WORDS.get(separator, repr(separator))
        notes.append(f"Each line of {path.name} is a basket, with {between} between its items.")
        if '"' in text or ("\t" in text and separator != "\t"):  # DuckDB splits any other lines itself
            lines, separator = _joined(_baskets(lines, separator, path.name), len(lines)), _ITEM_MARK
    starts = range(0, len(lines), _LINES_PER_ROW)
    rows, _ = load(db, path.name, (Line(start + 1, lines[start : start + _LINES_PER_ROW]) for start in starts))
    sql = db.render("sources/files/basket_lines", rows=rows, separator=separator, missing=options.missing)
    columns = [Column("basket", "integer"), Column("item", "text")]
    return Relation(stem(path), sql, columns, is_temporary=True, notes=tuple(notes))


def _joined(baskets: Iterable[tuple[int, list[str]]], line_count: int) -> list[str]:
    """Returns the lines of the file again, with a mark between their items. Those with no basket are empty."""
    lines = [""] * line_count
    for number, items in baskets:
        lines[number - 1] = _ITEM_MARK.join(items)
    return lines


def _likely_separator(text: str) -> str:
    return next((each for each in ",\t;" if each in text), " ")


def _items(line: str, separator: str) -> list[str]:
    """Returns the cells of a line. A quote never reaches past its line."""
    if '"' in line:
        [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
    elif separator == " ":
        return line.split()
    else:
        cells = line.split(separator)
    return list(map(str.strip, cells))


def _baskets(lines: Iterable[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the number and the items of each line that is not blank."""
    for number, line in enumerate(lines, 1):
        try:
            if line:
                yield number, _items(line, separator)
        except csv.Error as error:
            raise InputError(f"Line {number:,} of {name} has a fault in its quotes: {error}.") from None


def _are_wholly_quoted(lines: list[str], separator: str) -> bool:
    """Returns whether each line is one cell, as when a spreadsheet saves a column of baskets."""
    return all(_QUOTED_LINE.fullmatch(line) if line.startswith('"') else separator not in line for line in lines)


def _refuse_header(baskets: Iterator[tuple[int, list[str]]], name: str) -> None:
    if headings := numbered_headings([items for _, items in islice(baskets, SAMPLE_LINES)]):
        raise InputError(
            f"{name} has a header, which is no basket. In place of --basket-lines, name the columns that hold "
            f"items: --item '{','.join(headings)}'."
        )


def _is_spmf(lines: list[str]) -> bool:
    """Returns whether the baskets are numbers, and the file has SPMF's comments, utilities or sequences."""
    baskets = list(islice((line for line in lines if line and not line.startswith(_SPMF_COMMENT)), SAMPLE_LINES))
    if not baskets or not all(map(_SPMF_BASKET.fullmatch, baskets)):
        return False
    if any(":" in line for line in baskets) or all(line.endswith(" -2") and " -1 " in line for line in baskets):
        return any(" " in line for line in baskets)
    return any(line.startswith(_SPMF_COMMENT) for line in lines)


def _spmf_baskets(lines: list[str], name: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the number and the items of each basket, by the names that @ITEM lines give them."""
    names = {named[1]: named[2].strip() for named in map(_SPMF_NAME.fullmatch, lines) if named}
    uses = Counter(names.values())
    names = {item: text if uses[text] == 1 else f"{text} ({item})" for item, text in names.items()}
    for number, line in enumerate(lines, 1):
        if line and not line.startswith(_SPMF_COMMENT):
            items = line.partition(":")[0].split()
            if items[-2:] == ["-1", "-2"]:
                raise InputError(f"Line {number:,} of {name} is an SPMF sequence, which ends in -1 -2, and no basket.")
            yield number, [names.get(item, item) for item in items]
