"""Whatever is typed, our parsers give a value or an InputError, and what they accept renders as SQL."""

from contextlib import suppress

import duckdb
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqlfuzzy import InputError
from sqlfuzzy.engines.duckdb import DIALECT
from sqlfuzzy.engines.render import Ident, Renderer, Sql, Text
from sqlfuzzy.model import names
from sqlfuzzy.model.settings import Settings, TNorm
from sqlfuzzy.model.spec import read_spec, read_term
from sqlfuzzy.model.terms import CURVES, SHAPES

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
RENDER = Renderer(DIALECT)
CONNECTION = duckdb.connect()

words = st.text("ab,=A .", max_size=6)
keys = st.sampled_from(
    ["columns", "terms", "categories", "auto", "from", "part", "threshold", "hedge", "version", *SHAPES]
)
scalars = st.none() | st.booleans() | st.integers(-(10**400), 10**400) | st.floats() | st.text(max_size=5) | st.dates()
anything = st.recursive(scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=3))
entries = st.dictionaries(keys, anything, max_size=3)


@seeded
@given(anything, entries, entries)
@pytest.mark.slow
def test_specs(document, column, term):
    for spec in ({"columns": document}, {"columns": {"a": column}}, {"columns": {"a": {"terms": {"t": term}}}}):
        with suppress(InputError):
            assert [attribute.name for attribute in read_spec(spec)] == list(spec["columns"])


@seeded
@given(st.sampled_from(sorted(CURVES)), st.lists(st.floats(-1e299, 1e299), min_size=5, max_size=5), st.integers(0, 4))
def test_curves_of_any_size(shape, numbers, probe):
    entry = {shape: sorted(numbers[: len(CURVES[shape])])}
    with suppress(InputError):
        degree = RENDER.macros("datasets/degree").term_degree(read_term("t", entry, "t"), Sql("x"))
        [(found,)] = CONNECTION.execute(f"SELECT {degree} FROM (SELECT ?::DOUBLE AS x)", [numbers[probe]]).fetchall()
        expected = oracle.degree(entry, numbers[probe])
        assert found == expected if probe < len(entry[shape]) else 0 <= found <= 1


@seeded
@given(st.lists(words.filter(str.strip), min_size=1, max_size=4, unique=True), words)
def test_names_and_targets(columns, typed):
    for column in columns:
        assert names.resolve_list("column", [column], columns) == [column]
        assert names.column_and_term(column, columns) == (column, None)
    with suppress(InputError):
        assert set(names.resolve_list("column", [typed], columns)) <= set(columns)
    with suppress(InputError):
        column, term = names.column_and_term(typed, columns)
        assert column in columns
        assert term is None or typed.endswith(f"={term}")


@seeded
@given(st.text(max_size=45) | st.from_regex(r"(yager|min|Product):?[-+.\de]{0,6}\n?", fullmatch=True))
def test_run_names_and_tnorms(typed):
    with suppress(InputError):
        assert names.run_name(typed).isidentifier()
    with suppress(InputError):
        norm = RENDER.tnorm(TNorm.parse(typed), [0.3, 0.9, 1.0])
        assert -1e-9 <= CONNECTION.execute(f"SELECT {norm}").fetchall()[0][0] <= 0.3 + 1e-9


@seeded
@given(st.sampled_from(sorted(Settings.__dataclass_fields__)), anything)
def test_options(name, value):
    with suppress(InputError):
        kept = getattr(Settings.of({name: value}), name)
        assert value is None or isinstance(kept, tuple) or kept == value


@seeded
@given(st.text())
def test_text_stays_text(text):
    assert CONNECTION.execute(f"SELECT {RENDER.spell(Text(text))}").fetchall() == [(text,)]


def test_bare_text_does_not_render():
    assert RENDER("engines/statements/all_rows", relation=Ident('a"b')) == 'SELECT * FROM "a""b" s'
    with pytest.raises(TypeError, match="cannot be rendered"):
        RENDER("engines/statements/all_rows", relation="t; DROP TABLE t")
