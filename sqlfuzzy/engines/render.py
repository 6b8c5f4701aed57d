"""Templates to SQL text. Only typed values render, so text from a user cannot become SQL by accident."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jinja2
from markupsafe import Markup

from sqlfuzzy.engines.dialect import Dialect
from sqlfuzzy.engines.timezones import utc_offsets
from sqlfuzzy.model.columns import Column

# SQL that is already rendered. It is Jinja's own safe string, so macros and blocks return it too.
Sql = Markup


@dataclass(frozen=True, init=False)
class Ident:
    """A name, or the parts of a qualified one."""

    parts: tuple[str, ...]

    def __init__(self, *parts: str) -> None:
        object.__setattr__(self, "parts", parts)


@dataclass(frozen=True)
class Text:
    """A text literal."""

    value: str


def literal(value: object) -> object:
    """Returns a string as a text literal, and any other value as it is."""
    return Text(value) if isinstance(value, str) else value


class Macros:
    """The macros of some templates, by name. An earlier template overrides a later one."""

    def __init__(self, environment: jinja2.Environment, *templates: str) -> None:
        self._environment, self._templates = environment, templates

    def __getattr__(self, name: str) -> Callable[..., Sql]:
        for template in self._templates:
            try:
                module = self._environment.get_template(f"{template}.sql.j2").module
            except jinja2.TemplateNotFound:
                continue
            if macro := getattr(module, name, None):
                setattr(self, name, macro)
                return macro  # type: ignore[no-any-return]
        raise AttributeError(name)


class Renderer:
    """Renders templates for one dialect. They see its facts as `dialect` and its spellings as `sql`."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.timezone: str | None = None
        self._environment = environment = jinja2.Environment(
            loader=jinja2.PackageLoader("sqlfuzzy_sql", "."),
            # Asking for the context stops Jinja from baking one dialect's spelling of a constant into cached code.
            finalize=jinja2.pass_context(lambda _, value: self.spell(value)),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="sqlfuzzy_%s.cache"),
        )
        self.sql = self.macros(*(f"engines/{name}" for name in (dialect.name, dialect.like, "standard") if name))
        environment.filters.update(join=self.join, name=Ident, literal=literal)
        environment.globals.update(
            dialect=dialect,
            sql=self.sql,
            types={kind: Sql(spelling) for kind, spelling in dialect.types.items()},
            numbered=numbered,
            tnorm=self.tnorm,
            local_value=self.local_value,
            utc_offsets=utc_offsets,
            infinity=float("inf"),
        )

    def __call__(self, template: str, /, **context: Any) -> Sql:
        return Sql(self._environment.get_template(f"{template}.sql.j2").render(context).strip())

    def exports(self, template: str, /, **context: Any) -> Any:
        """Returns the variables that a template sets."""
        return self._environment.get_template(f"{template}.sql.j2").make_module(context)

    def macros(self, *templates: str) -> Macros:
        return Macros(self._environment, *templates)

    def tnorm(self, tnorm: tuple[str, float | None], degrees: Iterable[object]) -> Sql:
        """Returns the SQL for the t-norm of one or more degrees."""
        name, w = tnorm
        degrees = list(degrees)
        return self.spell(degrees[0]) if len(degrees) == 1 else self(f"model/tnorms/{name}", degrees=degrees, w=w)

    def local_value(self, column: Column) -> Sql:
        """Returns the SQL for a column. A moment becomes the date and time in our zone, whatever the reader's is."""
        name = self.spell(Ident(column.name))
        return self.sql.at_timezone(name, self.timezone) if column.has_timezone and self.timezone else name

    def spell(self, value: object) -> Sql:
        """Returns the SQL for a typed value. A plain string is refused."""
        if isinstance(value, Sql):
            return value
        if isinstance(value, Ident):
            return Sql(".".join(map(self.dialect.quote_name, value.parts)))
        if isinstance(value, Text):
            return Sql(self.dialect.quote_text(value.value))
        if isinstance(value, int) and not isinstance(value, bool):
            return Sql(value if value >= 0 else f"({value})")
        if isinstance(value, float) and math.isfinite(value):
            digits = repr(value) if "e" in repr(value) else f"{value!r}e0"
            # Brackets, because `x--7` starts a comment.
            return Sql(("({})" if digits[0] == "-" else "{}").format(self._double.replace("#", digits)))
        if value is None:
            return Sql("NULL")
        if isinstance(value, jinja2.Undefined):
            value._fail_with_undefined_error()
        raise TypeError(f"{value!r} cannot be rendered as SQL: wrap it in Ident, Text or Sql")

    @cached_property
    def _double(self) -> str:
        return str(self.sql.double_literal(Sql("#")))

    def join(self, values: Iterable[object], separator: str = ", ") -> Sql:
        return Sql(str(separator).join(map(self.spell, values)))

    def row(self, values: Iterable[object]) -> Sql:
        """Returns values as the literals of one row of an INSERT."""
        return self.join(map(literal, values))


def numbered(prefix: str, numbers: int | Iterable[int]) -> list[Sql]:
    """Returns numbered column names: `numbered("p.i", 2)` is p.i1, p.i2, and `numbered("d", [3, 6])` is d3, d6."""
    return [Sql(f"{prefix}{n:d}") for n in (range(1, numbers + 1) if isinstance(numbers, int) else numbers)]
