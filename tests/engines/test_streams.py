"""A stream gives all its rows, or raises."""

from contextlib import closing

import pytest

from sqlfuzzy.engines.render import Sql
from sqlfuzzy.sources.locate import locate


@pytest.mark.filterwarnings("ignore:Previous unbuffered result")
def test_a_query_in_the_middle_never_cuts_a_stream_short(engine):
    engine.create("t", {"n": int}, [{"n": n} for n in range(150)])
    select, count = Sql("SELECT 1 AS one FROM t a CROSS JOIN t b"), Sql("SELECT COUNT(*) FROM t")
    with locate(engine.source).open() as db, closing(db.stream(select)) as batches:
        first = next(batches)
        assert db.fetch(count) == [(150,)]
        if engine.name == "sqlite":
            assert len(first) + sum(map(len, batches)) == 150 * 150
        else:
            with pytest.raises(RuntimeError, match="unfinished stream"):
                next(batches)
        assert sum(map(len, db.stream(select))) == 150 * 150
