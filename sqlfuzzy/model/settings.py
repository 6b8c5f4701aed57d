"""What a run is asked to do. Each field is a keyword of `mine()` and an option of the `mine` command."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from sqlfuzzy.model.errors import InputError, unknown
from sqlfuzzy.model.options import DEGREE, NOT_NEGATIVE, PART, POSITIVE, SHARE, Options, Range, option


class TNorm(NamedTuple):
    """Each name is a template in sql/tnorms."""

    name: str
    w: float | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        from importlib.resources import files

        known = sorted(path.name.partition(".")[0] for path in (files("sqlfuzzy_sql") / "model" / "tnorms").iterdir())
        name, colon, parameter = text.strip().lower().replace("ł", "l").partition(":")
        if name not in known or (colon and name != "yager"):
            raise unknown("t-norm", text, known)
        if name != "yager":
            return cls(name)
        try:
            w = float(parameter)
        except ValueError:
            w = math.nan
        if not 0 < w < math.inf:
            raise InputError(f"The t-norm {text!r} needs a number above 0, as in yager:2.")
        return cls(name, w)


@dataclass(frozen=True, kw_only=True)
class Selection(Options):
    """Which rows and columns are mined, and how terms are chosen for them. `suggest` takes these too."""

    query: str | None = option(str, "SQL", "Use this SELECT in place of TABLE.")
    where: str | None = option(str, "SQL", "Use only the rows that meet this condition.")
    columns: Sequence[str] = option(list, "COLS", "Use only these columns.")
    exclude: Sequence[str] = option(list, "COLS", "Leave these columns out.")
    target: str | None = option(str, "COL[=TERM]", "Only rules that conclude this.")
    weight: str | None = option(str, "COL", "Count each row this many times.")
    holdout: float | None = option(float, "F", "Set this share of the rows aside, and measure the rules on it.", PART)
    terms: int = option(int, "N", "Automatic terms for a number.", Range("from 2 to 7", lambda n: 2 <= n <= 7), 3)
    crisp: bool = option(bool, "", "Make automatic terms sharp intervals.", default=False)
    timezone: str = option(str, "NAME", "The zone in which a moment has its hour, day and month.", default="UTC")
    basket: str | None = option(str, "COL", "Mine baskets: the column that names a line's basket.")
    item: str | None = option(str, "COL", "The column that names a line's item.")
    quantity: str | None = option(str, "COL", "The column with a line's quantity.")
    taxonomy: str | None = option(str, "SOURCE", "A table or file of items and their ancestors.")
    basket_lines: bool = option(bool, "", "SOURCE is a file with one basket on each line.", default=False)
    separator: str | None = option(str, "TEXT", "What parts the items on such a line.  [default: comma, tab or space]")
    encoding: str | None = option(str, "NAME", "The encoding of a text file, such as cp1251.  [default: detected]")
    threads: int | None = option(int, "N", "Threads that DuckDB may use.", Range("1 to 4096", lambda n: 0 < n <= 4096))
    memory_limit: str | None = option(str, "SIZE", "Memory that DuckDB may use, such as 4GB.")

    @property
    def records(self) -> str:
        return "baskets" if self.of_baskets else "rows"

    @property
    def of_baskets(self) -> bool:
        return self.basket_lines or any(
            name is not None for name in (self.basket, self.item, self.quantity, self.taxonomy)
        )


@dataclass(frozen=True, kw_only=True)
class Settings(Selection):
    min_support: float | None = option(float, "S", "Least support, as a share of the rows.  [default: 0.05]", SHARE)
    min_count: int | None = option(int, "N", "Least support, in rows.", POSITIVE)
    min_confidence: float | None = option(float, "C", "Least confidence.  [default: 0.5]", DEGREE)
    tnorm: str = option(str, "NAME", "product, min, lukasiewicz, drastic or yager:W.", default="product")
    threshold: float = option(float, "W", "Degrees below W count as 0, in terms that set none.", DEGREE, 0.0)
    max_length: int = option(int, "K", "Most items in an itemset; 0 is no cap.", NOT_NEGATIVE, 4)
    max_consequent: int | None = option(int, "K", "Most items on a rule's right side.", POSITIVE)
    top: int | None = option(int, "K", "Keep the K best rules, and find the support that they need.", POSITIVE)
    by: str = option(str, "MEASURE", "What --top ranks by.", default="leverage")
    antecedent_only: Sequence[str] = option(list, "COLS", "Keep these columns to a rule's left side.")
    consequent_only: Sequence[str] = option(list, "COLS", "Keep these columns to a rule's right side.")
    name: str | None = option(str, "NAME", "The run's name.  [default: fuzzy1, fuzzy2, ...]")
    replace: bool = option(bool, "", "Replace the run of that name, once the new one is whole.", default=False)
    keep_view: bool = option(bool, "", "Keep <run>_degrees on PostgreSQL and SQLite.", default=False)
    plan: str = option(str, "NAME", "How supports are counted. Every plan gives the same result.", default="auto")
    max_candidates: int = option(int, "N", "Stop before a level has more candidates.", POSITIVE, 10_000_000)
    max_rules: int = option(int, "N", "Stop before there are more rules.", POSITIVE, 20_000_000)

    def __post_init__(self) -> None:
        super().__post_init__()
        TNorm.parse(self.tnorm)
        if self.min_support is not None and self.min_count is not None:
            raise InputError("Give --min-support or --min-count, not both.")
        if self.by != Settings.by and self.top is None:
            raise InputError("--by says what --top ranks by. To order the rules that are printed, use --sort.")
        if self.replace and self.name is None:
            raise InputError("--replace needs --name: the run to replace.")
