"""A moment has its parts in the run's time zone, whatever the zone of the connection or of a later reader."""

from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import duckdb
import pytest

import sqlfuzzy
from sqlfuzzy.engines.timezones import utc_offsets
from sqlfuzzy.model.errors import InputError

# They span the start of summer time in New York, a midnight, and the end of a year.
STARTS = [datetime(2024, 3, 10, 5, 30, tzinfo=UTC), datetime(2023, 12, 31, 22, 30, tzinfo=UTC)]
MOMENTS = [start + timedelta(hours=hours) for start in STARTS for hours in range(4)]
HOURS = {"from": "x", "part": "hour", "terms": {f"h{n}": {"between": [n, n]} for n in range(24)}}
DAYS = {"from": "x", "part": "day", "terms": {f"d{n}": {"between": [n, n]} for n in (1, 9, 10, 31)}}
SPEC = {"columns": {"hour": HOURS, "day": DAYS}}
TOKYO = {
    "duckdb": "SET TimeZone = 'Asia/Tokyo'",
    "postgresql": "SET TimeZone = 'Asia/Tokyo'",
    "mysql": "SET time_zone = '+09:00'",
    "trino": "SET TIME ZONE 'Asia/Tokyo'",
    "sqlite": "SELECT 1",
    "clickhouse": "SET session_timezone = 'Asia/Tokyo'",
}


@pytest.fixture
def moments(engine):
    """The table `t`, with each moment as x and its number as n."""
    engine.only(*TOKYO)  # Firebird 3 has no such type
    kinds = {"mysql": "TIMESTAMP NULL", "sqlite": "TIMESTAMP", "clickhouse": "DateTime"}
    kind = kinds.get(engine.name, "TIMESTAMP WITH TIME ZONE")
    engine.create("t", {"n": int, "x": kind}, [])
    spell = {
        "mysql": lambda moment: f"FROM_UNIXTIME({moment.timestamp():.0f})",
        "clickhouse": lambda moment: f"{moment.timestamp():.0f}",
        "trino": lambda moment: f"from_iso8601_timestamp('{moment.astimezone(ZoneInfo('Asia/Dubai')).isoformat()}')",
    }.get(engine.name, lambda moment: f"'{moment.astimezone(ZoneInfo('Asia/Dubai')).isoformat()}'")
    rows = ", ".join(f"({n}, {spell(moment)})" for n, moment in enumerate(MOMENTS))
    engine.sql(f"INSERT INTO t VALUES {rows}")
    return engine


def counts(run):
    return {each.items[0].term: round(each.support * run.rows) for each in run.itemsets() if len(each.items) == 1}


def expected(zone):
    local = [moment.astimezone(ZoneInfo(zone)) for moment in MOMENTS]
    return Counter([f"h{each.hour}" for each in local] + [f"d{each.day}" for each in local])


@pytest.mark.parametrize("zone", [None, "America/New_York", "Asia/Kathmandu", "CET"])
def test_parts_are_those_of_the_zone_for_every_reader(moments, zone):
    options = {} if zone is None else {"timezone": zone}
    run = sqlfuzzy.mine(moments.source, "t", spec=SPEC, min_count=1, max_length=1, keep_view=True, **options)
    assert counts(run) == expected(zone or "UTC")

    with closing(moments.connect()) as reader, closing(reader.cursor()) as cursor:
        cursor.execute(TOKYO[moments.name])
        cursor.execute("SELECT * FROM fuzzy1_degrees")
        rows = cursor.fetchall()
        terms = [column[0].partition("_")[2] for column in cursor.description]
    assert Counter(term for row in rows for term, degree in zip(terms, row, strict=True) if degree) == counts(run)


def test_a_moment_as_a_category_is_its_local_time(moments):
    spec = {"columns": {"x": {"categories": True}}}
    run = sqlfuzzy.mine(moments.source, query="SELECT * FROM t", spec=spec, min_count=1, timezone="America/New_York")
    assert set(counts(run)) == {f"{each.astimezone(ZoneInfo('America/New_York')):%F %T}" for each in MOMENTS}


def test_a_timestamp_with_no_zone_stays_as_it_is(engine):
    if engine.name == "clickhouse":
        pytest.skip("it has no such type")
    engine.create("t", {"x": datetime}, [{"x": datetime(2024, 3, 10, 2, 30)}])
    run = sqlfuzzy.mine(engine.source, "t", spec=SPEC, timezone="America/New_York")
    assert counts(run) == {"h2": 1, "d10": 1}


def test_where_is_read_in_the_zone_now_and_later(moments):
    moments.only("duckdb", "postgresql", "mysql", "trino", "clickhouse")
    where = "x >= TIMESTAMP '2024-03-10 16:00:00'"
    run = sqlfuzzy.mine(moments.source, "t", spec=SPEC, min_count=1, where=where, timezone="Asia/Tokyo")
    assert counts(run) == {"h16": 1, "h17": 1, "d10": 2}
    assert sqlfuzzy.open_run(moments.source).explain(1).source == "same"


def test_mysql_is_exact_or_refuses_a_condition_that_needs_its_zone_tables(moments):
    moments.only("mysql")
    options = {"spec": SPEC, "min_count": 1, "timezone": "America/New_York"}
    assert sqlfuzzy.mine(moments.source, "t", where="n > 1", **options).rows == 6
    if moments.sql("SELECT CONVERT_TZ('2024-01-01', '+00:00', 'America/New_York')") == [(None,)]:
        with pytest.raises(InputError, match="no time zone tables"):
            sqlfuzzy.mine(moments.source, "t", where="HOUR(x) = 3", **options)
    else:
        assert sqlfuzzy.mine(moments.source, "t", where="HOUR(x) = 3", **options).rows == 1


def test_a_lent_connection_keeps_its_zone_and_does_not_change_scores():
    with duckdb.connect() as connection:
        connection.execute(
            "CREATE TABLE t AS SELECT range AS n, to_timestamp(range * 3600) AS x, range % 24 = 3 AS y FROM range(240)"
        )
        spec = {"columns": {"hour": HOURS, "y": {"categories": True}}}
        run = sqlfuzzy.mine(connection, "t", spec=spec, target="y=true", min_count=5)
        connection.execute(TOKYO["duckdb"])
        scores = run.apply("t", key="n", into="scores", rule=1, where="hour(x) < 5")
        assert [row[0] for row in scores.read()] == list(range(3, 240, 24))
        assert connection.execute("SELECT current_setting('TimeZone')").fetchall() == [("Asia/Tokyo",)]


@pytest.mark.parametrize("zone", ["Asia/Tokio", "+09:00", "../UTC", "localtime", "Asia"])
def test_an_unknown_zone_is_refused_by_name(duck, zone):
    with pytest.raises(InputError) as refusal:
        sqlfuzzy.mine(duck.source, query="SELECT 1 AS x", timezone=zone)
    assert f"no time zone {zone!r}" in str(refusal.value)


def test_offsets_change_at_the_very_second():
    changes = [datetime(2024, 3, 10, 7, tzinfo=UTC), datetime(2024, 11, 3, 6, tzinfo=UTC)]
    summer, winter = (int(change.timestamp()) for change in changes)
    assert utc_offsets("America/New_York", 2024, 2024)[1:] == [(summer, -4 * 3600), (winter, -5 * 3600)]
