import pytest
from checks import FIXTURES

import sqlfuzzy

SETTINGS = {"spec": FIXTURES / "paper.toml", "min_support": 0.46, "min_confidence": 0.7}


def test_levels_and_rules(patients):
    run = sqlfuzzy.mine(patients.source, "patients", **SETTINGS)

    assert [item for item, *_ in run.frequent(1)] == [3, 6, 8, 9]
    assert sorted(patients.sql("SELECT * FROM fuzzy1_c2")) == [(3, 6, 3), (3, 8, 4), (3, 9, 4), (6, 8, 4), (6, 9, 4)]
    assert [(a, b, round(support, 4)) for a, b, _, support in run.frequent(2)] == [(3, 6, 0.6177), (6, 8, 0.4615)]
    assert run.candidates(3) == []
    assert [(rule.sentence, round(rule.confidence, 4)) for rule in run.rules()] == [
        ("heart is no ⇒ sugar is normal", 0.8571),
        ("age is old ⇒ sugar is normal", 0.8144),
        ("sugar is normal ⇒ age is old", 0.73),
    ]


def test_the_run_reads_with_plain_sql(patients):
    sqlfuzzy.mine(patients.source, "patients", keep_view=True, **SETTINGS)

    columns = [name for (name,) in patients.sql("SELECT degree_column FROM fuzzy1_items ORDER BY item")]
    [supports] = patients.sql(f"SELECT {', '.join(f'AVG({name})' for name in columns)} FROM fuzzy1_degrees")
    assert columns[2] == "age_old"
    assert supports == pytest.approx([0.1, 0.4454, 0.7585, 0.4285, 0.1646, 0.8462, 0.1538, 0.5385, 0.4615], abs=5e-5)
    [rule] = patients.sql("SELECT antecedent, consequent, lift, conviction FROM fuzzy1_rules WHERE rule = 2")
    assert rule == ("age is old", "sugar is normal", pytest.approx(0.962474645030), pytest.approx(0.828919714166))
    assert sorted(patients.sql("SELECT side, item FROM fuzzy1_rule_items WHERE rule = 2")) == [
        ("antecedent", 3),
        ("consequent", 6),
    ]
    assert sorted(patients.sql("SELECT items FROM fuzzy1_itemsets WHERE length = 2")) == [
        ("age is old and sugar is normal",),
        ("sugar is normal and heart is no",),
    ]
    suffixes = "items degrees c1 f1 c2 f2 c3 f3 itemset_keys itemsets rule_keys rules rule_items statements"
    ours = {"sqlfuzzy_runs", "sqlfuzzy_objects", *(f"fuzzy1_{suffix}" for suffix in suffixes.split())}
    assert patients.objects() == {"patients", *ours}


def test_the_log_shows_the_self_join(patients, cli):
    sqlfuzzy.mine(patients.source, "patients", **SETTINGS)
    assert "p.i1 = q.i1 AND p.i2 < q.i2 AND p.o <> q.o" in cli("sql", patients.source).out


def test_so_small_a_job_is_counted_by_plain_sums():
    assert sqlfuzzy.mine(FIXTURES / "paper.csv", **SETTINGS).levels[1]["plan"] == "direct"
